"""Seeded, so that a failure comes again."""

import random

import pytest

import envqa
from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, SUCCEEDED, WARN, T, Traffic
from tests.envqa.io.runs.sources import DOCK, ask, forget, log

QUESTIONS = """
did anything fail?; how many steps failed?; why did you fail?; where did you fail?; what did you do?; summarize
did you dock?; how many times did you dock?; when did you last dock?; what did you do after you docked?
how far did you drive?; where are you?; were there any errors?; how many warnings were there?; did you get stuck?
did you reach the goal?; what are you holding?; where is the cup?; did you deliver the towels?; are you docked?
did you dock before you navigated?; what took the longest?; how many tasks did you do?; did the last task succeed?
"""
CLAIMS = """
did anything fail?; did you dock?; did you navigate?; were there any errors?; did you get stuck?
did you reach the goal?; did you dock today?; did you dock after you navigated?; did you dock more than once?
did you deliver the towels?
are you holding the cup?; is the cup in the lab?; did the last task fail?; did any task fail?; did you dock twice?
did you fail between 14:00 and 14:01?; were you docking at 14:01?; did you drive more than 20 metres?; are you docked?
"""
DEEDS = ("dock", "undock", "navigate lab", "navigate ward", "pick_up cup", "put cup lab", "deliver towels ward")


def split(text):
    return [each.strip() for line in text.splitlines() for each in line.split(";") if each.strip()]


def some_traffic(chance, origin, seconds):
    """Runs begin alike, at the same place and time, and then go their own ways."""
    traffic, prefix, heading = Traffic(origin), chance.choice(["", "", "/amr1", "/amr2"]), chance.uniform(-1, 1)
    for tick in range(seconds * 2 + 1):
        traffic.odom(tick / 2, tick / 4, heading * max(tick - 4, 0) / 4, f"{prefix}/odom")
    for goal, at in enumerate(range(1, seconds - 5, 8)):
        topic = prefix + chance.choice([DOCK, "/navigate_to_pose/_action/status"])
        traffic.status(at, goal, EXECUTING, topic).status(
            at + 4, goal, chance.choice([SUCCEEDED] * 3 + [ABORTED]), topic
        )
        if chance.random() < 0.3:
            traffic.log(at + 3, chance.choice([WARN, ERROR]), "controller_server", "Failed to make progress")
    return traffic.in_order()


def some_log(chance, path, origin, count):
    robot, has_tasks, rows = chance.choice(["", "", "amr1"]), chance.random() < 0.5, []
    for n in range(count):
        outcome, task = (
            chance.choice(["succeeded"] * 3 + ["failed"]),
            f"{n // 3 + 1},job {n // 3}" if has_tasks else ",",
        )
        at = origin + 15 * n
        rows.append(
            f"{at},{at + chance.randint(1, 14)},{chance.choice(DEEDS) if n else 'undock'},{outcome},{robot},{task}"
        )
    return log(path, "start,end,action,outcome,robot,episode,task", *rows)


def answers(memory, questions, **request):
    found = {text: ask(memory, text, **request) for text in questions}
    return {
        text: (str(answer.status), answer.answer, [(g.cause, g.start, g.end) for g in answer.gaps])
        for text, answer in found.items()
    }


@pytest.mark.parametrize("seed", range(12))
def test_runs_that_are_imported_together_each_give_the_answers_that_they_give_alone(seed, tmp_path, memory):
    chance, paths = random.Random(seed), []
    for number in range(chance.randint(2, 5)):
        origin, path = chance.choice([1, 1, T, T, T + 20, T + 86400]), tmp_path / f"run{number}"
        is_log = chance.random() < 0.5
        paths.append(
            some_log(chance, path.with_suffix(".csv"), origin, chance.randint(4, 9))
            if is_log
            else some_traffic(chance, origin, chance.randint(15, 30)).bag(path)
        )
    memory.import_files(*paths)
    again = memory.import_files(*chance.sample(paths, len(paths)))
    assert (again.steps, again.episodes) == (0, 0)
    for path in paths:
        with envqa.Memory() as alone:
            alone.import_files(path)
            expected = answers(alone, split(QUESTIONS), episode=path.stem)
        assert answers(memory, split(QUESTIONS), episode=path.stem) == expected
        assert "error" not in {status for status, *_ in expected.values()}


def assert_no_silent_denial(whole, cut):
    """Gives how many answers the cut changed."""
    before, changed = answers(whole, split(CLAIMS)), 0
    for text in (text for text, (_, short, _) in before.items() if short == "yes"):
        after = ask(cut, text)
        changed += after.answer != "yes"
        if after.answer == "no":
            assert {gap.start for gap in after.gaps} - {start for _, start, _ in before[text][2]}, (
                text,
                after.sentence,
            )
            assert "gap" in after.sentence or "forgotten" in after.sentence, (text, after.sentence)
    return changed


def test_cutting_a_stretch_out_of_a_bag_never_turns_a_yes_into_a_bare_no(tmp_path):
    changed = 0
    for seed in range(25):
        chance = random.Random(seed)
        traffic = some_traffic(chance, T, 80)
        since = (T + chance.uniform(3, 60)) * 10**9
        until = min(since + chance.uniform(2.5, 60) * 10**9, (T + 78) * 10**9)
        with envqa.Memory() as whole, envqa.Memory() as cut:
            whole.import_files(traffic.bag(tmp_path / f"whole{seed}"))
            traffic.messages = [message for message in traffic.messages if not since <= message[3] < until]
            cut.import_files(traffic.bag(tmp_path / f"cut{seed}"))
            changed += assert_no_silent_denial(whole, cut)
    assert changed > 25


def test_forgetting_a_stretch_of_a_log_never_turns_a_yes_into_a_bare_no(tmp_path):
    changed = 0
    for seed in range(25):
        chance, folder = random.Random(seed), tmp_path / str(seed)
        path, since = some_log(chance, folder / "log.csv", T, 12), chance.randint(0, 170)
        with envqa.Memory() as whole, envqa.Memory(folder / "m.db") as cut:
            whole.import_files(path)
            cut.import_files(path)
            times = (
                f"2026-03-02T14:{second // 60:02}:{second % 60:02}" for second in (since, since + chance.randint(5, 90))
            )
            forget(folder, "--since", next(times), "--until", next(times))
            changed += assert_no_silent_denial(whole, cut)
    assert changed > 15
