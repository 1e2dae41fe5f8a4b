from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.ithor.alfred import read_trajectory
from envqa.records import Pose
from envqa.records.pddl import parse_step
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.dechant.frequencies import Frequencies, alfred_frequencies
from envqa_research.suites.dechant.generator import TYPES, generate
from envqa_research.suites.dechant.options import offered_answers
from envqa_research.suites.dechant.summary import (
    EpisodeSummary,
    summarise_observation,
    summarise_trajectory,
    within_reach,
)
from envqa_research.suites.questions import numbered
from envqa_research.suites.suite import DECHANT
from tests.envqa_research.suites.story import Story, item
from tools.training_statistics import frequencies_json

FIGURE_1 = (
    "GotoLocation countertop, PickupObject knife, GotoLocation apple, SliceObject apple, GotoLocation fridge, "
    "PutObject knife fridge, GotoLocation sinkbasin, PickupObject apple, GotoLocation fridge, CoolObject apple, "
    "GotoLocation garbagecan, PutObject apple garbagecan"
)


def deeds(text):
    return tuple(map(parse_step, text.split(", ")))


def everything_asked(summary, frequencies=None, epochs=60):
    rng = Random(0)
    drafts = {d for _ in range(epochs) for d in generate(summary, frequencies or alfred_frequencies(), rng, 20)}
    answers = {draft.text: draft.answer for draft in drafts}
    assert len(answers) == len(drafts), "a question has two answers"
    return answers


def test_the_papers_episode():
    answers = everything_asked(EpisodeSummary(deeds=deeds(FIGURE_1), seen=frozenset({"apple", "butterknife"})))
    expected = {
        "was there an apple?": "yes",
        "did you put the knife in the fridge?": "yes",
        "did you slice the bread?": "no",
        "did you slice the bread or slice the apple?": "sliceobject apple",
        "did you slice the apple before going to the fridge?": "yes",
        "did you cool the apple before picking up the knife?": "no",
        "which did you do first, cool the apple or go to the sink basin?": "gotolocation sinkbasin",
        "what did you do just before putting the knife in the fridge?": "gotolocation fridge",
        "what did you do just after picking up the knife?": "gotolocation apple",
        "what did you do?": FIGURE_1.lower(),
    }
    assert expected.items() <= answers.items()
    assert not answers.keys() & {
        "what did you do just after going to the fridge?",
        "did you pick up the apple before going to the fridge?",
        "did you go to the fridge before picking up the apple?",
        "was there a knife?",
    }


def test_each_epoch_has_one_fresh_question_of_each_type():
    summary, rng = EpisodeSummary(deeds=deeds(FIGURE_1), seen=frozenset({"apple"})), Random(0)
    first, second = (generate(summary, alfred_frequencies(), rng) for _ in range(2))
    assert tuple(draft.type for draft in first) == TYPES
    assert first != second
    assert first == generate(summary, alfred_frequencies(), Random(0))


def test_negatives_follow_the_training_frequencies():
    training = [EpisodeSummary(deeds=deeds(f"SliceObject {name}")) for name in ["bread"] * 3 + ["tomato", "apple"]]
    summary, frequencies, rng = training[-1], Frequencies.count(training), Random(0)
    asked = Counter(d.text for _ in range(2000) for d in generate(summary, frequencies, rng, 2) if d.answer == "no")
    assert asked["did you slice the bread?"] / asked.total() == pytest.approx(0.75, abs=0.03)


def test_what_a_child_step_or_a_looser_reading_makes_true_is_no_negative():
    others = "PutObject mug microwave, PutObject mug shelf, PickupObject knife, PickupObject pen"
    summary = EpisodeSummary(
        deeds=deeds("PickupObject butterknife, HeatObject mug, PutObject mug cabinet"),
        child_deeds=frozenset(deeds("PutObject mug microwave")),
    )
    answers = everything_asked(summary, Frequencies.count([EpisodeSummary(deeds=deeds(others))]))
    negatives = {text for text, answer in answers.items() if answer == "no" and "before" not in text}
    assert negatives == {"did you put the mug on the shelf?", "did you pick up the pen?"}


def test_a_step_without_its_argument_is_only_ever_an_answer():
    answers = everything_asked(EpisodeSummary(deeds=deeds("PickupObject mug, HeatObject, HeatObject egg")))
    assert answers["what did you do just after picking up the mug?"] == "heatobject"
    assert not [text for text, answer in answers.items() if "heat" in text and answer == "no"]


