import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from envqa.answering.log import LogAnswerer
from envqa.answering.router import Router
from envqa.cli.main import main
from envqa.records.answers import Answer, Status
from envqa_research.evaluation.run import Settings, evaluate
from envqa_research.evaluation.systems import InProcess
from envqa_research.evaluation.table import format_report
from envqa_research.suites.env_qa.roles import Roles
from envqa_research.suites.suite import DECHANT, SUITES

both_suites = pytest.mark.parametrize("suite", SUITES)


class Contrarian:
    """Knows the right answer, and gives another."""

    def answer(self, question, timeline):
        right = LogAnswerer().answer(question, timeline)
        order = {"former": "latter", "latter": "former"}.get(Roles(*right.roles).order, "")
        return Answer(
            status=Status.ANSWERED,
            answer={"yes": "no", "no": "yes"}.get(right.answer, "dance"),
            roles=Roles(order=order) if order else Roles(number="14"),
            sentence="<script>alert(1)</script>",
            evidence=right.evidence,
        )


class Faulty:
    """The log answerer, but for the questions that `fails` picks."""

    def __init__(self, fails, error=RuntimeError):
        self.fails, self.error, self.episodes = fails, error, []

    def answer(self, question, timeline):
        if question.episode not in self.episodes:
            self.episodes.append(question.episode)
        if self.fails(self, question):
            raise self.error("out of order")
        return LogAnswerer().answer(question, timeline)


def run(bags, answerer, suite=DECHANT, **options):
    settings = Settings(paths=[bags], suite=suite, answerer="mine", **options)
    return evaluate(settings, closing(InProcess(Router(extra={"mine": answerer}))))


@pytest.fixture
def envqa(capsys):
    def command(*words):
        capsys.readouterr()
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


@pytest.fixture
def damaged(bags, tmp_path):
    """The bags, of which the last is cut short."""
    folder = shutil.copytree(bags, tmp_path / "damaged")
    storage = max(folder.rglob("*.mcap"))
    os.truncate(storage, storage.stat().st_size // 2)
    return folder


@both_suites
def test_the_log_answers_every_type_and_the_files_score_the_same(bags, envqa, tmp_path, suite):
    report = envqa("eval", bags, "--suite", suite, "--out", tmp_path)
    assert report["wrong"] == []
    assert (report["mean"], tuple(report["types"])) == (1, SUITES[suite].types)
    assert (report["given"], report["renderers"], list(report["splits"])) == ("the log", {"embedded": 4}, ["seen"])
    assert 0 < report["overall"]["baseline"] < 0.7
    assert report == json.loads((tmp_path / "report.json").read_text())
    scored = envqa("score", tmp_path / "questions.json", tmp_path / "predictions.json", "--suite", suite)
    assert scored["overall"].items() <= report["overall"].items()


@both_suites
def test_a_deliberately_wrong_answerer_scores_low(bags, suite):
    report = run(bags, Contrarian(), SUITES[suite])
    assert report["mean"] == 0
    assert len(report["wrong"]) == report["overall"]["n"] > 20


def test_the_page_shows_wrong_answers_with_frames_and_keeps_text_as_text(bags, tmp_path):
    report = run(bags, Contrarian(), out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert all(wrong["question"] in page for wrong in report["wrong"])
    assert page.count('src="data:image/jpeg;base64,/9j/') == page.count("src=") > 12
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "measured on other frames" in page
    assert "easier than Unity" in page


def test_a_failed_question_is_named_and_counted(bags):
    report = run(bags, Faulty(lambda _, question: question.text == "what did you do?"))
    assert report["types"]["narration"].items() >= {"n": 4, "accuracy": 0}.items()
    assert report["mean"] == pytest.approx(8 / 9)
    assert format_report(report).count("RuntimeError: out of order") == 4


def test_an_unreadable_bag_is_named_and_counted(damaged):
    report = run(damaged, LogAnswerer())
    assert report["types"]["narration"].items() >= {"n": 4, "accuracy": 0.75}.items()
    assert all(row["accuracy"] <= 0.75 for row in report["types"].values())
    assert f"Unreadable bag: {max(damaged.rglob('*.mcap'))}: cut short" in format_report(report)


def test_a_bag_that_kills_every_worker_is_named_and_counted(bags, install_plugin):
    fatal = min(bags.iterdir())
    source = f"""
import os
from envqa import Answer, Status
class Fragile:
    def answer(self, question, history):
        if question.episode.startswith({fatal.name!r}):
            os._exit(7)
        return Answer(status=Status.UNKNOWN, sentence="No idea.")
"""
    install_plugin("fragile", source, "fragile = fragile:Fragile")
    words = ["eval", bags, "--suite", "dechant", "--per-type", "1", "--answerer", "fragile", "--workers", "2", "--json"]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "envqa", *words]))
    assert report["unreadable_bags"] == [{"bag": str(fatal), "why": f"{fatal}: 3 workers died on it (exit status 7)"}]
    assert (report["episodes"], report["types"]["narration"]["n"]) == (3, 4)


