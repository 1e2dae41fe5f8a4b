"""Questions that would work, for someone whose question did not."""

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.lexicon.words import gerund, split_words
from envqa.english.render.phrasing import deed, the
from envqa.query.senses import Senses, meaning_of
from envqa.query.sources import DONE
from envqa.records import Step
from envqa.records.timeline import StepFilter, Timeline

_FORMS = (
    "did you {deed}?",
    "when did you last {deed}?",
    "where {be} {thing}?",
    "how many times did you {deed}?",
    "how long did it take to {deed}?",
    "what did you do just before {doing}?",
    "what did you do just after {doing}?",
    "why did you fail to {deed}?",
    "what did you do with {thing}?",
)
_ALWAYS = ("what did you do?", "what went wrong?", "what did you do last?")


def suggestions(text: str, step: Step | None, senses: Senses) -> list[str]:
    """About the step, if there is one. First come those that share most words with the question."""
    words, candidates = split_words(text[:200]), list(_ALWAYS)
    if step:
        phrase, thing = deed(step, senses), meaning_of(senses[step.action], step.args).thing
        parts = {
            "deed": phrase,
            "doing": gerund(phrase),
            "thing": the(thing),
            "be": "are" if is_plural(thing) else "is",
        }
        candidates[1:1] = (form.format(**parts) for form in _FORMS if thing or "{thing}" not in form)
    return sorted(candidates, key=lambda question: -_likeness(words, split_words(question)))


def _likeness(words: tuple[str, ...], other: tuple[str, ...]) -> float:
    return len(set(words) & set(other)) / len({*words, *other}) + (words[:1] == other[:1])


def nearest_step(text: str, lexicon: Lexicon, timeline: Timeline) -> Step | None:
    """The latest that the question seems to mention."""
    words = split_words(text[:200])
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
