import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from envqa.records import Episode, InputError, Outcome, Step
from envqa.records.pddl import Deed, format_plan, format_step, parse_step


@pytest.mark.parametrize(
    "text", ["(PutObject mug fridge)", "PutObject mug fridge", " ( PutObject\tmug  fridge ) ; cost 1\r\n"]
)
def test_a_step_is_read_with_or_without_brackets(text):
    assert parse_step(text) == Deed("PutObject", ("mug", "fridge"))


@pytest.mark.parametrize("text", ["", "()", "(PutObject mug", "(a) (b)", "(and (a))", "; only a comment", "a" * 2001])
def test_anything_but_one_step_is_refused(text):
    with pytest.raises(InputError, match="step"):
        parse_step(text)


@given(st.text(), st.lists(st.text(), max_size=4))
def test_any_words_are_written_as_one_step_with_as_many_arguments(action, args):
    assert len(parse_step(format_step(Deed(action, tuple(args)))).args) == len(args)


NAMES = st.from_regex(r"[^\s();\ud800-\udfff]{1,12}", fullmatch=True)


@given(
    NAMES, st.lists(NAMES, max_size=4), st.sampled_from([" ", "\t", " \r\n "]), st.sampled_from(["{}", "({}) ; a (b)"])
)
def test_a_step_is_read_as_it_was_written(action, args, space, form):
    assert parse_step(form.format(space.join([action, *args]))) == Deed(action, tuple(args))


@given(st.text(st.sampled_from("();\n a\u2028\ud800") | st.characters()))
@example("(\ud800a b)")  # these two were found by fuzzing
@example("9" * 400 + ")")
def test_any_text_is_a_step_that_can_be_stored_or_is_refused_in_one_short_line(text):
    try:
        deed = parse_step(text)
    except InputError as error:
        message = str(error)
    else:
        message = "read"
        assert parse_step(" ".join((deed.action, *deed.args)).encode().decode()) == deed
    assert len(message.encode().splitlines()) == 1
    assert len(message) < 200


def test_a_plan_keeps_failed_attempts_and_recorded_text_in_comments():
    steps = [
        Step(id="1", action="PickupObject", args=("mug",), start=1, outcome=Outcome.FAILED, reason="slipped\n(wait)"),
        Step(id="2", action="PickupObject", args=("mug",), start=2),
    ]
    assert format_plan(Episode(id="e", start=1, task="fetch\nthe mug"), steps).splitlines() == [
        "; episode e",
        "; task: fetch the mug",
        "; (pickupobject mug) failed: slipped (wait)",
        "(pickupobject mug)",
    ]