def test_filed_questions_about_an_unreadable_bag_count_as_wrong(bags, damaged, envqa, tmp_path):
    file = tmp_path / "questions.json"
    assert main(["questions", str(bags), "--suite", "dechant", "--out", str(file)]) == 0
    report = envqa("eval", damaged, "--suite", "dechant", "--questions", file, "--out", tmp_path)
    assert report["overall"]["n"] == len(json.loads(file.read_text()))
    assert report["types"]["narration"]["accuracy"] == 0.75
    assert len(report["never_asked"]) == len(report["unreadable_bags"]) == 1


def test_a_filed_question_may_name_a_label_and_is_put_once(bags, tmp_path):
    bag = min(bags.iterdir())
    for copy in "ab":
        shutil.copytree(bag, tmp_path / "bags" / copy)
    entry = {"question": "did you slice the bed?", "answer": "no", "question_type": "action_yes_no"}
    (tmp_path / "q.json").write_text(json.dumps([entry | {"question_id": 1, "video_id": bag.name}]))
    report = run(tmp_path / "bags", LogAnswerer(), questions=tmp_path / "q.json")
    assert (report["overall"]["n"], report["mean"]) == (1, 1)


def test_an_interrupted_run_resumes_and_a_finished_one_starts_afresh(bags, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(bags, Faulty(lambda self, _: len(self.episodes) == 3, KeyboardInterrupt), out=tmp_path)
    (journal,) = tmp_path.glob("progress-*")
    with journal.open("a") as file:
        file.write('\n{"bag": "cut sh')
    other_seed, resumed, afresh = (Faulty(lambda *_: False) for _ in range(3))
    run(bags, other_seed, out=tmp_path, seed=1)
    reports = [run(bags, answerer, out=tmp_path) for answerer in (resumed, afresh)]
    assert [len(answerer.episodes) for answerer in (other_seed, resumed, afresh)] == [4, 2, 4]
    assert reports[0]["types"] == reports[1]["types"]


@both_suites
def test_questions_depend_on_the_seed_and_not_on_the_process(bags, tmp_path, suite):
    def generated(seed, hash_seed):
        command = ["questions", bags, "--suite", suite, "--seed", seed, "--out", tmp_path / "q.json"]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-m", "envqa", *command], check=True, env=environment)
        return (tmp_path / "q.json").read_text()

    assert generated("0", "1") == generated("0", "2") != generated("1", "2")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval {bags} --answerer oracle", "There is no answerer 'oracle'"),
        ("eval {bags} --namespace robot", "--namespace needs --live"),
        ("eval {bags} --t5-checkpoint {tmp}/none", "there is no such checkpoint"),
        ("eval {bags} --live --workers 2", "takes neither --workers nor --cluster"),
        ("eval {tmp}", "no bag there"),
        ("eval {tmp}/nowhere", "no such file or folder"),
        ("questions {bags} --out {tmp}", "--out should name a file"),
    ],
)
def test_what_cannot_work_is_refused(bags, tmp_path, capsys, words, cause):
    assert main([*(word.format(bags=bags, tmp=tmp_path) for word in words.split()), "--suite", "dechant"]) == 2
    assert cause in capsys.readouterr().err


def test_a_lone_unreadable_bag_is_refused(damaged, capsys):
    assert main(["eval", str(max(damaged.iterdir())), "--suite", "envqa"]) == 2
    assert "cut short" in capsys.readouterr().err
