"""A result for people."""

from dataclasses import replace

from envqa.language.phrasing import (
    at_place,
    bare,
    counted,
    deed,
    event_asked,
    joined,
    length_of_time,
    moment,
    the,
    thing_asked,
    times,
    told,
)
from envqa.language.query import ATTEMPTED, DONE, FAILED, Ask, Event, Query, Total
from envqa.language.reading import scope_words, set_aside
from envqa.language.results import (
    Basis,
    Condition,
    Count,
    Distance,
    Duration,
    Names,
    Reasons,
    Result,
    Steps,
    Summary,
    TaskRun,
    Times,
    Unknown,
    Verdict,
    Whereabouts,
)
from envqa.language.senses import Senses
from envqa.language.words import gerund, past, singular
from envqa.records import Outcome, Sighting, Step

_ABOUT_THE_WORLD = (
    Ask.PRESENT,
    Ask.WHICH_PRESENT,
    Ask.IS_AT,
    Ask.IS_HELD,
    Ask.IS_STATE,
    Ask.ROBOT_IS_AT,
    Ask.FIRST_TRY,
)
_LATEST = "That is the latest of several times."


class Narrator:
    def __init__(self, query: Query, senses: Senses, now: int) -> None:
        self._query, self._senses, self._now = query, senses, now
        self._scope = "".join(f" {words}" for words in scope_words(query.scope, senses))
        self._is = "was" if self._scope else "is"

    def sentence(self, result: Result) -> str:
        aside = joined([f'"{words}"' for words in dict.fromkeys((*set_aside(self._query), *result.aside))], 5)
        if self._query.ask is Ask.PRESENT and any(isinstance(b, Sighting) and b.attributes for b in result.basis):
            aside = "" if self._looks_were_checked(result) else aside
        note = (
            f"I did not check {aside}, which my records cannot show."
            if aside and not isinstance(result, Unknown)
            else ""
        )
        return " ".join(filter(None, (self._main(result), note)))

    def _looks_were_checked(self, result: Result) -> bool:
        shown = {a.rpartition(":")[2] for b in result.basis if isinstance(b, Sighting) for a in b.attributes}
        return set(" ".join(set_aside(self._query)).split()) <= shown

    def fact(self, basis: Basis) -> str:
        """ "I put the mug in the fridge at 14:02", without a full stop."""
        if isinstance(basis, Sighting):
            place = "in my hand" if "held" in basis.states else basis.place and at_place(basis.place)
            return " ".join(filter(None, (f"I saw {the(basis.type)}", place, moment(basis.stamp, self._now))))
        what, when = f"I {told(basis, self._senses)}", moment(basis.start, self._now)
        if basis.outcome is Outcome.SUCCEEDED or not when:
            return f"{what} {when}".strip()
        return f"{what} (started {when})" if basis.outcome is Outcome.RUNNING else f"{_capital(when)} {what}"

    def _facts(self, records: tuple[Basis, ...]) -> str:
        return " ".join(f"{self.fact(record)}." for record in records[:4])

    def _event(self, event: Event | None = None) -> str:
        return event_asked(event or self._query.event, self._senses)

    def _main(self, result: Result) -> str:
        latest = f" {_LATEST}" if result.among > 1 else ""
        match result:
            case Unknown():
                missing = (
                    f"My record has no step in which I {past(self._event(result.missing))}." if result.missing else ""
                )
                return " ".join(filter(None, (missing, self._facts(result.basis + result.attempts), result.reason)))
            case Verdict():
                return self._verdict(result)
            case Steps():
                return self._steps(result)
            case Names():
                return self._names(result)
            case Count():
                return self._count(result)
            case Times() if len(result.stamps) > 1:
                when = joined([moment(stamp, self._now) for stamp in result.stamps])
                return f"I {past(self._event())} {times(result.among)}: {when}."
            case Times() if self._query.ask is Ask.WHEN_ENDED:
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
                return self._summary(result)
        raise TypeError(f"no sentence for {result}")

    def _it_is(self, name: str) -> str:
        is_plural = singular(bare(name)) != bare(name)
        return f"{_capital(the(name))} {('were' if self._scope else 'are') if is_plural else self._is}"

    def _state(self, state: str) -> str:
        is_liquid = state in ("water", "coffee", "wine")
        return (
            f"filled with {state}"
            if is_liquid
            else f"made of {state}"
            if self._query.ask is Ask.MATERIAL
            else bare(state)
        )

    def _verdict(self, result: Verdict) -> str:
        query, word = self._query, "Yes" if result.holds else "No"
        if result.count is not None:
            return f"{word}. {self._tally(replace(query.event, times=None), result.count)}"
        if result.holds:
            return f"Yes. {self._facts(result.basis)}".strip()
        if query.ask in (Ask.PRESENT, Ask.WHICH_PRESENT):
            return f"No, I did not see or handle {' or '.join(map(thing_asked, query.things))}{self._scope}."
        if query.ask in _ABOUT_THE_WORLD:
            return f"No. {self._facts(result.basis)}".strip()
        if result.missing is None:
            return f"No, I did neither{self._scope}."
        if result.missing == Event(outcomes=FAILED):
            return f"No, nothing failed{self._scope}."
        is_anchor = result.missing not in query.events
        strange = [thing.words for thing in result.missing.things if not thing.known]
        note = f' Nothing in my record is called "{strange[0]}".' if strange else ""
        denial = f"No, I did not {self._event(result.missing)}{'' if is_anchor else self._scope}."
        return f"{denial}{note} {self._facts(result.attempts)}".strip()

    def _steps(self, result: Steps) -> str:
        steps, query = result.steps, self._query
        if not steps and query.ask is Ask.CURRENT and not self._scope:
            return f"Nothing is going on. {self._facts(result.attempts)}".strip()
        if not steps:
            what = "Nothing failed" if query.event == Event(outcomes=FAILED) else f"I did not {self._event()}"
            return f"{what}{self._scope}. {self._facts(result.attempts)}".strip()
        if query.ask in (Ask.WHICH_FIRST, Ask.WHICH_LATER, Ask.BEFORE_OR_AFTER):
            order = "after" if query.ask is Ask.WHICH_LATER else "before"
            return f"I {told(steps[0], self._senses)} {order} I {told(result.attempts[0], self._senses)}."
        if query.ask is Ask.WHICH_MORE:
            deeds = joined([gerund(deed(step, self._senses)) for step in steps])
            return f"{'Both equally often: ' * (len(steps) > 1)}{_capital(deeds)}."
        if query.ask in (Ask.LONGEST, Ask.SHORTEST, Ask.WHICH_LONGER):
            seconds = ((steps[0].end or 0) - steps[0].start) / 1e9
            return f"{self.fact(steps[0])}, which took {length_of_time(seconds)}."
        if len(steps) == 1:
            return self._facts(steps + result.attempts)
        cut = (
            f" The short answer has the first {len(steps):,} of {result.among:,}." if result.among > len(steps) else ""
        )
        if isinstance(steps[0], TaskRun):
            return f"I did {counted(len(steps), 'task')}{self._scope}: {_quoted([step.action for step in steps])}.{cut}"
        story = joined([told(step, self._senses) for step in steps[:25]] + ["…"] * max(len(steps) - 25, 0), 25)
        return f"I {story}.{cut} {self._facts(result.attempts)}".strip()

    def _names(self, result: Names) -> str:
        query = self._query
        names = joined([the(name) for name in result.names]) or "nothing"
        match query.ask:
            case Ask.WHY:
                return f"{self.fact(result.basis[0])}, as part of the task {_quoted(list(result.names))}."
            case Ask.TASKS:
                return f"That was part of {_quoted(list(result.names)) or 'no task'}{self._scope}."
            case Ask.COMMONEST:
                names = joined([bare(name) for name in result.names]) or "nothing"
                return f"The commonest{self._scope} was {names}: {times(result.among)}."
            case Ask.WHICH_IN_STATE:
                return f"{_capital(names)}, as far as I know. {self._facts(result.basis)}"
            case Ask.HELD:
                return f"I {'was' if self._scope else 'am'} holding {names}{self._scope}."
            case Ask.CONTENTS if query.place:
                place = at_place(min(query.place.names, default=query.place.words))
                return f"As far as I know, there {self._is} {names} {place}{self._scope}."
            case Ask.SEEN | Ask.WHICH_PRESENT:
                return f"I saw or handled {names}{self._scope}."
        if len(result.basis) == 1 and not query.event.negated:
            return self._facts(result.basis)
        if not result.names and not query.event.negated:
            return f"I did not {self._event()}{self._scope}. {self._facts(result.attempts)}".strip()
        return f"{_capital(names)}. {self._facts(result.basis[-1:])}".strip()

    def _count(self, result: Count) -> str:
        query, number = self._query, result.count
        if query.ask is Ask.DAYS_AGO:
            return f"{_capital(counted(number, 'day'))} ago. {self._facts(result.basis)}"
        if query.ask is Ask.COUNT_TASKS:
            return f"{counted(number, 'task')}{self._scope}."
        if query.ask is not Ask.COUNT:
            return f"{number:,}{self._scope}. {self._facts(result.basis[-1:] if number else ())}".strip()
        if query.event.outcomes == ATTEMPTED and result.basis:
            return f"{counted(number, 'attempt')}{self._scope}. {self._facts(result.basis[-1:])}"
        others = f" Not counted: {self.fact(result.attempts[0])}." if result.attempts else ""
        return self._tally(query.event, number) + others

    def _tally(self, event: Event, number: int) -> str:
        if event == Event(outcomes=event.outcomes) and event.outcomes in (DONE, FAILED):
            steps = counted(number, "step") if number else "no step"
            return _capital(f"I did {steps}" if event.outcomes == DONE else f"{steps} failed") + f"{self._scope}."
        if number == 0:
            return f"I did not {self._event(event)}{self._scope}."
        return f"I {past(self._event(event))} {times(number)}{self._scope}."

    def _duration(self, result: Duration, latest: str) -> str:
        query, length = self._query, length_of_time(result.seconds)
        if query.ask is Ask.TIME_AGO:
            return f"{length} ago. {self._facts(result.basis)}{latest}"
        if query.total in (Total.SUM, Total.MEAN) and query.total and not query.event.position:
            over = counted(result.among, "task" if isinstance(result.basis[0], TaskRun) else "step")
            return f"{length} {query.total.value}{self._scope}, over {over}."
        return f"{length}. {self._facts(result.basis)}{latest}"

    def _whereabouts(self, result: Whereabouts) -> str:
        if self._query.ask is Ask.WHERE_SEEN:
            return self._facts(result.basis)
        places = ", which is ".join(map(at_place, result.places))
        if self._query.ask is Ask.WHERE_DONE and isinstance(result.basis[0], Step):
            fact, where = self.fact(result.basis[0]), places if result.thing else f"at {the(result.places[0])}"
            return f"{fact}." if bare(result.places[0]) in fact else f"{_capital(where)}. {fact}."
        if not result.thing:
            where = f"at {the(result.places[0])}{self._scope}"
            return f"I {'was' if self._scope else 'am'} {where}. {self._facts(result.basis)}"
        return f"{self._it_is(result.thing)} {places}{self._scope}. {self._facts(result.basis[:1])}"

    def _summary(self, result: Summary) -> str:
        first, last = (moment(stamp, self._now) for stamp in (result.first, result.last))
        when = f", starting {first} and ending {last}" if first and last else ""
        within = f" in {counted(result.task_count, 'task')}" if result.task_count > 1 else ""
        tasks = joined([f'"{task[:80]}"' + f" ({times(n)})" * (n > 1) for task, n in result.tasks])
        verbs = (self._senses.get(action) for action, _ in result.actions)
        actions = [
            f"{gerund(s.verb)} {bare(s.implied)}".strip() + f" ({n:,})"
            for s, (_, n) in zip(verbs, result.actions, strict=True)
            if s
        ]
        parts = (
            f"I did {counted(result.done, 'step')}{within}{when}.",
            tasks and f"{'The task was' if result.task_count == 1 else 'The commonest tasks were'} {tasks}.",
            actions and f"Most steps were {joined(actions)}.",
            f"{counted(result.failed, 'attempt')} failed." if result.failed else "Nothing failed.",
        )
        return " ".join(str(part) for part in parts if part)


def _quoted(names: list[str]) -> str:
    return joined([f'"{name}"' for name in names])


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
