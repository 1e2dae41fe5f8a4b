"""Firefox, over Marionette. Playwright drives only its own build, or a later one than Debian's."""

import contextlib
import json
import socket
import subprocess

from tests.envqa.nodes.support import until

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "ui.prefersReducedMotion": 1}
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for one


@contextlib.contextmanager
def launched(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command, port = [program, "--headless", "--marionette", "--profile", profile], profile / "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: port.exists() and port.read_text())
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting
        self.do("NewSession", timeouts={"implicit": 120_000})

    def do(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, reply = self._read()
        assert not error, error
        return reply["value"] if isinstance(reply, dict) and "value" in reply else reply

    def _read(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))

    def visit(self, url, width=1280, height=900):
        self.do("SetWindowRect", width=width, height=height)
        self.do("Navigate", url=url)

    def of(self, selector, expression):
        """The expression's value, where `it` is the element. None without one."""
        script = f"const it = document.querySelector(arguments[0]); return it && ({expression});"
        return self.do("ExecuteScript", script=script, args=[selector])

    def shows(self, selector, text):
        until(lambda: text in (self.of(selector, "it.checkVisibility() && it.textContent") or ""))

    def click(self, selector):
        self.do("ElementClick", id=self.do("FindElement", using="css selector", value=selector)[_ELEMENT])

    def type(self, keys):
        presses = [{"type": way, "value": key.replace("\n", "\ue007")} for key in keys for way in ("keyDown", "keyUp")]
        self.do("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": presses}])
