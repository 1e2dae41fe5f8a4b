"""Two hosts on one machine, joined by one cable and to nothing else. It needs no root, and leaves nothing behind."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.envqa.nodes.support import until

_NAMESPACES = ("--net", "--mount", "--ipc")
_ADDRESSES = ("192.0.2.1", "192.0.2.2")
_TOOLS = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}


class NoNamespacesError(Exception):
    pass


class Host:
    def __init__(self, stack, entrance, peer):
        """The namespaces last as long as a `cat` in them, which ends with this process at the latest."""
        self._stack, self._peer = stack, peer
        command = [*entrance, *_NAMESPACES, "sh", "-c", "echo ready; exec cat"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        holder = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
        if not holder.stdout.readline():
            raise NoNamespacesError(holder.stderr.read().strip())
        self.pid = holder.pid
        self.as_its_user = ["nsenter", f"--target={self.pid}", "--user", "--preserve-credentials"]
        self._within = [*self.as_its_user, *_NAMESPACES, f"--wd={Path.cwd()}"]

    def run(self, *command):
        options = {"check": True, "capture_output": True, "text": True, "env": os.environ | _TOOLS}
        return subprocess.run([*self._within, *command], **options).stdout

    def python(self, *arguments):
        """Starts it, with the other host as its one peer."""
        command = [*self._within, "setpriv", "--pdeathsig", "TERM", sys.executable, *arguments]
        environment = os.environ | {"ROS_STATIC_PEERS": self._peer}
        process = subprocess.Popen(command, env=environment, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def set_link(self, state):
        self.run("ip", "link", "set", "cable", state)


@contextmanager
def two_hosts():
    with ExitStack() as stack:
        try:
            first = Host(stack, ["unshare", "--user", "--map-root-user"], peer=_ADDRESSES[1])
            second = Host(stack, [*first.as_its_user, "unshare"], peer=_ADDRESSES[0])
            first.run("ip", "link", "add", "cable", "type", "veth", "peer", "cable", "netns", str(second.pid))
            for host, address in zip((first, second), _ADDRESSES, strict=True):
                _set_up(host, address)
        except (OSError, subprocess.CalledProcessError) as error:
            raise NoNamespacesError(getattr(error, "stderr", None) or error) from None
        # The kernel can take a second to notice the carrier, and Fast DDS uses only links that are up at its start.
        until(lambda: all("state UP" in host.run("ip", "link", "show", "cable") for host in (first, second)))
        yield first, second


def _set_up(host, address):
    host.run("ip", "address", "add", f"{address}/24", "dev", "cable")
    host.run("ip", "link", "set", "lo", "up")
    host.set_link("up")
    host.run("mount", "-t", "tmpfs", "tmpfs", "/dev/shm")  # shared memory would be a way round the cable
