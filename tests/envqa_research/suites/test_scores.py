import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envqa.records.answers import Answer, Status
from envqa_research.suites.baseline import QuestionOnlyBaseline
from envqa_research.suites.dechant.scores import bleu, exact_match, step_scores, word_precision
from envqa_research.suites.env_qa.official import official_roles, official_score
from envqa_research.suites.env_qa.roles import VOCABULARY, Roles, read_roles, spell
from envqa_research.suites.env_qa.strict import strict_score
from envqa_research.suites.questions import Draft, numbered
from envqa_research.suites.suite import DECHANT, ENV_QA, SUITES

ORDER = "Which thing happened later, opening fridge or filling mug with water?"


def test_dechants_scores_ignore_case_and_commas_but_not_order():
    answer = "gotolocation fridge, coolobject apple"
    assert exact_match(answer, "GotoLocation fridge CoolObject apple") == 1
    assert exact_match(answer, "coolobject apple, gotolocation fridge") == 0
    assert word_precision(answer, "gotolocation fridge, coolobject egg") == 0.75
    assert word_precision(answer, "") == 0


def test_bleu_is_the_geometric_mean_of_four_precisions():
    assert bleu(["a b, c d e"], ["A b c d e"]) == pytest.approx(1)
    assert bleu(["a b c d e"], ["a b c d x"]) == pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert bleu(["a b c d e"], [""]) == 0


@pytest.mark.parametrize(
    ("sentence", "roles"),
    [
        ("moving vase to side table", Roles("moving", "vase", "to", "side table")),
        ("On the CounterTop.", Roles(prep="on", subjects="counter top")),
        ("on the coffee table", Roles(prep="on", subjects="coffee table", state="coffee")),
        ("moving potato to pot", Roles("moving", "potato", "to")),
        ("turning on laptop", Roles("turning on", "laptop")),
        ("turning off laptop", Roles("turning off", "laptop", state="off")),
        ("on", Roles(prep="on")),
        ("move two apples", Roles()),
        ("throwing mug to hit vase", Roles("throwing", "mug", "to")),
    ],
)
def test_the_official_reading_keeps_its_quirks(sentence, roles):
    assert official_roles("What happened?", sentence) == roles


@pytest.mark.parametrize(
    ("question", "answer", "prediction", "official", "strict"),
    [
        ("", "in the drawer", "it is in the drawer", 1, 1),
        ("", "in the drawer", "in the box", 0.5, 0),
        ("", "moving vase to bed", "throwing vase", 0.25, 0),
        ("", "in the drawer", Roles(prep="in", subjects="drawer"), 1, 1),
        ("", "in the sink", "in the sink basin", 0.5, 1),
        ("", "on the coffee table", Roles(prep="on", subjects="coffee table"), 2 / 3, 1),
        ("", "on the coffee table", Roles(prep="on", subjects="coffee table", state="coffee"), 1, 1),
        ("", "moving potato to pot", "moving potato to", 1, 0),
        ("", "open", "not open", 1, 0),
        ("", "yes", "yes no", 1, 0),
        ("", "3", "", 0, 0),
        ("", "upstairs", "", 1, 0),
        ("", "upstairs", "blah", 1, 0),
        ("", "upstairs", "Upstairs.", 1, 1),
        (ORDER, "filling mug with water", "", 1, 0),
        (ORDER, "filling mug with water", "blah", 1, 0),
        (ORDER, "filling mug with water", Roles(order="latter"), 1, 1),
        (ORDER, "opening fridge", "the fridge", 1, 0),
        (ORDER, "opening fridge", "opening the fridge", 1, 1),
        (ORDER, "opening fridge", "nothing", 0, 0),
    ],
)
def test_official_and_strict_scores(question, answer, prediction, official, strict):
    assert official_score(question, answer, prediction) == pytest.approx(official)
    assert strict_score(question, answer, prediction) == strict


NAMES = st.sampled_from([name for name in VOCABULARY["subjects"] if "basin" not in name])


@given(st.sampled_from(VOCABULARY["action"]), NAMES, st.sampled_from(VOCABULARY["prep"]), NAMES)
def test_roles_survive_being_spelled(action, subject, prep, target):
    roles = Roles(action, subject, prep, target)
    assert read_roles(spell(roles)) == roles


