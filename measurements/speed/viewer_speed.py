"""The server's CPU time, and the size of its reply, for each thing that the viewer's page asks of a large memory."""

import argparse
import contextlib
import json
import statistics
import tempfile
import time
from pathlib import Path

from werkzeug import Request

from envqa.answering.router import Router
from envqa.records import Step
from envqa.records.stamps import SECOND
from envqa.store import Store
from envqa.store.triggers import STEPS_ADDED
from envqa.viewer.endpoints import Endpoints
from envqa.viewer.memory_file import MemoryFile
from envqa.viewer.questions import LocalAsker

START = 1_767_225_600 * SECOND
PERIOD = 30 * SECOND
ACTIONS = ("navigate", "pick_up", "deliver", "dock")
SHAPES = {
    "log": "episodes of 20 steps",
    "run": "one episode, where every tenth step is a child and every step has a pose",
}
NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :count)"


def fill(path, count, shape):
    """One step in twenty fails. The writer makes the names, and SQL makes the rest."""
    is_run = shape == "run"
    values = {"count": count, "start": START, "period": PERIOD, "length": count if is_run else 20, "run": is_run}
    with Store(path) as memory, memory.transaction():
        memory.write(Step(id=f"{n}", action=ACTIONS[n % 4], args=(f"ward_{n // 4}",), start=0) for n in range(200))
        for statement in (
            "DELETE FROM steps",
            f"""{NUMBERS}
            INSERT INTO steps (id, action, args, start, "end", outcome, reason, episode, parent_id, source, sequence)
            SELECT printf('s%08d', n), json_extract('{json.dumps(ACTIONS)}', printf('$[%d]', n * 7919 % 4)),
                json_array('ward_' || (n * 7919 % 200 / 4)), :start + n * :period, :start + n * :period + :period / 2,
                iif(n * 2654435761 % 1009 < 50, 'failed', 'succeeded'), '', printf('e%06d', n / :length),
                iif(:run AND n % 10 = 9, printf('s%08d', n - 1), ''), '', 0 FROM numbers""",
            """INSERT INTO episodes (id, start, "end", task, announced, recency)
            SELECT episode, min(start), max("end"), 'round ' || (min(serial) % 31), 1, min(start)
            FROM steps GROUP BY episode""",
            """INSERT INTO poses (stamp, x, y, z, yaw, frame_id, episode, place, jumped)
            SELECT start, serial % 400 / 10.0, serial % 170 / 10.0, 0, 0, 'map', episode, '', 0
            FROM steps WHERE :run""",
        ):
            memory.connection.execute(statement, values)
        for statement in STEPS_ADDED:
            memory.connection.execute(statement, (0,))


def requests(count, shape):
    scope = {"episode": "e000000" if shape == "run" else ""}
    middle = START + count // 2 * PERIOD
    whole = scope | {"since": START, "until": START + count * PERIOD, "buckets": 200, "film": 0}
    yield "Has anything changed?", "server", {}
    yield "Episodes", "episodes", {"limit": 50}
    yield "Episodes, searched", "episodes", {"limit": 50, "search": "round 1"}
    yield "Totals", "scope", scope
    yield "Timeline, whole", "timeline", whole
    yield "Timeline, one day", "timeline", whole | {"since": middle, "until": middle + 86400 * SECOND}
    yield "Timeline, one hour", "timeline", whole | {"since": middle, "until": middle + 3600 * SECOND}
    yield "A moment", "moment", scope | {"t": middle}
    yield "Steps around it", "steps", scope | {"around": f"s{count // 2:08d}"}
    yield "Failures around it", "steps", scope | {"around": f"s{count // 2:08d}", "only": "failures"}
    yield "Next failure", "neighbour", scope | {"t": middle, "kind": "failure", "way": "next"}
    yield "The latest incidents", "incidents", whole
    yield "Examples", "examples", scope | {"kinds": "failure"}
    if shape == "run":
        yield "Path, whole", "paths", whole


def measure(path, count, shape):
    with contextlib.closing(MemoryFile(path)) as file:
        site = Endpoints(file, LocalAsker(Router(), file), title="")
        print(f"\n{shape}: {SHAPES[shape]}")
        for label, name, parameters in requests(count, shape):
            times = []
            for _ in range(5):
                started = time.process_time()
                reply = site.respond(Request.from_values(f"/api/{name}", query_string=parameters))
                times.append(time.process_time() - started)
            print(f"  {label:24}{1000 * statistics.median(times):8.1f} ms{len(reply.data) / 1000:8.1f} kB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the memories here, or use those that are here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for shape in SHAPES:
            path = (arguments.keep or Path(scratch)) / f"{shape}-{arguments.steps}.db"
            if not path.exists():
                fill(path, arguments.steps, shape)
            measure(path, arguments.steps, shape)
