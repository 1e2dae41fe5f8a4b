"""A query's parts, and the records that answer it, in English: in the asker's own words, where there are any."""

import re
from calendar import month_name
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from envqa.english.lexicon.noun_lexicon import bare
from envqa.english.lexicon.verbs import PREPOSITIONS_OF_VERBS
from envqa.english.lexicon.words import gerund
from envqa.english.reading import Reading
from envqa.english.render import incidents
from envqa.english.render.phrasing import (
    GO_WITHOUT_TO,
    PREPOSITIONS,
    SPOKEN,
    at_place,
    capital,
    joined,
    moment,
    position,
    quoted,
    said_of,
    the,
    times,
    told,
    verb_of,
)
from envqa.english.render.readings import condition, either, value_of
from envqa.ithor.names import with_article
from envqa.ithor.room_state import LIQUIDS
from envqa.query.queries import Aspect, PerRobot, State, parts_of
from envqa.query.results import Incident, Item, Sample, Spell, WholeRun, start_of
from envqa.query.scope import Anchor, Scope, Weekday
from envqa.query.senses import Effect, Relation, Senses, state_group
from envqa.query.sources import (
    ATTEMPTED,
    CANCELLED,
    DONE,
    FAILED,
    OPEN,
    UNFINISHED,
    IncidentKind,
    Incidents,
    LogLines,
    Runs,
    Sightings,
    Signals,
    SignalSpells,
    Source,
    Spells,
    Steps,
    Tasks,
    Visits,
)
from envqa.records import Note, Outcome, Pose, Sighting

_STRAY_ON = re.compile("^on (?=yesterday|today)")
_PROPER = re.compile(rf"\b({'|'.join((*Weekday, *month_name[1:]))})\b", re.IGNORECASE)
_POSITIONS = {1: "first", 2: "second", 3: "third"}
_LEVELS = {"info": "a remark", "warn": "a warning", "error": "an error", "fatal": "a fatal error"}
_LEADS = {FAILED: "fail to ", CANCELLED: "cancel a step to ", UNFINISHED: "fail or cease to "}
ENDINGS = {FAILED: "failed", CANCELLED: "was cancelled", UNFINISHED: "failed or was cancelled"}
MOST_FACTS = 4
_RUN_ENDINGS = {
    Outcome.SUCCEEDED: ", and its last step succeeded",
    Outcome.FAILED: ", and a step in it failed",
    Outcome.CANCELLED: ", and its last step was cancelled",
}


def outcomes_of(source: Source) -> frozenset[Outcome] | None:
    """None for attempts, however they ended. Records that have no outcome are as good as done."""
    if not isinstance(source, Steps | Tasks):
        return DONE
    return source.outcomes or (DONE if isinstance(source, Tasks) or source.ids else None)


def lines_of(source: LogLines) -> str:
    """In the singular."""
    levels = source.levels or {"info"}
    if "info" in levels:
        return "log line" if len(levels) == len(_LEVELS) or not source.levels else f"{'/'.join(sorted(levels))} line"
    return (
        "fatal " * (levels == {"fatal"}) + "error"
        if "warn" not in levels
        else "warning" + " or error" * (len(levels) > 1)
    )


def containing(source: LogLines) -> str:
    nodes = f" from {' or '.join(sorted(source.nodes)[:3])}" if source.nodes else ""
    nodes += f" with {quoted(sorted(source.words))}" if source.words else ""
    return nodes + (f" {'and' if source.words else 'with'} {_either(source.containing)}" if source.containing else "")


def _either(names: Iterable[str]) -> str:
    return quoted(sorted(names)).replace('" and "', '" or "')


