"""Questions and queries to the QA node about a fleet's month, against an empty service call."""

import multiprocessing
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import psutil
import rclpy
from envqa_interfaces.srv import Ask, Query
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Empty

from envqa import Memory
from envqa.nodes.supervisor import Nodes
from envqa.records import Step, stamps
from envqa.records.timeline import Span
from envqa.store import Store
from measurements.speed.figures import Figure
from measurements.speed.fleet_month import NOW, PLACES, ROBOTS, THINGS, Size, cached_memory
from measurements.speed.questions import FREE, SLOW, TEMPLATES

_ASKED_AT = stamps.to_iso(NOW)
_QUICK = "when did ada last pick up a mug?"
_WARD_LOG = Path(__file__).parents[2] / "examples" / "ward_robot.csv"
_SETTLING_SECONDS = 0.2  # of a slow question, before quick ones are timed beside it


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    size, rounds = (Size(2, 1, 1000), 2) if quick else (Size(), 15)
    fleet = Path(shutil.copy(cached_memory(size), folder / "fleet.db"))
    with _services(fleet) as caller:
        yield from _families(caller, fleet, size.robots, rounds)
        yield from _beside_the_slowest(caller, rounds)
        yield from _after_a_new_name(caller, fleet, 20 * rounds)
    with Memory(folder / "ward.db") as ward:
        ward.import_files(_WARD_LOG)
    with _services(folder / "ward.db") as caller:
        times = [caller.ask(question) for question in FREE]
        yield Figure("A question in free words, about a day's log: median", median(times), "ms", limit=100)
        yield Figure("The same: the slowest", max(times), "ms", limit=100)
        denials = [caller.ask(f"did you navigate to ward {number}?") for number in range(20, 20 + rounds)]
        yield Figure("A `no` there, which the reader checks", median(denials), "ms", caller.empty(50), ratio=8)


def _things_in(path: Path) -> list[str]:
    with Store(path, writable=False) as memory:
        names = memory.vocabulary().objects
        return [thing for thing in THINGS if thing in names]


def _families(caller: "_Caller", path: Path, robots: int, rounds: int) -> Iterator[Figure]:
    """The kinds of call take turns, so that whatever disturbs one disturbs all."""
    random, things, empty = Random(0), _things_in(path), list[float]()
    times = defaultdict[tuple[str, str], list[float]](list)
    for _ in range(rounds):
        for template in random.sample(TEMPLATES, len(TEMPLATES)):
            to_one, other, to_all = (template.filled(random, things) for _ in range(3))
            robot = random.choice(ROBOTS[:robots])
            times[template.family, "one robot"].append(caller.ask(f"{robot}, {to_one}"))
            times[template.family, "all robots"].append(caller.ask(to_all))
            if query := caller.query_of(f"{robot}, {other}"):
                times[template.family, "typed"].append(caller.query(query))
            empty.append(caller.empty(3))
    for way, ratio in (("one robot", 8), ("all robots", 8), ("typed", 4)):
        for family in dict.fromkeys(template.family for template in TEMPLATES):
            yield Figure(f"{family}: {way}", median(times[family, way]), "ms", median(empty), ratio=ratio)


def _beside_the_slowest(caller: "_Caller", rounds: int) -> Iterator[Figure]:
    caller.ask(SLOW[0])  # the first starts a process
    taken, slowest = max((caller.ask(question), question) for question in SLOW)
    yield Figure(f'The slowest question, "{slowest}"', taken, "ms")
    alone, beside = list[float](), list[float]()
    for _ in range(min(rounds, 3)):
        alone += (caller.ask(_QUICK) for _ in range(30))
        slow = caller.begin(slowest)
        time.sleep(min(_SETTLING_SECONDS, taken / 3000))
        while not (beside and slow.done()):
            beside.append(caller.ask(_QUICK))
    yield Figure("A quick question while that runs", median(beside), "ms", median(alone), ratio=3)


def _after_a_new_name(caller: "_Caller", path: Path, rounds: int) -> Iterator[Figure]:
    """Both follow a write, which costs a reader its cached pages."""
    times, sizes = defaultdict[bool, list[float]](list), list[float]()
    with Store(path) as memory:
        run = next(run.run for run in memory.runs(Span(), newest_first=True) if run.robot == ROBOTS[0])
        for number in range(2 * rounds):
            is_new, start = number % 2 == 1, NOW - stamps.SECOND + number
            args = (f"mug_{100_000 + number * is_new}", PLACES[0])
            memory.write([Step(id=f"new{number}", action="PickupObject", args=args, start=start, end=start, run=run)])
            times[is_new].append(caller.ask(_QUICK))
            sizes.append(caller.node.memory_info().rss / 1e6)
    yield Figure("A question just after a new name is stored", median(times[True]), "ms", median(times[False]), ratio=2)
    yield Figure(f"The node's memory after {rounds} new names", sizes[-1], "MB", sizes[0], ratio=1.05)


@contextmanager
def _services(memory: Path) -> Iterator["_Caller"]:
    with ExitStack() as stack:
        settings: Any = {"qa": {"memory": str(memory), "encode_ahead": False}}
        nodes = stack.enter_context(Nodes(settings, output=subprocess.DEVNULL))
        server = multiprocessing.get_context("spawn").Process(target=_serve_nothing, daemon=True)
        server.start()
        stack.callback(server.terminate)
        rclpy.init()
        stack.callback(rclpy.shutdown)
        caller = _Caller(psutil.Process(nodes.processes["qa"].pid))
        caller.ask("did you slice a mug?")  # a node's first such question loads the grammar and the reader
        yield caller


class _Caller:
    """Its calls give the milliseconds that they took."""

    def __init__(self, node: psutil.Process) -> None:
        self.node, own, self._executor = node, rclpy.create_node("benchmark"), SingleThreadedExecutor()
        self._executor.add_node(own)
        self._clients = {name: own.create_client(kind, name) for name, kind in _SERVICES.items()}
        if not all(client.wait_for_service(60) for client in self._clients.values()):
            raise RuntimeError("the services did not start")

    def empty(self, calls: int) -> float:
        return median(self._call("empty", Empty.Request())[1] for _ in range(calls))

    def ask(self, question: str) -> float:
        return self._answered("ask", Ask.Request(question=question, now=_ASKED_AT, answerer="log"))[1]

    def begin(self, question: str) -> Any:
        return self._clients["ask"].call_async(Ask.Request(question=question, now=_ASKED_AT, answerer="log"))

    def query_of(self, question: str) -> str:
        return str(self._answered("query", Query.Request(question=question, now=_ASKED_AT, answerer="log"))[0].query)

    def query(self, query: str) -> float:
        return self._answered("query", Query.Request(query=query, answerer="log"))[1]

    def _answered(self, service: str, request: Any) -> tuple[Any, float]:
        response, taken = self._call(service, request)
        if response.status == "error" or (response.status == "not_understood" and request.question not in FREE):
            raise RuntimeError(f"{request.question} {response.status}: {response.sentence}")
        return response, taken

    def _call(self, service: str, request: Any) -> tuple[Any, float]:
        started, future = time.perf_counter(), self._clients[service].call_async(request)
        self._executor.spin_until_future_complete(future)
        return future.result(), 1000 * (time.perf_counter() - started)


_SERVICES = {"ask": Ask, "query": Query, "empty": Empty}


def _serve_nothing() -> None:
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node("empty")
    node.create_service(Empty, "empty", lambda request, response: response)
    rclpy.spin(node)
