"""What holds for any question, however it is mangled."""

from hypothesis import given, settings
from hypothesis import strategies as st

from envqa.english.lexicon.words import split_words
from envqa.records.answers import Status
from envqa.records.points import point_name

QUESTIONS = st.sampled_from(
    [
        "did you deliver the towels to ward 3",
        "what did you do yesterday between 9 and 11",
        "how many times did you fail before you docked",
        "where were you at 14:02 on 2026-03-02",
        "why did you not reach the goal",
        "how long did the last task take",
        "were there any warnings in the last 10 minutes",
    ]
)
ODD = ["²", "٣", "9" * 400, "(1, -2)", "99:99", "0001-01-01", "9999-12-31", "31/2", "0th", "\0", "\ud800", "{}", "not"]


@settings(max_examples=150)
@given(QUESTIONS, st.lists(st.tuples(st.integers(0, 12), st.sampled_from(ODD) | st.text(max_size=6)), max_size=3))
def test_any_question_gets_a_sentence_and_an_answer_only_if_it_was_answered(hospital, question, insertions):
    words = question.split()
    for at, word in insertions:
        words.insert(at, word)
    answer = hospital.ask(" ".join(words))
    assert answer.sentence
    assert answer.status is not Status.ERROR
    assert bool(answer.answer) == (answer.status is Status.ANSWERED)


@given(
    QUESTIONS,
    st.sampled_from([str.upper, str.title, str]),
    st.sampled_from([" ", "  ", "\t", "\u00a0"]),
    st.sampled_from(["{}?", " {} ??\r\n", "please, {}.", "hey robot, {}"]),
)
def test_case_spacing_and_politeness_change_nothing(hospital, question, case, space, form):
    typed = form.format(case(question).replace(" ", space))
    assert hospital.ask(typed) == hospital.ask(question)


@given(st.integers(-(10**6), 10**6), st.integers(-(10**6), 10**6))
def test_coordinates_are_one_word_with_their_signs(x, y):
    assert split_words(f"to ({x / 100}, {y / 100})?") == ("to", point_name(x / 100, y / 100), ",")
