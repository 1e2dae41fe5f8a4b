"""Each measure in English: what it is called, and the sentence that tells its result."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from itertools import islice
from typing import Any

from msgspec.structs import replace

from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.words import gerund, past
from envqa.english.render import incidents
from envqa.english.render.phrasing import (
    amount,
    at_place,
    capital,
    counted,
    deed,
    joined,
    length_of_time,
    moment,
    position,
    quoted,
    receiver,
    standing_at,
    the,
    times,
    told,
    verb_of,
)
from envqa.english.render.readings import how_long, value_of
from envqa.english.render.summaries import task_list
from envqa.english.render.wording import ENDINGS, MOST_FACTS, Wording, containing, lines_of, outcomes_of, sentences
from envqa.ithor.names import object_type
from envqa.query.base import Field
from envqa.query.measures import (
    Age,
    Count,
    Distance,
    DistanceToGoal,
    Duration,
    Every,
    Exists,
    Measure,
    Records,
    Share,
    Stat,
    Values,
)
from envqa.query.queries import Select
from envqa.query.results import Column, Result, end_of, start_of
from envqa.query.sources import (
    ATTEMPTED,
    DONE,
    RUNNING,
    UNFINISHED,
    IncidentKind,
    Incidents,
    LogLines,
    Runs,
    Sightings,
    Source,
    Spells,
    Steps,
    Tasks,
)
from envqa.records import Note, Outcome, Pose
from envqa.records.stamps import SECOND

LATEST = "That is the latest of several times."
_MOST_TOLD = 25
_NOUNS = {"do something": "step", "do a task": "task", "record a run": "run"}
_ASKS = {"object": "what", "target": "where to", "place": "where", "start": "when", "end": "when it ended"}
_STATS = {"sum": "in total", "mean": "on average", "min": "at the shortest", "max": "at the longest", "each": "each"}


def value_words(words: Wording, value: Any, column: Column) -> str:
    if value is None:
        return "unknown"
    if column.type == "time":
        return moment(value, words.now)
    if column.type == "truth":
        return "yes" if value else "no"
    if column.name == Field.HOUR:
        return f"{value:02}:00"
    if column.type == "reading":
        return value_of(value, None)
    if column.type != "text":
        return amount(value, column.type)
    if column.name in (Field.OBJECT, Field.TARGET, Field.PLACE):
        return the(value)
    if column.name in (Field.TASK, Field.RUN, Field.NAME, Field.REASON):
        return f'"{value}"'
    if column.name == Field.DAY:
        return f"{(day := date.fromisoformat(value)).day} {day:%B %Y}"
    return (
        gerund(verb_of(words.senses[value]))
        if column.name == Field.ACTION
        else str(value).title()
        if column.name == Field.WEEKDAY
        else str(value)
    )


def _records(words: Wording, query: Select, result: Result) -> str:
    items, steps, source = result.evidence, result.steps, query.source
    if not items and query.scope.at and not words.then:
        return sentences("Nothing is going on.", words.facts(result.related))
    if not items and result.related and words.attempting(source) == "do anything":
        return f"I completed nothing{words.then}. {words.facts(result.related[::-1])}"
    if not items:
        return _none(words, query, result)
    if query.pick and query.pick.end in ("longest", "shortest"):
        lasted = ". It lasted" if isinstance(source, Runs) else ", which took"
        took = (f"{words.fact(r)}{lasted} {how_long((end_of(r) - start_of(r)) / SECOND)}." for r in items)
        return sentences(*islice(took, _MOST_TOLD))
    if len(items) == 1:
        return words.facts(items + result.related)
    total = max(result.matched, len(items))
    cut = f"The short answer has {len(items):,} of {total:,}." * (total > len(items))
    if isinstance(source, LogLines):
        return sentences(_lines(words, source, result, total), cut)
    if isinstance(source, Incidents):
        kinds = f": {incidents.kinds_in(items)}" * (not cut and len(source.kinds or ()) != 1)
        some = f"Here are {incidents.MOST_TOLD} of them." * (len(items) > incidents.MOST_TOLD and not cut)
        each = words.facts(items[-MOST_FACTS:]) if words.doers else incidents.listed(items, words.senses, words.now)
        return sentences(f"{_tally(words, source, total)[:-1]}{kinds}.", cut, not words.doers and some, each)
    if isinstance(source, Runs):
        return sentences(f"{_tally(words, source, total)[:-1]}: {quoted(step.id for step in steps)}.", cut)
    if not steps:
        return sentences(_tally(words, source, total), cut, words.latest(items))
    if outcomes_of(source) in ENDINGS:
        some = cut or f"Here are the latest {MOST_FACTS}." * (total > MOST_FACTS)
        return sentences(
            f"{counted(total, 'attempt')} did not succeed{words.then}.", some, words.facts(steps[-MOST_FACTS:])
        )
    if isinstance(source, Tasks):
        unfinished = words.facts([step for step in steps if step.outcome in UNFINISHED])
        tasks = task_list(Counter(step.action for step in steps).items())
        return sentences(
            f"I {'took on' if unfinished else 'did'} {counted(total, 'task')}{words.then}: {tasks}.", cut, unfinished
        )
    if len(steps) <= MOST_FACTS and any(step.outcome is not Outcome.SUCCEEDED for step in steps):
        return words.facts(steps + result.related)
    story = [told(step, words.senses) for step in steps[:_MOST_TOLD]] + ["…"] * (len(steps) - _MOST_TOLD)
    return sentences(f"I {joined(story, _MOST_TOLD)}.", cut, words.facts(result.related))


def _lines(words: Wording, source: LogLines, result: Result, total: int) -> str:
    notes = [note for note in result.evidence if isinstance(note, Note)]
    if total < 2:
        return words.facts(notes) or _tally(words, source, 0)
    counts = Counter((note.text, note.source) for note in reversed(notes))
    lines = [
        f'"{text}"' + f" from {node}" * bool(node) + f" ({times(n)})" * (n > 1) for (text, node), n in counts.items()
    ]
    lead = f", the last {moment(notes[-1].stamp, words.now)}" + f". Among the latest {len(notes):,}" * (
        len(notes) < total
    )
    return f"{_tally(words, source, total).removesuffix('.')}{lead}: {joined(lines, MOST_FACTS)}."


def _none(words: Wording, query: Select, result: Result) -> str:
    return sentences(f"{capital(words.denial(query.source))}.", words.facts(result.related))


def _some(words: str) -> str:
    return words.replace("anything", "something").replace("anywhere", "somewhere")


def _tally(words: Wording, source: Source, number: int) -> str:
    outcomes, doing = outcomes_of(source), _some(words.doing(source))
    noun = _NOUNS.get(doing)
    if number == 0:
        return f"{capital(words.denial(source))}."
    if isinstance(source, LogLines):
        lines = counted(number, lines_of(source).replace(" or", "s and" if number > 1 else " or"))
        return f"{lines}{containing(source)} {'was' if number == 1 else 'were'} logged{words.then}."
    if isinstance(source, Incidents) and source.kinds != frozenset({IncidentKind.STUCK}):
        return f"{incidents.how_many(words.as_asked(source), number)}{words.then}."
    if isinstance(source, Runs) and outcomes == DONE:
        kept = "went well" if source.outcomes else "was recorded" if number == 1 else "were recorded"
        return f"{counted(number, 'run')} {kept}{words.then}."
    if outcomes == RUNNING:
        return f"{counted(number, noun or 'step')} {'is' if number == 1 else 'are'} under way."
    if outcomes == DONE:
        return (
            f"I did {counted(number, noun)}{words.then}." if noun else f"I {past(doing)} {times(number)}{words.then}."
        )
    subject = counted(number, noun) if noun and outcomes else counted(number, "attempt") + f" to {doing}" * (not noun)
    ending = ENDINGS.get(outcomes or ATTEMPTED, "")
    return f"{sentences(subject, ending if number == 1 else ending.replace('was', 'were'))}{words.then}."


def _exists(words: Wording, query: Select, result: Result) -> str:
    word, source = "Yes." if result.value else "No.", query.source
    if result.missing and result.missing != source:  # an anchor
        return f"No, {words.denial(result.missing, '')}."
    if isinstance(source, LogLines):
        return sentences(word, _lines(words, source, result, result.matched))
    if query.measure != Exists():
        exceptions = () if result.value or outcomes_of(source) == DONE else result.evidence
        return sentences(word, _tally(words, source, result.matched), words.facts(exceptions + result.related))
    if not result.value:
        return sentences(f"No, {words.denial(source)}.", words.facts(result.related))
    several = "There were other incidents before it." if source == Incidents() else LATEST
    return sentences(
        word, words.facts(result.evidence), isinstance(source, Incidents) and result.matched > 1 and several
    )


def _values(words: Wording, query: Select, result: Result) -> str:
    measure, items, source = query.measure, result.evidence, query.source
    assert isinstance(measure, Values)
    field = measure.field
    are_people = field is Field.TARGET and any(words.senses[step.action].family == "give" for step in result.steps[:1])
    listed = joined([receiver(v) if are_people else value_words(words, v, result.columns[-1]) for v in result.values])
    if measure.absent:
        return f"{capital(listed or 'nothing')}{words.then}."
    if not result.rows:
        return _none(words, query, result)
    if field in (Field.START, Field.END) and len(result.rows) > 1:
        return f"{_tally(words, source, result.matched).removesuffix('.')}: {listed}."
    if isinstance(source, Incidents) and field in (Field.OBJECT, Field.VALUE, Field.NAME, Field.END):
        ended = field is Field.END and f"It ended {incidents.to_the_second(result.value, words.now)}."
        return sentences(ended, incidents.listed(items, words.senses, words.now))
    if field is Field.ROBOT:
        return f"{listed}{words.then}."
    if field is Field.NODE:
        return sentences(f"That was {listed}.", words.latest(items))
    if field is Field.RUN:
        return sentences(f"In the run{'s' * (len(result.rows) > 1)} {listed}.", words.latest(items))
    if field is Field.END and isinstance(source, Runs):
        return f'The run "{result.steps[0].id}" ended {listed}.'
    if field is Field.END and result.steps:
        return f"I finished {gerund(deed(result.steps[0], words.senses))} {listed}."
    if field is Field.REASON and isinstance(items[-1], Note):
        return f"{words.facts(items[:-1])} The step gives no reason, but my log may. {words.facts(items[-1:])}"
    if field is Field.TASK and not isinstance(source, Tasks):
        lead = f"{words.fact(items[0])}, as part of the task" if query.pick else "That was part of"
        return f"{lead} {listed}{'' if query.pick else words.then}."
    if isinstance(source, Sightings) and field is Field.OBJECT:
        return f"I saw {listed}{words.then}."
    if field is Field.PLACE and len(result.rows) == 1 and not isinstance(source, Sightings):
        fact, pose = words.fact(items[0]), items[-1] if isinstance(items[-1], Pose) else None
        if pose or bare(result.value) not in fact.lower():
            place = (
                at_place(result.value)
                if object_type(result.value)
                else f"at {position(pose)}"
                if pose
                else standing_at(result.value)
            )
            return f"{capital(place)}. {fact}."
    is_plain = field in (Field.OBJECT, Field.TARGET, Field.PLACE, Field.START, Field.REASON) and len(items) == 1
    return words.facts(items) if is_plain else sentences(f"{capital(listed)}.", words.latest(items))


def _count(words: Wording, query: Select, result: Result) -> str:
    measure, source, number, items = query.measure, query.source, result.value, result.evidence
    assert isinstance(measure, Count)
    if measure.distinct:
        if measure.distinct.field is Field.ROBOT:
            return f"{counted(number, 'robot')}{words.then}."
        nouns = {Field.DAY: "day", Field.TASK: "task", Field.EPISODE: "task", Field.RUN: "run"}
        noun = nouns.get(measure.distinct.field)
        total = (
            f"{'On ' * (noun == 'day')}{counted(number, noun)}" if noun else f"{number:,} in all" if number else "None"
        )
        return sentences(f"{total}{words.then}.", number and not measure.distinct.absent and words.latest(items))
    if isinstance(source, LogLines):
        return sentences(_lines(words, source, result, number), source == LogLines() and "Debug lines are not kept.")
    if isinstance(source, Incidents) and 1 < number == len(items):
        return _records(words, replace(query, pick=None), result)
    others = words.facts(result.related)
    if result.related and outcomes_of(source) == DONE:
        others = f"{words.fact(result.related[0])}, and that is not counted."
    is_plain = isinstance(source, Steps | Tasks) and outcomes_of(source)
    return sentences(_tally(words, source, number), not is_plain and words.facts(items[-1:]), others)


def _share(words: Wording, query: Select, result: Result) -> str:
    measure, share = query.measure, amount(result.value, "percent")
    assert isinstance(measure, Share)
    part, doing = measure.matching, _some(words.doing(query.source))
    records = counted(result.matched, _NOUNS.get(doing, "attempt")) + f" to {doing}" * (doing not in _NOUNS)
    ending = ENDINGS.get(outcomes_of(part) or DONE, "succeeded") if _some(words.doing(part)) in _NOUNS else ""
    if measure.weight == "duration":
        which = f"those that {ending}" if ending else gerund(_some(words.attempting(part)))
        return f"{share} of the time that my {records} took{words.then} went on {which}."
    which = ending.replace("was", "were") or f"were to {_some(words.attempting(part))}"
    return f"{share}: {round(result.value * result.matched / 100):,} of {records}{words.then} {which}."


def _every(words: Wording, query: Select, result: Result) -> str:
    return sentences("Yes." if result.value else "No.", words.facts(result.evidence[-MOST_FACTS:]))


def _duration(words: Wording, query: Select, result: Result) -> str:
    measure = query.measure
    assert isinstance(measure, Duration)
    if measure.stat == "each":
        each = [f"{how_long(row[-1])} ({row[1]}, {moment(row[0], words.now)})" for row in result.rows]
        cut = f"The short answer has {len(each):,} of {result.matched:,}." * (result.matched > len(each))
        return sentences(f"{capital(joined(each))}.", cut)
    length = how_long(result.value)
    if result.matched > 1 and (query.pick is None or query.pick.count > 1):
        noun = {Tasks: "task", Runs: "run", Spells: "spell", Incidents: "incident"}.get(type(query.source), "step")
        return f"{length} {_STATS[measure.stat]}{words.then}, over {counted(result.matched, noun)}."
    return f"{length}{'' if query.pick else words.then}. {words.facts(result.evidence)}"


def _age(words: Wording, query: Select, result: Result) -> str:
    age = counted(result.value, "day") if result.columns[-1].type == "count" else length_of_time(result.value)
    return f"{capital(age)} ago. {words.facts(result.evidence)}"


def _distance(words: Wording, query: Select, result: Result) -> str:
    runs = f", in {len(result.runs):,} runs" * bool(result.runs)
    by = f", by {joined(list(result.sources))}" if result.sources else ""
    return f"I travelled {amount(result.value, 'metres')}{words.then}{runs}{by}."


def _distance_to_goal(words: Wording, query: Select, result: Result) -> str:
    return f"{amount(result.value, 'metres')} from {the(result.steps[0].args[-1])}. {words.facts(result.evidence[1:])}"


def _bounds(measure: Exists) -> str:
    least, most = measure.at_least, measure.at_most
    limits = f" at least {times(least)}" if most is None else f" {least} to" * (least < most) + f" {times(most)}"
    return "whether" + limits * (measure != Exists())


def _listed(measure: Values) -> str:
    apart = f" apart from {joined(sorted(map(the, measure.besides)))}" if measure.besides else ""
    return _ASKS.get(measure.field, f"which {measure.field}s") + " not" * measure.absent + apart


# What a reading calls the measure, and its sentence.
MEASURES: dict[type[Measure], tuple[Callable[[Any], str], Callable[[Wording, Select, Result], str]]] = {
    Stat: (lambda m: f"the {m.of}", _records),
    Records: (lambda _: "which", _records),
    Exists: (_bounds, _exists),
    Values: (_listed, _values),
    Count: (
        lambda m: f"how many {m.distinct.field}s{' not' * m.distinct.absent}" if m.distinct else "how many times",
        _count,
    ),
    Share: (lambda m: f"what share, by {m.weight}", _share),
    Every: (lambda _: "whether all match", _every),
    Duration: (lambda m: f"how long {_STATS[m.stat]}", _duration),
    Age: (lambda m: f"how many {m.unit} ago", _age),
    Distance: (lambda _: "how far", _distance),
    DistanceToGoal: (lambda _: "how far from the goal", _distance_to_goal),
}
