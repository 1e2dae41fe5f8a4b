"""`envqa eval`"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from envqa.cli import options, worker_options
from envqa.records.errors import InputError, MissingExtraError
from envqa.workers import Workers
from envqa_research.cli import suite_options

if TYPE_CHECKING:
    from envqa_research.evaluation.systems import SystemUnderTest

_NO_DEADLINE = 86400.0  # as in one process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    suite_options.add_generation(parser)
    parser.add_argument("--questions", type=options.path, metavar="FILE", help="ask these instead of generating any")
    parser.add_argument("--answerer", default="log", metavar="NAME", help="who answers (default: %(default)s)")
    parser.add_argument("--live", action="store_true", help="publish the bags to a real recorder, and ask through /ask")
    parser.add_argument(
        "--namespace", help="with --live: use the recorder and QA nodes that are running there instead of starting any"
    )
    parser.add_argument(
        "--out", type=options.path, metavar="DIR", help="write the reports here; an interrupted run resumes from it"
    )
    worker_options.add_workers(parser, "answer")
    suite_options.add_scoring(parser)
    options.add_answerer_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from envqa.answering.plugins import plugins
    from envqa.records.answers import Question
    from envqa_research.evaluation.run import PAGE, Settings, evaluate
    from envqa_research.evaluation.systems import OwnRouter
    from envqa_research.evaluation.table import format_report
    from envqa_research.suites.suite import SUITES

    workers = Workers(arguments.workers, arguments.cluster)
    if refusal := options.router(arguments).refusal(Question("what did you do?", answerer=arguments.answerer)):
        raise InputError(refusal.sentence)
    if plugin := plugins().get(arguments.answerer):
        plugin.load()  # or every question would fail alike
    if arguments.cluster and ":" in (arguments.device or ""):
        raise InputError(f"--device {arguments.device}: a cluster gives each worker its GPU, so say cuda or cpu")
    if arguments.live and not workers.in_this_process:
        raise InputError("--live has one recorder and one QA node, so it takes neither --workers nor --cluster")
    if arguments.namespace is not None and not arguments.live:
        raise InputError("--namespace needs --live")
    if arguments.namespace is not None and (given := options.answerer_settings(arguments)):
        raise InputError(f"with --namespace, '{min(given)}' is a parameter of the running QA node")
    for checkpoint in (arguments.t5_checkpoint, arguments.tsea_checkpoint, arguments.perceived_checkpoint):
        if checkpoint and not checkpoint.exists():  # or every question would count as wrong
            raise InputError(f"{checkpoint}: there is no such checkpoint")
    settings = Settings(
        paths=arguments.bags,
        suite=SUITES[arguments.suite],
        answerer=arguments.answerer,
        answerer_settings=options.answerer_settings(arguments),
        questions=arguments.questions,
        seed=arguments.seed,
        per_type=arguments.per_type,
        baseline=arguments.baseline,
        live=arguments.live,
        out=arguments.out,
        workers=workers,
    )
    own = OwnRouter(options.models(arguments), arguments.vocabulary)
    system = _live(arguments.namespace, settings.answerer_settings) if arguments.live else own
    report = evaluate(settings, system, suite_options.progress)
    print(json.dumps(report) if arguments.json else format_report(report))
    if arguments.out:
        print(f"Wrote {arguments.out / PAGE}", file=sys.stderr)
    return 0


@contextmanager
def _live(namespace: str | None, answerer_settings: Mapping[str, str]) -> Iterator["SystemUnderTest"]:
    from envqa.nodes.supervisor import Nodes, Parameters
    from envqa.nodes.transport import prefer_large_images

    try:
        from envqa.nodes.client import Client
        from envqa_research.evaluation.live import LiveSystem
    except ImportError as error:
        raise MissingExtraError("--live", "ros", error) from None
    with ExitStack() as stack:
        if namespace is None:
            namespace = f"envqa_eval_{os.getpid()}"  # or a robot's own recorder would remember the replay
            memory = str(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="envqa-eval-"))) / "memory.db")
            nodes: dict[str, Parameters] = {
                "recorder": {"memory": memory},
                "qa": {"memory": memory, "deadline": _NO_DEADLINE, "encode_ahead": False, **answerer_settings},
            }
            stack.enter_context(Nodes(nodes, namespace=namespace, output=sys.__stderr__))
        prefer_large_images()
        yield LiveSystem(stack.enter_context(Client(namespace)))
