"""Small logs and bags, and questions about them. "Today" is 2 March 2026."""

from envqa.cli.main import main
from tests.envqa.io.ros.robot.traffic import T, Traffic

NOW = "2026-03-02T18:00"
DOCK = "/dock_robot/_action/status"
DISTANCE = {"type": "select", "source": {"type": "poses"}, "measure": {"type": "distance"}}


def log(path, header, *rows):
    """A row that starts with a time of day is today's."""
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join((header, *(f"2026-03-02T{row}" if row[2] == ":" else row for row in rows))) + "\n")
    return path


def driving(origin=T, y=0.0, metres=10, topic="/odom", traffic=None, start=0):
    """At a metre a second."""
    traffic = traffic or Traffic(origin)
    for tick in range(metres * 10 + 1):
        traffic.odom(start + tick / 10, tick / 10, y, topic)
    return traffic.in_order()


def ask(memory, text, **request):
    return memory.ask(text, **{"now": NOW, "answerer": "log"} | request)


def says(memory, text, **request):
    answer = ask(memory, text, **request)
    return answer.answer or str(answer.status)


def by_robot(memory):
    return memory.query(DISTANCE | {"group_by": "robot"}).answer


def forget(folder, *options):
    assert main(["forget", "--memory", str(folder / "m.db"), "--yes", *options]) == 0
