import json
from collections import Counter
from xml.etree import ElementTree as ET

import pytest

from envqa.cli.main import main
from envqa.io.export.bag_writer import BagWriter
from envqa.records import Outcome, Step
from envqa_research.stats.counts import evenness
from envqa_sim.room_names import FLOOR_PLANS

FIGURES = {"events", "objects", "actions", "question-lengths", "answers", "answer-words", "question-types"}


@pytest.fixture
def stats(capsys):
    def run(*words):
        capsys.readouterr()
        assert main(["stats", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    out = tmp_path_factory.mktemp("bags")
    assert main(["collect", "generated:object-centric", "--sim", "embedded", "--out", str(out)]) == 0
    return out


def test_lists_are_counted_as_env_qa_names_things(stats, tmp_path):
    lists = {
        "FloorPlan1_physics_01": ["find mug"],
        "FloorPlan1_physics_04": ["open fridge", "close fridge", "open drawer", "fill mug with wine", "wait"],
        "FloorPlan2_physics_05": ["move mug to sink basin", "move mug to sink", "make mug dirty"],
    }
    (tmp_path / "lists.json").write_text(json.dumps(lists))
    found = stats(tmp_path / "lists.json")
    assert found["kinds"] == {"random": 2, "exploring": 1}
    assert found["actions"]["counts"] == {"move": 2, "open": 2, "close": 1, "fill": 1, "make dirty": 1}
    assert found["objects"]["counts"] == {"mug": 4, "fridge": 2, "sink": 2, "drawer": 1}
    assert (found["events"]["distinct"], found["events"]["counts"]["move mug to sink"]) == (6, 2)
    assert found["unpaired_share"] == 3 / 5


def test_rooms_choose_among_a_files_lists_and_a_file_counts_once(stats, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text('{"FloorPlan1_04": ["open fridge"], "FloorPlan2_01": ["find mug"]}')
    assert stats("a.json", tmp_path / "a.json", "--rooms", "FloorPlan1")["kinds"] == {"random": 1}
    assert main(["stats", "a.json", "--rooms", "FloorPlan3"]) == 2
    assert "none of its lists is for FloorPlan3" in capsys.readouterr().err
    assert main(["stats", "a.json", "--rooms", "FloorPlan2", "--images", "figures"]) == 0
    assert "no figures" in capsys.readouterr().err


def test_evenness_is_the_share_of_the_greatest_entropy():
    assert evenness(Counter(a=3, b=3, c=3)) == pytest.approx(1)
    assert evenness(Counter(a=3, b=1)) == pytest.approx(0.8113, abs=1e-4)
    assert evenness(Counter(a=3)) is None


def test_a_bag_gives_the_events_that_were_drawn_and_the_questions_that_would_be_asked(stats, bags, tmp_path):
    found = stats(bags, "--out", tmp_path / "page.html", "--images", tmp_path / "figures")
    assert found["events"]["total"] >= 5 and found["events"] == stats("generated:object-centric")["events"]
    assert main(["questions", str(bags), "--suite", "envqa", "--out", str(tmp_path / "q.json")]) == 0
    questions = json.loads((tmp_path / "q.json").read_text())
    assert found["answers"]["counts"] == Counter(question["answer"] for question in questions)
    assert found["question_lengths"] == Counter(str(len(question["question"].split())) for question in questions)
    assert set(found["question_types"]["object-centric"]) == {"state", "event", "order"}
    assert stats(bags, "--questions", tmp_path / "q.json") == found
    assert stats("--questions", tmp_path / "q.json")["question_types"].keys() == {"other"}
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == FIGURES
    assert (tmp_path / "page.html").read_text().count("<svg") == len(FIGURES)
    bars = ET.parse(tmp_path / "figures/actions.svg").findall(".//{*}title/..")
    heights = [
        float(bar.get("height")) / count for bar, count in zip(bars, found["actions"]["counts"].values(), strict=True)
    ]
    assert heights == pytest.approx(heights[:1] * len(heights), abs=0.1)


def test_another_robots_names_stay_text_and_a_bad_bag_is_skipped(stats, tmp_path):
    with BagWriter(tmp_path / "bags/robot") as bag:
        bag.write(Step(id="1", action="<script>\x01", args=("a&b",), start=10**18, end=10**18 + 1))
        bag.write(Step(id="2", action="dock", start=10**18 + 2, end=10**18 + 3, outcome=Outcome.FAILED))
    (tmp_path / "bags/damaged.mcap").write_bytes(b"\x89MCAP0\r\n")
    found = stats(tmp_path / "bags", "--out", tmp_path / "page.html", "--images", tmp_path)
    assert (found["events"]["total"], found["questions"], len(found["skipped"])) == (1, 0, 1)
    assert "<script" not in (tmp_path / "page.html").read_text()
    assert "<script>" in "".join(ET.parse(tmp_path / "events.svg").getroot().itertext())


def test_generated_lists_are_about_as_even_as_env_qas_own(stats, instructions, scenes):
    theirs = stats(instructions)
    ours = stats(f"generated:envqa:{theirs['videos']}", "--seed", 2, "--scenes", scenes, "--rooms", *FLOOR_PLANS)
    assert not ours["skipped"]
    for name in ("events", "objects"):
        assert ours[name]["evenness"] > theirs[name]["evenness"] - 0.01
        assert ours[name]["top_ratio"] < theirs[name]["top_ratio"] * 1.2
    assert ours["unpaired_share"] < theirs["unpaired_share"]
    assert set(list(ours["actions"]["counts"])[:2]) == {"move", "throw"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "give bags"),
        (["absent"], "absent"),
        (["generated:alfred:1"], "no list of instructions"),
        (["generated:random", "--out", "notes.html"], "so it is kept"),
        (["generated:random", "--out", "."], "should name a file"),
    ],
)
def test_bad_input_is_refused_in_one_line(words, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.html").write_text("mine")
    assert main(["stats", *words]) == 2
    printed = capsys.readouterr().err
    assert cause in printed and printed.count("\n") == 1 and (tmp_path / "notes.html").read_text() == "mine"
