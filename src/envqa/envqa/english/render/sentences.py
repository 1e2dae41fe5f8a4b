"""A result for people."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from envqa.english.lexicon.senses import Senses, state_group
from envqa.english.lexicon.words import gerund, past, singular
from envqa.english.parse.query import (
    ANY_EVENT,
    ANYTHING,
    ATTEMPTED,
    CANCELLED,
    DONE,
    FAILED,
    RUNNING,
    UNFINISHED,
    Ask,
    Event,
    Query,
    Scope,
    Total,
)
from envqa.english.parse.results import (
    Basis,
    Condition,
    Count,
    Distance,
    Duration,
    Logged,
    Names,
    Reasons,
    Result,
    Steps,
    Summary,
    Times,
    Unknown,
    Verdict,
    Whereabouts,
)
from envqa.english.render.phrasing import (
    activity,
    at_place,
    bare,
    capital,
    counted,
    deed,
    event_asked,
    joined,
    length_of_time,
    moment,
    receiver,
    the,
    thing_asked,
    times,
    told,
)
from envqa.english.render.reading import scope_words, set_aside
from envqa.english.render.summaries import summary_sentences, task_list
from envqa.english.render.telemetry import log_sentences, position, position_sentence, reading_told
from envqa.ithor.names import with_article
from envqa.ithor.room_state import COLOURS, LIQUIDS, MATERIALS
from envqa.records import Outcome, Pose, Sighting, Step
from envqa.records.types import TaskRun

_ABOUT_THE_WORLD = (
    Ask.PRESENT,
    Ask.WHICH_PRESENT,
    Ask.IS_AT,
    Ask.IS_HELD,
    Ask.IS_STATE,
    Ask.ROBOT_IS_AT,
    Ask.ROBOT_IS_IN_STATE,
    Ask.FIRST_TRY,
    Ask.REACHED,
)
_ENDINGS = {FAILED: "failed", CANCELLED: "was cancelled", UNFINISHED: "failed or was cancelled"}
_MOST_FACTS = 4
_LATEST = "That is the latest of several times."


class Narrator:
    def __init__(self, query: Query, senses: Senses, now: int) -> None:
        self._query, self._senses, self._now = query, senses, now
        self._scope = "".join(f" {words}" for words in scope_words(query.scope, senses))
        self._is = "was" if self._scope else "is"

    def sentence(self, result: Result) -> str:
        aside = joined([f'"{words}"' for words in dict.fromkeys((*set_aside(self._query), *result.aside))], 5)
        if self._query.ask is Ask.PRESENT and self._looks_were_checked(result):
            aside = ""
        note = (
            f"I did not check {aside}, which my records cannot show."
            if aside and not isinstance(result, Unknown)
            else ""
        )
        is_told = (isinstance(result, Logged | Whereabouts) and not result.lead) or self._query.ask is Ask.DISTANCE
        readings = (f"{reading_told(reading, self._now)}." for reading in result.readings if not is_told)
        main = (result.lead, self._facts(result.basis + result.attempts)) if result.lead else (self._main(result),)
        return " ".join(filter(None, (*main, *readings, note, result.caveat)))

    def _looks_were_checked(self, result: Result) -> bool:
        shown = {a.rpartition(":")[2] for b in result.basis if isinstance(b, Sighting) for a in b.attributes}
        if isinstance(result, Verdict) and not result.holds:  # a "no" has ruled out every colour and material
            shown = {*COLOURS, *MATERIALS}
        return set(" ".join(set_aside(self._query)).split()) <= shown

    def fact(self, basis: Basis) -> str:
        """ "I put the mug in the fridge at 14:02", without a full stop."""
        if isinstance(basis, Sighting):
            place = "in my hand" if "held" in basis.states else basis.place and at_place(basis.place)
            asked = {state for named in self._query.states for state in state_group(named)}
            states = joined([self._state(state) for state in basis.states if state in asked])
            return " ".join(filter(None, (f"I saw {the(basis.type)}", states, place, moment(basis.stamp, self._now))))
        what, when = f"I {told(basis, self._senses)}", moment(basis.start, self._now)
        if basis.outcome is Outcome.SUCCEEDED or not when:
            return f"{what} {when}".strip()
        return f"{what} (started {when})" if basis.outcome is Outcome.RUNNING else f"{capital(when)} {what}"

    def _facts(self, records: tuple[Basis, ...]) -> str:
        facts = ((fact, len(list(alike))) for fact, alike in groupby(map(self.fact, records[:_MOST_FACTS])))
        return " ".join(f"{fact} ({times(count)})." if count > 1 else f"{fact}." for fact, count in facts)

    def _latest(self, records: tuple[Basis, ...]) -> str:
        if len(records) < 2:
            return self._facts(records)
        fact = self.fact(records[-1])
        return f"Most recently, {fact if fact.startswith('I ') else fact[0].lower() + fact[1:]}."

    def _missing(self, event: Event) -> str:
        scope = self._scope if event in self._query.events else ""
        if event.outcomes == DONE:
            what = "arrived anywhere" if self._event(event) == "go" else past(self._event(event))
            return f"My record has no step in which I {what}{scope}."
        return f"By my record, {self._denial(event, scope)}."

    def _denial(self, event: Event, scope: str) -> str:
        """That there is no such step, without a full stop."""
        plain = self._event(replace(event, outcomes=DONE, position=None))
        if event.outcomes == RUNNING:
            return f"I {'was' if scope else 'am'} not {gerund(plain)}{scope}"
        if event.outcomes == DONE and plain.startswith("be "):
            return f"I was not {plain.removeprefix('be ')}{scope}"
        if event.outcomes not in _ENDINGS:
            return f"I did not {self._event(event)}{scope}"
        subject = {"do anything": "nothing", "do a task": "no task"}.get(plain, f"no attempt to {plain}")
        return f"{subject} {_ENDINGS[event.outcomes]}{scope}"

    def _event(self, event: Event | None = None) -> str:
        return event_asked(event or self._query.event, self._senses)

    def _main(self, result: Result) -> str:
        latest = f" {_LATEST}" if result.among > 1 else ""
        match result:
            case Unknown():
                missing = self._missing(result.missing) if result.missing else ""
                return " ".join(filter(None, (missing, self._facts(result.basis + result.attempts), result.reason)))
            case Verdict():
                return self._verdict(result)
            case Logged():
                word = ("Yes. " if result.count else "No. ") * (self._query.ask is Ask.WHETHER)
                return word + log_sentences(self._query, result, self._scope, self._now)
            case Reasons() if result.readings:
                return f"{self._facts(result.basis)} The step gives no reason, but my log may."
            case Distance() if self._query.ask is Ask.DISTANCE_LEFT:
                return f"{result.metres:.2f} m from {the(result.steps[0].args[-1])}."
            case Steps():
                return self._steps(result)
            case Names():
                return self._names(result)
            case Count():
                return self._count(result)
            case Times() if len(result.stamps) > 1:
                when = joined([moment(stamp, self._now) for stamp in result.stamps])
                return f"I {past(self._event())} {times(result.among)}: {when}."
            case Times() if result.steps and (
                self._query.ask is Ask.WHEN_ENDED or result.stamps[0] > result.steps[0].start
            ):
                doing = gerund(deed(result.steps[0], self._senses))
                return f"I finished {doing} {moment(result.stamps[0], self._now)}.{latest}"
            case Times() | Reasons():
                return self._facts(result.basis) + (latest if len(result.basis) == 1 else "")
            case Duration():
                return self._duration(result, latest)
            case Distance():
                return f"I travelled {result.metres:.2f} m{self._scope}."
            case Whereabouts():
                return self._whereabouts(result) + latest
            case Condition():
                states = joined([self._state(state) for state in result.states])
                return f"{self._it_is(result.thing)} {states}{self._scope}. {self._facts(result.basis[:1])}"
            case Summary():
                last_attempt = "" if result.done else f" {self._facts(result.basis[-1:])}"
                return summary_sentences(result, self._senses, self._now) + last_attempt
        raise TypeError(f"no sentence for {result}")

    def _it_is(self, name: str) -> str:
        return f"{capital(the(name))} {('were' if self._scope else 'are') if _is_plural(name) else self._is}"

    def _state(self, state: str) -> str:
        if state in LIQUIDS:
            return f"filled with {state}"
        return f"made of {state}" if self._query.ask is Ask.MATERIAL else bare(state)

    def _verdict(self, result: Verdict) -> str:
        query, word = self._query, "Yes" if result.holds else "No"
        if result.count is not None:
            exception = self._facts(result.basis) if query.event.times == (0, 0) else ""
            return f"{word}. {self._tally(replace(query.event, times=None), result.count)} {exception}".strip()
        if result.holds:
            return f"Yes. {self._facts(result.basis)}".strip()
        if query.ask in (Ask.PRESENT, Ask.WHICH_PRESENT):
            things = (
                with_article(f"{t.aside} {t.words}") if t.aside and self._looks_were_checked(result) else thing_asked(t)
                for t in query.things
            )
            return f"No, I did not see or handle {' or '.join(things)}{self._scope}."
        if query.ask in _ABOUT_THE_WORLD:
            return f"No. {self._facts(result.basis)}".strip()
        if result.missing is None:
            return f"No, I did neither{self._scope}."
        is_anchor = result.missing not in query.events
        strange = [thing.words for thing in result.missing.things if not (thing.known or result.missing.tasks)]
        note = f' Nothing in my record is called "{strange[0]}".' if strange else ""
        period = "".join(f" {words}" for words in scope_words(Scope(period=query.scope.period), self._senses))
        denial = f"No, {self._denial(result.missing, period if is_anchor else self._scope)}."
        return f"{denial}{note} {self._facts(result.attempts)}".strip()

    def _steps(self, result: Steps) -> str:
        steps, query = result.steps, self._query
        if not steps and query.ask is Ask.CURRENT and not self._scope:
            return f"Nothing is going on. {self._facts(result.attempts)}".strip()
        if not steps and query.event == ANY_EVENT and result.attempts:
            return f"I completed nothing{self._scope}. {self._facts(result.attempts[::-1])}"
        if not steps:
            return self._none(result)
        if query.ask in (Ask.WHICH_FIRST, Ask.WHICH_LATER, Ask.BEFORE_OR_AFTER):
            order = "after" if query.ask is Ask.WHICH_LATER else "before"
            return f"I {told(steps[0], self._senses)} {order} I {told(result.attempts[0], self._senses)}."
        if query.ask is Ask.WHICH_MORE:
            deeds = joined([gerund(deed(step, self._senses)) for step in steps])
            return f"{'Both equally often: ' * (len(steps) > 1)}{capital(deeds)}."
        if query.ask in (Ask.LONGEST, Ask.SHORTEST, Ask.WHICH_LONGER):
            seconds = ((steps[0].end or 0) - steps[0].start) / 1e9
            return f"{self.fact(steps[0])}, which took {length_of_time(seconds)}."
        if len(steps) == 1:
            return self._facts(steps + result.attempts)
        cut = (
            f" The short answer has the first {len(steps):,} of {result.among:,}." if result.among > len(steps) else ""
        )
        if all(step.outcome is not Outcome.SUCCEEDED for step in steps) and query.event.outcomes in _ENDINGS:
            total = f"{counted(max(result.among, len(steps)), 'attempt')} did not succeed{self._scope}."
            some = f" Here are the latest {_MOST_FACTS}." if len(steps) > _MOST_FACTS and not cut else cut
            return f"{total}{some} {self._facts(steps[-_MOST_FACTS:])}"
        if isinstance(steps[0], TaskRun):
            tasks = task_list(Counter(step.action for step in steps).items())
            unfinished = self._facts(tuple(step for step in steps if step.outcome in UNFINISHED))
            verb = "took on" if unfinished else "did"
            return f"I {verb} {counted(len(steps), 'task')}{self._scope}: {tasks}.{cut} {unfinished}".strip()
        if len(steps) <= _MOST_FACTS and any(step.outcome is not Outcome.SUCCEEDED for step in steps):
            return self._facts(steps + result.attempts)
        story = joined([told(step, self._senses) for step in steps[:25]] + ["…"] * max(len(steps) - 25, 0), 25)
        return f"I {story}.{cut} {self._facts(result.attempts)}".strip()

    def _none(self, result: Result) -> str:
        event = self._query.event
        if self._query.ask is Ask.WHAT and event.verb and not (event.thing or self._query.wants_target):
            event = replace(event, thing=ANYTHING)
        return f"{capital(self._denial(event, self._scope))}. {self._facts(result.attempts)}".strip()

    def _names(self, result: Names) -> str:
        query = self._query
        are_people = query.wants_target and query.event.verb and query.event.verb.family == "give"
        names = joined([(receiver if are_people else the)(name) for name in result.names]) or "nothing"
        match query.ask:
            case Ask.WHY:
                return f"{self.fact(result.basis[0])}, as part of the task {_quoted(list(result.names))}."
            case Ask.TASKS:
                return f"That was part of {_quoted(list(result.names)) or 'no task'}{self._scope}."
            case Ask.COMMONEST:
                return self._commonest(result)
            case Ask.WHICH_IN_STATE:
                return f"{capital(names)}, as far as I know. {self._facts(result.basis)}"
            case Ask.HELD:
                return f"I {'was' if self._scope else 'am'} holding {names}{self._scope}."
            case Ask.CONTENTS if query.place:
                place = at_place(min(query.place.names, default=query.place.words))
                are_many = len(result.names) > 1 or any(map(_is_plural, result.names))
                verb = ("were" if self._scope else "are") if are_many else self._is
                return f"As far as I know, {names} {verb} {place}{self._scope}."
            case Ask.SEEN | Ask.WHICH_PRESENT:
                return f"I saw or handled {names}{self._scope}."
            case Ask.WHERE_ROBOT:
                return f"I went to {names}{self._scope}."
        if query.event.negated:
            return f"{capital(names)}{self._scope}."
        if len(result.basis) == 1:
            return self._facts(result.basis)
        if not result.names:
            return self._none(result)
        return f"{capital(names)}. {self._latest(result.basis)}".strip()

    def _commonest(self, result: Names) -> str:
        if not result.names:
            return self._none(result)
        if self._query.event.is_task:
            names = _quoted(list(result.names))
        else:
            names = joined([activity(self._senses[n]) if n in self._senses else the(n) for n in result.names])
        if len(result.names) > 1:
            return f"The commonest{self._scope} were {names}: {times(result.among)} each."
        return f"The commonest{self._scope} was {names}: {times(result.among)}."

    def _count(self, result: Count) -> str:
        query, number = self._query, result.count
        if query.ask is Ask.DAYS_AGO:
            return f"{capital(counted(number, 'day'))} ago. {self._facts(result.basis)}"
        if query.ask is Ask.COUNT_TASKS:
            return f"{counted(number, 'task')}{self._scope}."
        if query.ask is Ask.COUNT_DAYS:
            return f"On {counted(number, 'day')}{self._scope}. {self._latest(result.basis)}".strip()
        if query.ask is not Ask.COUNT:
            return f"I count {number or 'none'}{self._scope}. {self._latest(result.basis if number else ())}".strip()
        if query.event.outcomes == ATTEMPTED and result.basis:
            return f"{counted(number, 'attempt')}{self._scope}. {self._facts(result.basis[-1:])}"
        others = f" {self.fact(result.attempts[0])}, and that is not counted." if result.attempts else ""
        return self._tally(query.event, number) + others

    def _tally(self, event: Event, number: int) -> str:
        if number == 0:
            return f"{capital(self._denial(event, self._scope))}."
        if event.outcomes == RUNNING:
            return f"{counted(number, 'step')} {'is' if number == 1 else 'are'} under way."
        plain = self._event(replace(event, outcomes=DONE))
        noun = {"do anything": "step", "do a task": "task"}.get(plain)
        if noun and event.outcomes == DONE:
            return f"I did {counted(number, noun)}{self._scope}."
        if event.outcomes in _ENDINGS:
            ending = _ENDINGS[event.outcomes] if number == 1 else _ENDINGS[event.outcomes].replace("was", "were")
            subject = counted(number, noun) if noun else f"{counted(number, 'attempt')} to {plain}"
            return f"{subject.replace('anything', 'something')} {ending}{self._scope}."
        return f"I {past(self._event(event)).replace('anything', 'something')} {times(number)}{self._scope}."

    def _duration(self, result: Duration, latest: str) -> str:
        query, length = self._query, length_of_time(result.seconds)
        if query.ask is Ask.TIME_AGO:
            return f"{length} ago. {self._facts(result.basis)}{latest}"
        if query.ask is Ask.TIME_IN_STATE:
            spells = f", in {result.among:,} spells" if result.among > 1 else ""
            return f"{length}{self._scope}{spells}. {self._facts(result.basis)}"
        if query.total in (Total.SUM, Total.MEAN) and query.total and not query.event.position and result.among > 1:
            over = counted(result.among, "task" if isinstance(result.basis[0], TaskRun) else "step")
            return f"{length} {query.total.value}{self._scope}, over {over}."
        return f"{length}. {self._facts(result.basis)}{latest}"

    def _whereabouts(self, result: Whereabouts) -> str:
        if self._query.ask is Ask.WHERE_SEEN:
            return self._facts(result.basis)
        if self._query.ask is Ask.DESTINATION:
            return f"The goal was {the(result.places[0])}. {self._facts(result.basis)}"
        if result.readings and isinstance(pose := result.readings[0], Pose):
            if self._query.ask is Ask.WHERE_DONE:
                return f"At {position(pose)}. {self._facts(result.basis)}"
            return position_sentence(self._query, pose, self._scope, self._now)
        places = ", which is ".join(map(at_place, result.places))
        if self._query.ask is Ask.WHERE_DONE and isinstance(result.basis[0], Step):
            fact, where = self.fact(result.basis[0]), places if result.thing else f"at {the(result.places[0])}"
            return f"{fact}." if bare(result.places[0]) in fact.lower() else f"{capital(where)}. {fact}."
        if not result.thing:
            where = f"at {the(result.places[0])}{self._scope}"
            return f"I {'was' if self._scope else 'am'} {where}. {self._facts(result.basis)}"
        return f"{self._it_is(result.thing)} {places}{self._scope}. {self._facts(result.basis[:1])}"


def _is_plural(name: str) -> bool:
    return singular(bare(name)) != bare(name)


def _quoted(names: list[str]) -> str:
    return joined([f'"{name}"' for name in names])
