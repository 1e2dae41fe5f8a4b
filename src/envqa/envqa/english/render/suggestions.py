"""Questions that would work, for someone whose question did not."""

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import gerund, split_words
from envqa.english.render.phrasing import deed, the
from envqa.query.senses import meaning_of
from envqa.query.sources import DONE
from envqa.records import Step
from envqa.records.timeline import StepFilter, Timeline

_FORMS = (
    "did you {deed}?",
    "when did you last {deed}?",
    "where is {thing}?",
    "how many times did you {deed}?",
    "how long did it take to {deed}?",
    "what did you do just before {doing}?",
    "what did you do just after {doing}?",
    "why did you fail to {deed}?",
    "what did you do with {thing}?",
)
_ALWAYS = ("what did you do?", "what went wrong?", "what did you do last?")


def suggestions(text: str, lexicon: Lexicon, timeline: Timeline) -> tuple[Step | None, list[str]]:
    """A step that the question seems to mention, and questions: first those that share most words with it."""
    words = split_words(text[:200])
    candidates = list(_ALWAYS)
    if step := _likely_step(words, lexicon, timeline):
        senses = lexicon.verbs.senses
        phrase = deed(step, senses)
        thing = meaning_of(senses[step.action], step.args).thing
        forms = (form for form in _FORMS if thing or "{thing}" not in form)
        candidates[1:1] = (form.format(deed=phrase, doing=gerund(phrase), thing=the(thing)) for form in forms)
    return step, sorted(candidates, key=lambda question: -_likeness(words, split_words(question)))


def _likeness(words: tuple[str, ...], other: tuple[str, ...]) -> float:
    return len(set(words) & set(other)) / len({*words, *other}) + (words[:1] == other[:1])


def _likely_step(words: tuple[str, ...], lexicon: Lexicon, timeline: Timeline) -> Step | None:
    names = frozenset(name for word in words for name in lexicon.nouns.thing((word,)).names)
    heads = {lexicon.verbs.forms.get(word) for word in words}
    actions = [action for action, sense in lexicon.verbs.senses.items() if sense.verb.split()[0] in heads]
    known = list(lexicon.verbs.senses)
    filters = (
        StepFilter(actions=actions, mentions=[names]),
        StepFilter(actions=known, mentions=[names]),
        StepFilter(actions=actions),
    )
    steps = (step for where in filters for step in timeline.steps(where, newest_first=True, limit=1))
    return next((step for step in steps if step.action in lexicon.verbs.senses), None)


def examples_for(lexicon: Lexicon, timeline: Timeline) -> list[str]:
    """Of what can be asked at all. Not each will have an answer."""
    steps = timeline.steps(StepFilter(top_level=True, outcomes=DONE), newest_first=True, limit=1)
    own = [f"when did you last {deed(step, lexicon.verbs.senses)}?" for step in steps]
    return [*_ALWAYS[:2], *own, "how long did each task take?", "how far did you drive?", "which signals do you have?"]
