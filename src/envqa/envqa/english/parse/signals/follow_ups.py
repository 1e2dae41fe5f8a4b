"""Short questions that go on from one about a signal: "when?", "and the right motor?"."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from envqa.english.lexicon.signal_lexicon import entry_of, unit_for
from envqa.english.lexicon.words import Words
from envqa.english.parse.signals.frames import Frame
from envqa.english.parse.signals.gauges import Gauge

_BARE = re.compile(
    r"(?:when|where|what time|(?:for )?how long(?: for)?|how often|how many times|which(?: 1| motor| joint)?)"
    r"(?: (?:was|did|is) (?:that|it|this)(?: happen| last| start| begin| end| stop)?)?(?: in total)?"
)


def completed(frame: Frame, old: Gauge | None, words: Words, *, is_short: bool) -> Iterator[tuple[Frame, bool]]:
    """With what the last question said, where this one leaves it out."""
    is_other_unit = frame.unit and not (old and old.fits and unit_for(old.fits[0], frame.unit))
    has_subject = frame.terms or frame.activity or is_other_unit
    if old is None or is_other_unit or (has_subject and not is_short):
        yield frame, False
        return
    last, blank = old.frame, Frame()
    is_measured = frame.has_bounds or frame.stat in ("min", "max", "mean") or frame.change or frame.leaning
    if not (has_subject or is_measured or is_short or not words or _BARE.fullmatch(" ".join(words))):
        return
    given = {name: value for name in Frame.__struct_fields__ if (value := getattr(frame, name)) != getattr(blank, name)}
    if is_measured:
        ask = last.ask if frame.has_bounds == last.has_bounds and is_short and frame.stat != "mean" else ""
        unit = last.unit if frame.has_bounds else None
        last = Frame(ask=ask, terms=last.terms, hints=last.hints, words=last.words, unit=unit)
    elif frame.ask in ("when", "where", "which") and last.leaning in ("min", "max") and not last.stat:
        last = replace(last, stat=last.leaning)
    merged = replace(last, **given)
    if frame.activity:
        merged = replace(merged, terms=frame.terms, above=None, below=None, reaches=None, polarity=None)
    elif frame.terms:
        heads = frozenset().union(*(entry_of(signal).heads for signal in old.fits))
        merged = replace(merged, activity="", is_superlative=False)
        if not last.has_bounds:
            yield replace(merged, terms=frame.terms | (last.terms - heads)), True
        yield replace(merged, terms=frame.terms | (last.terms & heads)), True
        if last.has_bounds and not frame.has_bounds:
            return
    yield merged, True