class Wording:
    def __init__(self, reading: Reading, senses: Senses, now: int, scope: Scope) -> None:
        self.reading, self.senses, self.now, self.scope = reading, senses, now, scope
        self.doers: dict[int, str] = {}  # the robot of each run, where one answer tells of several
        self.then = "".join(f" {words}" for words in self.scope_words(scope))  # to end a clause: " yesterday"

    def within(self, scope: Scope) -> "Wording":
        words = self if scope == self.scope else Wording(self.reading, self.senses, self.now, scope)
        words.doers = self.doers
        return words

    def of_part(self, at: int) -> "Wording":
        """For one robot of several."""
        whole = self.reading.query
        assert isinstance(whole, PerRobot)
        reading = self.reading.parts[at] if self.reading.parts else Reading(whole.parts[at])
        return Wording(reading, self.senses, self.now, parts_of(reading.query)[0].scope)

    def noun(self, names: frozenset[str]) -> str:
        return self.reading.things.get(names) or " or ".join(map(bare, sorted(names)[:3])) + "…" * (len(names) > 3)

    def as_asked(self, source: Incidents) -> Incidents:
        called = self.reading.things.get(source.about or frozenset())
        return Incidents(source.kinds, frozenset({called})) if called else source

    def thing(self, names: frozenset[str]) -> str:
        noun = self.noun(names)
        if len(names) == 1 and not names <= self.reading.unrecorded:
            return the(min(names))
        return noun if noun == "it" else the(noun)

    def doing(self, source: Source) -> str:
        """In the base form, whatever the outcome: "put the mug in the fridge"."""
        match source:
            case Steps():
                return self._step(source)
            case Runs():
                return (
                    f"record the run {_either(source.names)}"
                    if source.names
                    else "record that run"
                    if source.ids
                    else "record a run"
                )
            case Tasks():
                names = _either(sorted(source.names or ())[:3])
                return f"do the task {names}" if names else "do that task" if source.ids else "do a task"
            case Sightings(attributes=frozenset() as looks):
                return f"see {with_article(sentences(*sorted(looks), self.noun(source.types or frozenset({'thing'}))))}"
            case Sightings():
                return f"see {self.thing(source.types) if source.types else 'anything'}"
            case LogLines():
                return f"log {with_article(lines_of(source))}{containing(source)}"
            case Visits():
                return f"visit {self.thing(source.places) if source.places else 'a named place'}"
            case Spells():
                return f"{f'have {self.thing(source.subject)}' if source.subject else 'be'} {bare(source.state)}"
            case Signals():
                return sentences("read", either(source.names), source.whenever and self.whenever(source.whenever))
            case SignalSpells():
                during = source.whenever and self.whenever(source.whenever)
                return sentences("have", either(source.names), condition(source), during)
            case Incidents():
                return incidents.having(self.as_asked(source))
        return "record a position"

    def whenever(self, source: Source) -> str:
        return self.reading.verbs.get((source, "whenever")) or f"while {gerund(self.attempting(source))}"

    def _step(self, source: Steps) -> str:
        names, senses = source.object or source.involving, [self.senses[a] for a in sorted(source.actions or ())]
        spelled = dict.fromkeys(verb_of(replace(sense, implied="") if names else sense) for sense in senses)
        verb = self.reading.verbs.get(source.actions) or " or ".join(list(spelled)[:3])
        verb = "go" if verb in GO_WITHOUT_TO or (source.trips and not verb) else SPOKEN.get(verb, verb)
        thing = self.thing(names) if names else "anywhere" * (verb == "go" and not source.roles)
        if not verb:
            verb = "do that" if source.ids else "do something with" if names or source.has_object else "do anything"
        elif names and not source.roles and verb in PREPOSITIONS_OF_VERBS:
            verb += f" {PREPOSITIONS_OF_VERBS[verb]}"
        moves_things = not source.trips and any(s.effect in (Effect.TAKE, Effect.PUT) and not s.implied for s in senses)
        roles = sorted(source.roles.items(), key=lambda pair: pair[0] is not Relation.FROM)
        links = (f"{self.reading.links.get(each) or PREPOSITIONS[role]} {self.thing(each)}" for role, each in roles)
        return sentences(verb, thing or "anything" * (source.has_object or moves_things), *links)

    def attempting(self, source: Source) -> str:
        """With its outcome: "fail to open the door"."""
        words, outcomes = self.doing(source), outcomes_of(source) or ATTEMPTED
        if Outcome.RUNNING in outcomes and outcomes <= OPEN:
            return f"be {gerund(words)}"
        lead = "" if DONE <= outcomes <= DONE | OPEN else _LEADS.get(outcomes, "try to ")
        if lead == "try to " and outcomes != ATTEMPTED:
            words += f" with the outcome {_either(outcomes)}"
        return "fail" if (outcomes, words) == (FAILED, "do anything") else lead + words

    def denial(self, source: Source, then: str | None = None) -> str:
        """That there is no such record, without a full stop."""
        words, outcomes, then = self.attempting(source), outcomes_of(source), self.then if then is None else then
        match source:
            case LogLines():
                return f"no {lines_of(source).replace(' or', 's or')}s{containing(source)} were logged{then}"
            case Incidents():
                return incidents.none_shown(self.as_asked(source)) + then
            case SignalSpells():
                return f"{either(source.names)} was never {condition(source)}{then}"
            case Sightings():
                return f"I did not see or handle {words.removeprefix('see ')}{then}"
        if isinstance(source, Runs) and outcomes not in ENDINGS:
            return f"no {'' if then else 'such '}run {'went well' if source.outcomes == DONE else 'was recorded'}{then}"
        if outcomes in ENDINGS:
            subject = {"do anything": "nothing", "do a task": "no task", "record a run": "no run"}.get(
                doing := self.doing(source)
            )
            return f"{subject or f'no attempt to {doing}'} {ENDINGS[outcomes]}{then}"
        be = "was" if then or outcomes == DONE else "am"
        return f"I {be} not {words[3:]}{then}" if words.startswith("be ") else f"I did not {words}{then}"

    def scope_words(self, scope: Scope, *, exact: bool = False) -> list[str]:
        just = "just " * (scope.reach == "next")
        anchors = ((f"{just}after", scope.after), (f"{just}before", scope.before), ("while", scope.during))
        words = [f"{self.reading.links.get(scope.place) or 'at'} {self.thing(scope.place)}"] if scope.place else []
        words += [f"{word} {self._anchor(anchor)}" for word, anchor in anchors if anchor]
        if scope.during == Anchor(Tasks()):
            words[-1] = "in the last task"
        elif scope.during and isinstance(scope.during.source, Runs):
            words[-1:] = [] if scope.episode else [f"in {self._anchor(scope.during)}"]
        if scope.weekdays:
            words.append("on " + joined([f"{day.title()}s" for day in Weekday if day in scope.weekdays]))
        times = {"from": scope.since, "until": scope.until, "at": scope.at}
        bounds = " ".join(f"{word} {time}" for word, time in times.items() if time)
        said = self.reading.periods.get((scope.since, scope.until, scope.at), bounds)
        said = _PROPER.sub(lambda name: name[0].title(), _STRAY_ON.sub("", said))
        said = f"in {said}" if said and said in month_name else said
        words.append(f"{said} ({bounds})".strip() if exact and said != bounds else said)
        if scope.episode and (exact or scope.episode in self.reading.periods):
            said = self.reading.periods.get(scope.episode, "")
            words.append(f"in episode {scope.episode}" if exact and scope.episode not in said else said)
        if scope.robots and exact:
            words.append(f"by {joined(sorted(scope.robots))}")
        return list(filter(None, words))

    def _anchor(self, anchor: Anchor) -> str:
        if isinstance(source := anchor.source, SignalSpells):
            which = {**_POSITIONS, -1: "last"}.get(anchor.position) or f"number {anchor.position}"
            peak, activity = self.reading.verbs.get((source, "peak")), self.reading.verbs.get(source)
            how = f"at its {peak}" if peak else f"{condition(source)} (the {which} time)"
            return f"I was {activity}" if activity else f"{either(source.names)} was {how}"
        if isinstance(anchor.source, Runs) and anchor.source.names:
            return f"the run {_either(anchor.source.names)}"
        if isinstance(anchor.source, Runs) and not anchor.source.outcomes:
            nth = "last" if anchor.position == -1 else _POSITIONS.get(anchor.position)
            return "that run" if anchor.source.ids else f"the {nth} run" if nth else f"run number {anchor.position}"
        nth = _POSITIONS.get(anchor.position) or f"number {anchor.position}"
        place = f" at {self.thing(anchor.place)}" if anchor.place else ""
        return gerund(self.attempting(anchor.source)) + place + f" ({nth})" * (anchor.position != -1)

    def fact(self, item: Item) -> str:
        """ "I put the mug in the fridge at 14:02", without a full stop."""
        fact, doer = self._fact(item), self.doers.get(item.run)
        return said_of(fact, doer) if doer else fact

    def _fact(self, item: Item) -> str:
        when = moment(start_of(item), self.now)
        match item:
            case WholeRun():
                ending = _RUN_ENDINGS.get(item.outcome, "")
                ending += f" ({item.reason})" * bool(ending and item.reason)
                ending = ", and I collided in it" if item.reason == IncidentKind.COLLISION else ending
                return f'The run "{item.id}" {f"began {when}" if when else "has no clock"}{ending}'
            case Sighting():
                query = self.reading.query
                named = (query.among or ()) if isinstance(query, State) and query.aspect is Aspect.CONDITION else ()
                asked = {state for each in named for state in state_group(each)}
                place = "in my hand" if "held" in item.states else item.place and at_place(item.place)
                states = joined([state_words(state) for state in item.states if state in asked])
                return " ".join(filter(None, (f"I saw {the(item.type)}", states, place, when)))
            case Note():
                when = incidents.to_the_second(item.stamp, self.now)
                return f'{capital(when)} {item.source or "I"} logged {_LEVELS[item.level]}: "{item.text}"'.strip()
            case Sample():
                when = incidents.to_the_second(item.stamp, self.now)
                return f"{item.signal.name} was {value_of(item.value, item.signal)} {when}"
            case Pose():
                return f"{capital(when)} I was at {position(item)}".strip()
            case Incident():
                return incidents.fact(item, self.senses, self.now)
            case Spell():
                return ". ".join(map(self.fact, item.shown_by))
        what = f"I {told(item, self.senses)}"
        if item.outcome is Outcome.SUCCEEDED or not when:
            return f"{what} {when}".strip()
        return f"{what} (started {when})" if item.outcome is Outcome.RUNNING else f"{capital(when)} {what}"

    def facts(self, items: Sequence[Item]) -> str:
        facts = ((fact, len(list(alike))) for fact, alike in groupby(map(self.fact, items[:MOST_FACTS])))
        return " ".join(f"{fact} ({times(count)})." if count > 1 else f"{fact}." for fact, count in facts)

    def latest(self, items: Sequence[Item]) -> str:
        if len(items) < 2:
            return self.facts(items)
        fact = self.fact(items[-1])
        return f"Most recently, {fact if fact.startswith('I ') else fact[0].lower() + fact[1:]}."


def state_words(state: str) -> str:
    return f"filled with {state}" if state in LIQUIDS else bare(state)


def sentences(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)