@pytest.mark.parametrize(
    ("question", "answer", "roles", "score"),
    [
        ("Where is the mug?", "on the coffee table", Roles(prep="on", subjects="coffee table"), 1),
        (ORDER, "opening fridge", Roles(order="former"), 1),
        (ORDER, "filling mug with water", Roles(order="latter"), 1),
        (ORDER, "filling mug with water", Roles(), 0),
    ],
)
def test_an_answerers_right_roles_get_both_scores_in_full(question, answer, roles, score):
    (gold,) = numbered([Draft("state", question, answer)], "e")
    prediction = ENV_QA.predict(gold, Answer(status=Status.ANSWERED, sentence="", roles=roles))
    assert [grade(gold, prediction) for grade in ENV_QA.scores.values()] == [score, score]


def test_the_baseline_learns_what_the_wording_gives_away():
    training = [
        Draft("action_yes_no", "did you slice the apple?", "yes"),
        Draft("action_yes_no", "did you cool the egg?", "no"),
        Draft(
            "before_either_or", "which did you do first, heat the egg or pick up the egg?", answer="pickupobject egg"
        ),
    ]
    baseline = QuestionOnlyBaseline.fit(DECHANT, numbered(training, "e"), "")
    assert baseline.answer("action_yes_no", "did you cool the mug?") == "no"
    assert baseline.answer("action_yes_no", "did you slice the bread?") == "yes"
    unseen = "which did you do first, heat the cup or pick up the cup?"
    assert baseline.answer("before_either_or", unseen) == "pickupobject cup"


def test_the_baseline_counts_the_order_of_steps_over_the_training_plans():
    plans = [f"gotolocation desk, pickupobject {name}, putobject {name} shelf" for name in ("pen", "cd", "mug")]
    plans += ["pickupobject egg, coolobject egg, gotolocation desk"] * 2
    baseline = QuestionOnlyBaseline.fit(DECHANT, numbered([Draft("narration", "", plan) for plan in plans], "e"), "")
    assert baseline.answer("just_after", "what did you do just after picking up the key chain?") == (
        "putobject keychain shelf"
    )
    assert baseline.answer("just_after", "what did you do just after picking up the egg?") == "coolobject egg"
    assert baseline.answer("before_yes_no", "did you go to the desk before picking up the box?") == "yes"
    assert baseline.answer("before_yes_no", "did you go to the desk before picking up the egg?") == "no"


def test_the_baseline_leaves_out_the_names_that_it_cannot_know():
    training = [
        Draft("event", f"What happened, after {anchor} {name}?", answer)
        for name, place in [("box", "bed"), ("safe", "pot")] * 5
        for anchor, answer in (("opening", f"closing {name}"), ("pushing", f"moving {place} to {name}"))
    ]
    baseline = QuestionOnlyBaseline.fit(ENV_QA, numbered(training, "e"), "")
    assert baseline.hedged_answer("event", "What happened, after opening drawer?") == Roles("closing", "drawer")
    assert baseline.hedged_answer("event", "What happened, after pushing mug?") == Roles("moving", "", "to", "mug")


def test_a_suite_travels_by_name():
    assert all(copy.deepcopy(suite) is suite for suite in SUITES.values())


@pytest.mark.parametrize(
    ("said", "told", "right"),
    [
        ("gotolocation desk, pickupobject mug, gotolocation desk, putobject mug desk", 4, 4),
        ("GotoLocation desk PickupObject mug GotoLocation desk PutObject mug desk.", 4, 4),
        ("gotolocation desk, pickupobject cup, gotolocation desk, putobject mug shelf", 4, 2),
        ("putobject mug desk, gotolocation desk, pickupobject mug", 3, 2),
        ("pickupobject mug, pickupobject mug", 2, 1),
        ("", 0, 0),
    ],
)
def test_a_narrated_step_is_right_once_and_only_in_order(said, told, right):
    true = "gotolocation desk, pickupobject mug, gotolocation desk, putobject mug desk"
    scores = step_scores([true, "sliceobject apple"], [said, "sliceobject apple"])
    assert (scores["true"], scores["told"], scores["right"]) == (5, told + 1, right + 1)
    assert (scores["precision"], scores["recall"]) == ((right + 1) / (told + 1), (right + 1) / 5)
    assert scores["f1"] == pytest.approx(2 / (1 / scores["precision"] + 1 / scores["recall"]))
