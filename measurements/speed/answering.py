"""Log answers over /ask from a year's memory, against an empty service call and against a few days' memory."""

import multiprocessing
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import median, quantiles

import rclpy
from envqa_interfaces.srv import Ask
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Empty

from envqa.nodes.supervisor import Nodes
from envqa.records import stamps
from measurements.speed.figures import Figure
from measurements.speed.fleet_month import NOW, Size, cached_memory
from measurements.speed.questions import TEMPLATES, WHOLE_SCANS, Template

_SCANS = [Template("", text, about_one=False) for text in WHOLE_SCANS]
_SCAN_ROUNDS = 3
Milliseconds = dict[Template, list[float]]


def measure(folder: Path, quick: bool) -> Iterator[Figure]:
    sizes, rounds = (
        ({"large": Size(1, 2), "small": Size(1, 1)}, 2) if quick else ({"large": Size(), "small": Size(1, 1)}, 60)
    )
    memories = {name: cached_memory(size) for name, size in sizes.items()}
    yield from figures(*time_questions(memories, rounds))


def figures(empty: list[float], times: dict[str, Milliseconds]) -> Iterator[Figure]:
    large, small = times["large"], times["small"]
    for family in dict.fromkeys(template.family for template in TEMPLATES):
        taken = [ms for template in large if template.family == family for ms in large[template]]
        yield Figure(f"{family}: median", median(taken), "ms", median(empty), ratio=10)
        yield Figure(f"{family}: p99", quantiles(taken, n=100, method="inclusive")[98], "ms", limit=50)
    worst = max((t for t in TEMPLATES if t.about_one), key=lambda t: median(large[t]) / median(small[t]))
    work = f'One step or object, against 10,000 steps; at worst "{worst.text}"'
    yield Figure(work, median(large[worst]), "ms", median(small[worst]), ratio=2)
    for scan in _SCANS:
        yield Figure(f'"{scan.text}"', median(large[scan]), "ms", median(empty), limit=50)


def time_questions(memories: dict[str, Path], rounds: int) -> tuple[list[float], dict[str, Milliseconds]]:
    """In each round the services take turns at a run of calls, so that whatever disturbs one disturbs all."""
    with ExitStack() as stack:
        for name, path in memories.items():
            node = {"qa": {"memory": str(path), "encode_ahead": False}}
            stack.enter_context(Nodes(node, namespace=name, output=subprocess.DEVNULL))
        server = multiprocessing.get_context("spawn").Process(target=_serve_nothing, daemon=True)
        server.start()
        stack.callback(server.terminate)
        rclpy.init()
        stack.callback(rclpy.shutdown)
        caller = _Caller()
        nothing = partial(caller.service(Empty, "empty"), Empty.Request())
        askers = {name: caller.service(Ask, f"{name}/ask") for name in memories}
        for ask in askers.values():  # a node's first question loads the grammar
            ask(Ask.Request(question="what did you do?"))
        random, empty, times = Random(0), [], {name: defaultdict(list) for name in memories}
        for number in range(rounds):
            templates = TEMPLATES + _SCANS * (number < _SCAN_ROUNDS)
            texts = {template: template.filled(random) for template in random.sample(templates, len(templates))}
            for (name, ask), (template, text) in product(askers.items(), texts.items()):
                response, taken = ask(Ask.Request(question=text, now=stamps.to_iso(NOW)))
                if response.status not in ("answered", "unknown"):
                    raise RuntimeError(f"{text} {response.status}: {response.sentence}")
                times[name][template].append(taken)
            empty += [nothing()[1] for _ in texts]
        return empty, times


class _Caller:
    def __init__(self) -> None:
        self._node, self._executor = rclpy.create_node("benchmark"), SingleThreadedExecutor()
        self._executor.add_node(self._node)

    def service(self, kind: type, name: str) -> Callable:
        """Calls it, and gives the response with the milliseconds that it took."""
        client = self._node.create_client(kind, name)
        if not client.wait_for_service(60):
            raise RuntimeError(f"nothing serves {name}")

        def call(request: object) -> tuple[object, float]:
            started, future = time.perf_counter(), client.call_async(request)
            self._executor.spin_until_future_complete(future)
            return future.result(), 1000 * (time.perf_counter() - started)

        return call


def _serve_nothing() -> None:
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node("empty")
    node.create_service(Empty, "empty", lambda request, response: response)
    rclpy.spin(node)
