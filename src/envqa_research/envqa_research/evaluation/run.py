"""One evaluation, from folders of bags to a report and its files."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from envqa.records import InputError
from envqa.workers import HERE, Workers
from envqa_research.evaluation.evaluator import Evaluator
from envqa_research.evaluation.journal import Journal, fingerprint
from envqa_research.evaluation.page import load_template, render_page
from envqa_research.evaluation.recordings import FiledQuestions, GeneratedQuestions, distinct_bags
from envqa_research.evaluation.report import build_report
from envqa_research.evaluation.systems import SystemUnderTest
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.dechant.scores import bleu
from envqa_research.suites.files import read_questions, write_predictions, write_questions, write_whole
from envqa_research.suites.questions import DEFAULT_PER_TYPE
from envqa_research.suites.suite import DECHANT, Suite

QUESTIONS, PREDICTIONS, REPORT, PAGE = "questions.json", "predictions.json", "report.json", "report.html"
OUTPUTS = (QUESTIONS, PREDICTIONS, REPORT, PAGE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    paths: Sequence[Path]  # bags, or folders of them
    suite: Suite
    answerer: str
    answerer_settings: Mapping[str, str] = field(default_factory=dict)  # those that the system was made with
    questions: Path | None = None  # None: generate them
    seed: int = 0
    per_type: int = DEFAULT_PER_TYPE
    baseline: Path | None = None  # training questions; None: the shipped baseline
    live: bool = False  # whether the system is reached through ROS
    out: Path | None = None  # None: nothing is written, and an interrupted run starts again
    workers: Workers = HERE


def evaluate(
    settings: Settings,
    system: AbstractContextManager[SystemUnderTest],
    progress: Callable[[list[Path]], Iterable[Path]] = iter,
) -> dict[str, Any]:
    """Whatever can be refused is refused before `system` is entered, which each worker does with its own copy."""
    suite, out = settings.suite, settings.out
    bags = distinct_bags(settings.paths)
    filed = read_questions(settings.questions, suite) if settings.questions else None
    baseline = QuestionOnlyBaseline.load(suite, settings.baseline)
    if suite is DECHANT:
        bleu([""], [""])  # a missing extra should not wait for the end of the run
    template = load_template() if out else None
    _protect_inputs(settings)
    generation = {"seed": settings.seed, "per_type": settings.per_type}
    asked = hashlib.sha256(repr(filed).encode()).hexdigest() if filed else generation
    models = {name: [value, fingerprint(Path(value))] for name, value in settings.answerer_settings.items()}
    journal = Journal(out, [suite.name, settings.answerer, models, settings.live, asked]) if out else None
    source = FiledQuestions(filed) if filed else GeneratedQuestions(suite, **generation)
    files = [Path(value) for value in settings.answerer_settings.values() if Path(value).exists()]
    uses_gpu = settings.answerer != "log" and settings.answerer_settings.get("device") != "cpu"
    evaluator = Evaluator(suite, source, settings.answerer, files, uses_gpu)
    results = evaluator.run(bags, system, journal, settings.workers, progress)
    report = build_report(evaluator, results, baseline) | {
        "answerer_settings": dict(settings.answerer_settings),
        "live": settings.live,
        "bags": list(map(str, settings.paths)),
        "questions": str(settings.questions) if filed else generation,
    }
    if out and template and journal:
        attempts = [attempt for result in results for attempt in result.attempts]
        if not filed:
            write_questions(out / QUESTIONS, (attempt.question for attempt in attempts), suite)
        write_predictions(out / PREDICTIONS, {attempt.question.id: attempt.prediction for attempt in attempts})
        write_whole(out / REPORT, json.dumps(report, indent=1) + "\n")
        write_whole(out / PAGE, render_page(template, report))
        journal.discard()
    return report


def _protect_inputs(settings: Settings) -> None:
    written = [
        settings.out / name for name in OUTPUTS if settings.out and not (name == QUESTIONS and settings.questions)
    ]
    for source in filter(None, (settings.questions, settings.baseline)):
        if any(source.resolve() == path.resolve() for path in written):
            raise InputError(f"{source}: the report would overwrite it; choose another --out")