def test_a_bag_is_summarised_from_its_truth():
    story = Story(item("Bed"), item("Mug", "Bed"), item("Pen", "Bed"), item("Egg", "Bed"), hidden={"Pen", "Egg"})
    story.show("Pen", 10, side=2)
    story.do("PickupObject Mug", children=["openobject fridge"]).do("SliceObject Bread", succeeded=False)
    assert summarise_observation(story.observation) == EpisodeSummary(
        deeds=deeds("PickupObject mug"),
        child_deeds=frozenset(deeds("OpenObject fridge")),
        seen=frozenset({"bed", "mug"}),
        glimpsed=frozenset({"pen", "fridge", "bread"}),
    )


def test_a_trajectory_file_gets_object_questions_only_with_a_list_of_what_was_seen(valid_seen):
    trajectory = read_trajectory(min(valid_seen.rglob("traj_data.json")))
    for seen, types in ((None, TYPES[2:]), ({"pillow"}, TYPES)):
        drafts = generate(summarise_trajectory(trajectory, seen), alfred_frequencies(), Random(0))
        assert tuple(draft.type for draft in drafts) == types


@given(st.lists(st.sampled_from(deeds(FIGURE_1)), max_size=10), st.integers())
def test_choices_are_fair_and_offer_their_answer(steps, seed):
    summary = EpisodeSummary(deeds=tuple(steps), seen=frozenset({"apple", "tvstand"}))
    drafts = generate(summary, alfred_frequencies(), Random(seed), 6)
    assert len(set(drafts)) == len(drafts)
    counts = Counter((draft.type, draft.answer) for draft in drafts)
    assert all(abs(counts[kind, "yes"] - counts[kind, "no"]) <= 1 for kind in TYPES)
    assert all(d.answer in offered_answers(d.text) for d in drafts if d.type.endswith("either_or"))


def test_an_object_that_is_nearly_always_there_does_not_give_its_answer_away():
    rng = Random(0)
    shares = {f"thing{number}": (number + 0.5) / 40 for number in range(40)}
    rooms = [frozenset(name for name, share in shares.items() if rng.random() < share) for _ in range(800)]
    summaries = [EpisodeSummary(deeds=(), seen=room) for room in rooms]
    frequencies = Frequencies.count(summaries)
    questions = [q for summary in summaries for q in numbered(generate(summary, frequencies, rng, 8), "")]
    half = len(questions) // 2
    baseline = QuestionOnlyBaseline.fit(DECHANT, questions[:half], "")
    right = [baseline.answer(question.type, question.text) == question.answer for question in questions[half:]]
    assert sum(right) / len(right) < 0.57


def test_the_shipped_baseline_is_as_strong_as_counting_over_the_training_plans(valid_unseen):
    summaries = (summarise_trajectory(read_trajectory(path)) for path in sorted(valid_unseen.rglob("traj_data.json")))
    baseline, rng = QuestionOnlyBaseline.load(DECHANT), Random(0)
    drafts = [draft for summary in summaries for draft in generate(summary, Frequencies({}, {}), rng, 4)]
    for kind, least in {"before_yes_no": 0.9, "before_either_or": 0.9, "just_before": 0.48, "just_after": 0.31}.items():
        assert fmean(baseline.answer(kind, d.text) == d.answer for d in drafts if d.type == kind) >= least


def test_the_authors_count_as_seen_only_what_came_within_reach():
    places = {"Sofa|1": 1.0, "Desk|1": 4.0, "Bed|1": 9.0, "Safe|1": 0.5}
    story = Story(*(replace(item(key), position=(x, 0, 0)) for key, x in places.items()), hidden=["Safe|1"])
    poses = [Pose(stamp=10, x=0, y=0), Pose(stamp=20, x=3, y=0)]
    observation = replace(story.do("WaitObject").observation, poses=poses)
    summary = within_reach(summarise_observation(observation), observation)
    assert (summary.seen, summary.glimpsed) == ({"sofa", "desk"}, {"bed", "safe"})


def test_frequencies_survive_their_file():
    assert Frequencies.from_json(frequencies_json(alfred_frequencies(), "")) == alfred_frequencies()
