import json
import subprocess
import sys

from tests.conftest import ROOT
from tests.envqa.io.sample import write_bag
from tests.envqa.mcp.support import agent_of

LOG = ROOT / "examples/ward_robot.csv"

# An import that chatters as a library might, and lasts until a file appears.
HELD = """
import ctypes, os, pathlib, sys, time
from envqa.cli import main, sources
from envqa.mcp import desk

def held(*arguments, read=sources.import_with_progress, gate=pathlib.Path(sys.argv.pop(1))):
    print("from Python"), os.write(1, b"from a child"), ctypes.CDLL(None).puts(b"from C")
    while not gate.exists():
        time.sleep(0.05)
    return read(*arguments)

sources.import_with_progress, desk.PATIENCE_SECONDS = held, 0.5
sys.exit(main.main())
"""


def test_a_slow_import_holds_up_only_the_calls(tmp_path):
    with agent_of("--from", LOG, program=("-c", HELD, str(tmp_path / "gate"))) as agent:
        assert len(agent.tools()) == 4
        assert "same call again" in agent.refusal("describe")
        (tmp_path / "gate").touch()
        while (result := agent.result("describe")).is_error:
            assert "same call again" in result.content[0].text
        assert result.structured_content["actions"]


def test_only_the_protocol_is_written_and_the_server_leaves_with_its_client(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [sys.executable, "-c", HELD, tmp_path / "never", "mcp", "--from", LOG]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "describe"}},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            assert "id" not in message or json.loads(server.stdout.readline())["id"] == message["id"]
        assert server.communicate()[0] == "" and server.returncode == 0


def test_a_client_of_the_older_protocol_sees_a_bag_without_dates(tmp_path):
    with agent_of("--from", write_bag(tmp_path / "bag", start=90_000_400_000), mode="legacy") as agent:
        held = agent.call("describe")
        assert held["start"] == "PT90S" and "no date" in held["hint"]
        assert agent.call("frame", time=held["start"])["time"] == "PT90S"


def test_a_file_that_cannot_be_read_is_each_calls_error(tmp_path):
    (path := tmp_path / "notes.db").write_text("not a memory" * 100)
    with agent_of("--memory", path) as agent:
        assert "notes.db" in agent.refusal("describe")
        assert "notes.db" in agent.refusal("ask", question="What did you do?")


def test_a_missing_file_is_refused_at_once(envqa, tmp_path):
    assert envqa("mcp", "--memory", "absent.db") == (2, "", "envqa mcp: absent.db: No such file or directory\n")
    assert not list(tmp_path.iterdir())


def test_without_the_sdk_it_names_the_extra():
    program = "import sys; sys.modules['mcp'] = None; from envqa.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, "mcp", "--from", LOG], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and "pip install '.[mcp]'" in done.stderr
