"""TSEA on small files in the format of Env-QA's own. Each video shows one object, and its colour is in its feature."""

import json

import h5py
import numpy as np
import pytest
import torch
import yaml

from envqa.cli.main import main
from envqa.package_data import CONFIG
from envqa.records import InputError
from envqa.records.answers import ROLES
from envqa_research.training.tsea.official import OfficialFiles
from envqa_research.training.tsea.word_vectors import word_vectors
from envqa_vision.loading import Models
from envqa_vision.tsea.model.config import TseaConfig
from envqa_vision.tsea.model.network import Tsea, words_of

COLOURS, FRAMES, SPLITS = ("red", "blue", "green"), 4, {"train": 24, "val": 6, "test": 12}
GLOVE = "".join(f"{word} {n} {n % 3}.5 -1e-2\n" for n, word in enumerate(["the", "what", "color", "is", "mug"]))


@pytest.fixture
def folder(tmp_path):
    videos = [f"FloorPlan{n}_physics_01" for n in range(sum(SPLITS.values()))]
    rows = FRAMES * len(videos)
    features, boxes, labels = np.zeros((rows, 30, 300), "f"), np.zeros((rows, 30, 4), "f"), np.zeros((rows, 30), "i")
    boxes[:, :3], labels[:, :3] = [[0, 0, 400, 400], [0, 0, 40, 40], [180, 180, 220, 220]], [-1, 1, 0]
    for row in range(rows):  # stored backwards, as the order of rows means nothing
        features[rows - 1 - row, 2, row // FRAMES % 3 :: 3] = 1
    with h5py.File(tmp_path / "env_qa_objects.h5", "w") as store:
        store.update(features=features, bboxes=boxes, labels=labels)
    questions = [
        {"question_id": f"q{n}", "video_id": video, "question": "What color is the mug?", "answer": COLOURS[n % 3]}
        | {"question_type": "QueryAttribute"}
        for n, video in enumerate(videos)
    ]
    documents = {
        "dict_object_name": {"Mug": 0, "GarbageCan": 1},
        "img_id2pos": {
            f"{video}_{f}": rows - 1 - FRAMES * n - f for n, video in enumerate(videos) for f in range(FRAMES)
        },
        "env_qa_video_annotations_v1": {
            video: {"frame_ids": [f"{video}_{f}" for f in range(FRAMES)]} for video in videos
        },
        "env_qa_full_predicted_segment": {
            video: {"annotations": [{"segment_frame": [0, 1]}, {"segment_frame": [1, FRAMES]}]} for video in videos
        },
        **{f"{split}_full_question": [questions.pop() for _ in range(count)] for split, count in SPLITS.items()},
    }
    for name, document in documents.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
    (tmp_path / "glove.txt").write_text(GLOVE)
    return tmp_path


def test_the_papers_preset_learns_them_and_its_predictions_score_the_same(folder, capsys):
    preset = yaml.safe_load((CONFIG / "tsea_paper.yaml").read_text()) | {"word_vectors": str(folder / "glove.txt")}
    preset["model"]["width"] = 32
    preset["schedule"] |= {"epochs": 6, "batch_size": 4, "learning_rate": 1e-2}
    (folder / "small.yaml").write_text(yaml.safe_dump(preset))
    run = folder / "run"
    assert (
        main(["train", "tsea", str(folder), "--preset", str(folder / "small.yaml"), "--out", str(run), "--json"]) == 0
    )
    scores = json.loads(capsys.readouterr().out)["scores"]["test"]["overall"]
    assert scores["accuracy"] == 1 and scores["baseline"] == pytest.approx(1 / 3) and scores["other_frames"] < 0.7
    files = [str(folder / "test_full_question.json"), str(run / "test_predictions.json")]
    assert (
        main(["score", *files, "--suite", "envqa", "--json"]) == 0 and json.loads(capsys.readouterr().out)["mean"] == 1
    )
    with pytest.raises(InputError, match="cannot look at frames"):
        Models(tsea_checkpoint=str(run / "tsea.safetensors")).tsea()


def test_gaps_are_skipped_as_the_authors_loader_skips_them(folder, capsys):
    whole = OfficialFiles(folder, 30).items("val")
    unlisted, frameless, unsegmented, short, *others = (item.label for item in whole)
    for name, keys in {
        "env_qa_video_annotations_v1.json": [unlisted],
        "img_id2pos.json": [f"{short}_2", *(f"{frameless}_{f}" for f in range(FRAMES))],
        "env_qa_full_predicted_segment.json": [unsegmented],
    }.items():
        document = json.loads((folder / name).read_text())
        (folder / name).write_text(json.dumps({key: value for key, value in document.items() if key not in keys}))
    kept = OfficialFiles(folder, 30).items("val")
    assert [item.label for item in kept] == [short, *others] and kept[0].video().events.tolist() == [0, 1, 1]
    assert "Skipped 3 of 6 val questions" in capsys.readouterr().err


def test_a_name_in_either_spelling_gives_the_same_words():
    assert words_of("Where is the SideTable?") == words_of("where is the side table")


def test_each_ablation_takes_its_own_part_out(folder):
    files = OfficialFiles(folder, 30)
    video = files.items("val")[0].video()
    assert files.names == ["mug", "garbage can"] and video.events.tolist() == [0, 1, 1, 1]
    aside = video._replace(features=video.features + (video.labels == 1)[..., None] * torch.arange(300))

    def attend(shown, **ablation):
        torch.manual_seed(0)
        vocabulary = {"words": ["mug"], "names": files.names} | {role: ["", "x"] for role in ROLES}
        return Tsea(TseaConfig(width=8, **ablation), vocabulary, 3).eval()([shown], [["Where is the mug?"]]).attention

    assert attend(video).shape == (1, 3, 2) and torch.equal(attend(video), attend(aside))
    assert attend(video, segmentation=False).shape == (1, 3, FRAMES) and attend(video, multi_step=False).shape == (
        1,
        1,
        2,
    )
    assert not torch.equal(attend(video, focus=False), attend(aside, focus=False))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("env_qa_objects.h5", "", "not an HDF5 file"),
        ("img_id2pos.json", "{}", "no row for a frame of 'FloorPlan"),
        ("env_qa_video_annotations_v1.json", "{}", "no frame_ids for the video"),
        ("env_qa_video_annotations_v1.json", "[]", "should be a JSON object"),
        ("dict_object_name.json", "3", "should be a list of object names"),
        ("val_full_question.json", '[{"question_id"', "cut short"),
    ],
)
def test_a_faulty_file_is_named_before_training_begins(name, text, cause, folder):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        OfficialFiles(folder, 30).items("val")


@pytest.mark.parametrize(
    "saved",
    [
        GLOVE.replace("\n", "\r\n").encode("utf-8-sig"),
        GLOVE.encode("utf-16"),
        f"5 3\n\n{GLOVE}is it 1 2 3".replace("\nis", "\nis name@ 7 7 7\nis", 1).replace(" ", "\t", 3).encode(),
    ],
)
def test_glove_as_people_save_it_gives_the_same_vectors(saved, folder):
    (folder / "saved.txt").write_bytes(saved)
    clean, other = (word_vectors(str(folder / name), ["the", "is", "zorb"]) for name in ("glove.txt", "saved.txt"))
    assert torch.equal(clean, other) and clean.shape == (3, 3)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\3\4\0\0", "unpack the archive"),
        (b"a 1 2\nthe 1 x\n", "line 2"),
        (b"a 1 2\nthe 1\n", "line 2"),
        (b"", "no vector"),
    ],
)
def test_a_file_that_is_not_glove_is_refused(data, cause, tmp_path):
    (tmp_path / "glove.txt").write_bytes(data)
    with pytest.raises(InputError, match=f"glove.txt.*{cause}"):
        word_vectors(str(tmp_path / "glove.txt"), ["the"])
