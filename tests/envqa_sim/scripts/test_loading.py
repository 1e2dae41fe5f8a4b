import json
import shutil

import pytest

from envqa.records import InputError
from envqa_sim.scripts.loading import load_scripts

LISTS = {"FloorPlan10_physics_04": ["tidy sink", "push tomato"], "bedroom-3_01": ["find bed"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_instruction_file_is_read_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "lists.json"
    path.write_text(json.dumps(LISTS, indent=1), encoding=encoding, newline="\r\n")
    assert [(script.label, script.scene, script.kind, script.task) for script in load_scripts(str(path))] == [
        ("FloorPlan10_physics_04", "FloorPlan10", "random", "tidy sink; push tomato"),
        ("bedroom-3_01", "bedroom-3", "exploring", "find bed"),
    ]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (
            {"FloorPlan1_physics_01": ["find mug", "juggle"]},
            "FloorPlan1_physics_01, step 2: unknown instruction 'juggle'",
        ),
        ({"FloorPlan1_physics_01": "find mug"}, "should be a list of instructions"),
        ({"FloorPlan99_physics_01": []}, "there is no room 'FloorPlan99'"),
        ({**LISTS, "line\nbreak": []}, "is not a room and a number"),
        ([1, 2], "neither an ALFRED trajectory nor"),
    ],
)
def test_a_bad_file_is_refused_in_one_line_with_the_place_and_the_cause(tmp_path, document, message):
    path = tmp_path / "lists.json"
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=f"^{path}.*{message}.*$"):
        load_scripts(str(path))


def test_a_folder_yields_its_scripts_and_its_faults_and_passes_over_other_json(tmp_path, valid_unseen):
    for name in "abc":
        (tmp_path / name).mkdir()
    (tmp_path / "a" / "traj_data.json").write_text('{"task_id": ')
    shutil.copy(min(valid_unseen.glob("*/*/traj_data.json")), tmp_path / "b")
    (tmp_path / "c" / "lists.json").write_text(json.dumps(LISTS))
    (tmp_path / "c" / "settings.json").write_text('{"colour": "red"}')
    fault, trajectory, *lists = load_scripts(str(tmp_path))
    assert "cut short" in str(fault)
    assert trajectory.label.startswith("trial_")
    assert [script.label for script in lists] == list(LISTS)


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        load_scripts(str(tmp_path / "absent.json"))
    with pytest.raises(InputError, match="holds no ALFRED trajectory"):
        list(load_scripts(str(tmp_path)))
