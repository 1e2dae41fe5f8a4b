import json

import pytest

from envqa.cli.main import main

GOLD = [
    {"question_id": "a", "video_id": "v", "question": "where", "answer": "in the sink", "question_type": "QueryState"},
    {"question_id": "b", "video_id": "v", "question": "what", "answer": "breaking vase", "question_type": "QueryEvent"},
    {"question_id": "c", "video_id": "w", "question": "what", "answer": "opening box", "question_type": "QueryEvent"},
    {"question_id": "d", "video_id": "w", "question": "how many", "answer": "2", "question_type": "CountNumber"},
]
PREDICTIONS = [
    {"question_id": "a", "answer": {"prep": "in", "subjects": "sink", "state": "NONE"}},
    {"question_id": "b", "answer": ["throwing", "vase", *["NONE"] * 6]},
    {"question_id": "d", "answer": 2},
    {"question_id": "other", "answer": "yes"},
]


@pytest.fixture
def score(tmp_path, capsys):
    def run(gold, predictions, *options, suite="envqa", encoding="utf-8"):
        paths = tmp_path / "gold.json", tmp_path / "predictions.json"
        for path, document in zip(paths, (gold, predictions), strict=True):
            path.write_text(json.dumps(document, indent=1), encoding=encoding, newline="\r\n")
        return main(["score", *map(str, paths), "--suite", suite, *options]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_official_files_are_scored_in_all_three_forms(score, encoding):
    card = json.loads(score(GOLD, PREDICTIONS, "--json", encoding=encoding)[1])
    assert (card["mean"], card["overall"]["strict"]) == (0.625, 0.5)
    assert {kind: (row["n"], row["accuracy"]) for kind, row in card["types"].items()} == {
        "state": (1, 1),
        "event": (2, 0.25),
        "number": (1, 1),
    }
    assert (card["missing_predictions"], card["unmatched_predictions"]) == (1, 1)


def test_the_table_tells_of_missing_predictions(score):
    _, out, _ = score(GOLD, PREDICTIONS)
    assert [line.split()[:3] for line in out.splitlines() if line.startswith("overall")] == [["overall", "4", "62.5"]]
    assert "1 of 4 questions have no prediction" in out


def test_dechants_mean_is_over_types(score):
    types = ["narration", "object_yes_no", "object_yes_no", "object_yes_no"]
    gold = [entry | {"question_type": kind, "answer": "a b c d"} for entry, kind in zip(GOLD, types, strict=True)]
    card = json.loads(score(gold, [{"question_id": "a", "answer": "A b, c d"}], "--json", suite="dechant")[1])
    assert card["mean"] == pytest.approx(0.5)
    assert card["types"]["narration"]["bleu"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("gold", "predictions", "cause"),
    [
        ([], [], "gold.json: the list of questions is empty"),
        (PREDICTIONS, GOLD, "gold.json, entry 1: the field 'question_type' is missing"),
        ([GOLD[0] | {"question_type": "narration"}], [], "entry 1: 'narration' is not a type of the suite 'envqa'"),
        (GOLD, {"a": "yes"}, "predictions.json: should be a JSON list"),
        (GOLD, ["yes"], "predictions.json, entry 1: should be an object"),
        (GOLD, PREDICTIONS * 2, "entry 5: entry 1 has the question_id 'a' too"),
        (GOLD, [{"question_id": "a", "answer": ["in"]}], "entry 1: a list needs all 8 roles"),
        (GOLD, [{"question_id": "a", "answer": {"object": "sink"}}], "'object' is not a role"),
        (GOLD, [{"question_id": "a", "answer": None}], "'answer' should be text, not None"),
        (GOLD, [{"question_id": "a", "answer": "a" * 30_000}], "longer than the limit"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(score, gold, predictions, cause):
    status, out, err = score(gold, predictions)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
