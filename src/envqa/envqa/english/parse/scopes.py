"""The clauses that narrow a question: "before you opened the fridge", "in the last task", "at the beginning"."""

from collections.abc import Iterator

from msgspec.structs import replace

from envqa.english.lexicon.words import QUESTION_WORDS, Words, trimmed, word_set
from envqa.english.parse.patterns import Pattern, SlotReader
from envqa.english.parse.tree import UNSCOPED, ScopePhrase

_STARTS = word_set(
    "before after since until between during while when just in on of for at from as initially originally"
)
_STARTS_A_QUESTION = QUESTION_WORDS | word_set("did was were is are have has had list summarize")
_WHOLE = "[of (the|this|your|that) (video|task|recording)]"

# Each rule gives the fields of a ScopePhrase that its slots do not.
RULES: tuple[tuple[Pattern, ScopePhrase], ...] = tuple(
    (Pattern(text), scope)
    for text, scope in (
        (f"(at|in) the (beginning|start) {_WHOLE}|initially|originally|at first", ScopePhrase(edge="beginning")),
        (f"(at|in) the end {_WHOLE}", ScopePhrase(edge="end")),
        ("at the (beginning|start) of <task:during>", ScopePhrase(edge="beginning")),
        ("at the end of <task:during>", ScopePhrase(edge="end")),
        ("(in|on|of|for|from|during|as part of) <task:during>", UNSCOPED),
        ("for <named_task:during>|(in|during) <bare_task:during>", UNSCOPED),
        ("after <anchor:after> [,] [and|but] before <anchor:before>", UNSCOPED),
        ("before <anchor:before> [,] [and|but] after <anchor:after>", UNSCOPED),
        ("[in] between <anchor:after> and <anchor:before>", UNSCOPED),
        ("just before <anchor:before>", ScopePhrase(adjacent=True)),
        ("just after <anchor:after>", ScopePhrase(adjacent=True)),
        ("(before|until) <anchor:before>", UNSCOPED),
        ("after (<incident:after> [was|had] (released|cleared|reset|ended|over)|<anchor:after>)", UNSCOPED),
        ("when <failed_goal:during>|before <failed_goal:before>|after <failed_goal:after>", UNSCOPED),
        ("just (before <failed_goal:before>|after <failed_goal:after>)", ScopePhrase(adjacent=True)),
        ("at the (time|moment) of <incident:during>", UNSCOPED),
        ("since <anchor:after>", ScopePhrase(open_ended=True)),
        ("(during|while|when) <anchor:during>", UNSCOPED),
    )
)


def splits(words: Words, scope: ScopePhrase, read: SlotReader, depth: int = 2) -> Iterator[tuple[Words, ScopePhrase]]:
    """Each way to read the words as a main question with narrowing clauses before or after it."""
    # "Between" may be about places, but the reading as a time must come first, or the time would be set aside.
    whole_first = "between" not in words
    if whole_first:
        yield words, scope
    for main, clause in _cuts(words) if depth else ():
        if (narrowed := _narrowed(scope, trimmed(clause), read)) is not None:
            yield from splits(trimmed(main), narrowed, read, depth - 1)
    if not whole_first:
        yield words, scope


def _cuts(words: Words) -> Iterator[tuple[Words, Words]]:
    for at in range(1, len(words)):
        if words[at] in _STARTS:
            yield words[:at], words[at:]
        if words[0] in _STARTS and words[at] in _STARTS_A_QUESTION:
            yield words[at:], words[:at]


def _narrowed(scope: ScopePhrase, words: Words, read: SlotReader) -> ScopePhrase | None:
    for pattern, fixed in RULES:
        slots = pattern.match(words, read)
        if slots is None:
            continue
        if any(getattr(scope, name) for name in slots) or (fixed.edge and scope.edge):
            return None
        return replace(
            scope,
            edge=fixed.edge or scope.edge,
            adjacent=fixed.adjacent or scope.adjacent,
            open_ended=fixed.open_ended or scope.open_ended,
            **slots,
        )
    return None
