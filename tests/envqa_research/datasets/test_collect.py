import json
import signal
import subprocess
import sys

from envqa.io.bags import find_bags
from envqa.io.bags.bag_records import read_records, read_truth
from envqa.records import Frame, Sighting, Step
from envqa_sim.episode_ids import bag_name
from tests.envqa.nodes.support import until

COLLECT = ("collect", "--sim", "embedded", "--json")


def content(bag):
    """What is the same in every run of a script: all but ids and times."""
    records = list(read_records(bag))
    return (
        [(r.action, r.args, r.outcome) for r in records if isinstance(r, Step)],
        [(r.object_id, r.states, r.box) for r in records if isinstance(r, Sighting)],
        [r.jpeg for r in records if isinstance(r, Frame)],
        [state.objects for state in read_truth(bag)],
    )


def test_a_killed_collection_resumes_and_workers_give_the_same_bags(envqa, tmp_path):
    words = (*COLLECT, "generated:alfred:5", "--out")
    with subprocess.Popen([sys.executable, "-m", "envqa", *words, tmp_path / "a"]) as killed:
        until(lambda: list(tmp_path.glob("a/[!.]*")) and list(tmp_path.glob("a/.unfinished-*/*/*.mcap")))
        killed.send_signal(signal.SIGKILL)
    whole = [content(bag) for bag in find_bags([tmp_path / "a"])]

    resumed = json.loads(envqa(*words, "a")[1])
    parallel = json.loads(envqa(*words, "b", "--workers", 2)[1])
    assert (resumed["episodes"], resumed["resumed"], parallel["resumed"]) == (5, len(whole), 0)
    assert [resumed[key] for key in ("completed", "steps", "failed_steps")] == [5, parallel["steps"], 0]
    a, b = (sorted((tmp_path / name).iterdir()) for name in "ab")
    assert [bag.name for bag in a] == [bag.name for bag in b]
    assert list(map(content, a)) == list(map(content, b)) and all(map(all, whole))


def test_real_scripts_are_collected_and_a_bad_one_is_named(envqa, valid_seen, instructions, scenes, tmp_path):
    (tmp_path / "scripts" / "bad").mkdir(parents=True)
    (tmp_path / "scripts" / "bad" / "traj_data.json").write_text("{")
    (tmp_path / "scripts" / "good").symlink_to(min(valid_seen.glob("look_at*/*")))
    status, output, errors = envqa(*COLLECT, "scripts", instructions, "--scenes", scenes, "--limit", 2, "--out", "bags")
    counts = json.loads(output)
    assert (status, counts["episodes"], len(counts["skipped"])) == (0, 2, 1) and "bad/traj_data.json" in errors
    assert json.loads(envqa("import", "bags", "--memory", "m.db", "--json")[1])["steps"] == counts["steps"]


def test_a_label_cannot_lead_out_of_the_folder():
    names = [bag_name(label) for label in ("../../x", ".._.._x", "______x", "", "y" * 300, "y" * 301)]
    assert len(set(names)) == 6 and all("/" not in name and "." not in name and 0 < len(name) < 200 for name in names)
