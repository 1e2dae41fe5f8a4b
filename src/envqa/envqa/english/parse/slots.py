"""What each `<slot>` of the grammar accepts."""

from dataclasses import replace
from typing import Any

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.nouns import GENERAL_PLACES
from envqa.english.lexicon.senses import Relation
from envqa.english.lexicon.verbs import ROBOT_STATES
from envqa.english.lexicon.words import AUXILIARIES, GUARDED, Words, ordinal, singular, trimmed
from envqa.english.parse.clauses import THAT, read_event
from envqa.english.parse.marks import NO_MARKS, leading_marks, read_marks
from envqa.english.parse.patterns import Pattern
from envqa.english.parse.phrases import preposition_at, read_thing
from envqa.english.parse.query import ANYTHING, ATTEMPTED, DONE, RUNNING, Event, Thing, Verb
from envqa.english.parse.sequences import Sequence, read_sequence

SAME_VERB = Verb("", "", frozenset())  # "before the apple": the verb is the main clause's

_TASK = Pattern(
    "[the|your|a] [whole|entire|<position>] (task|tasks) [[of|to|called|named] <task_name>]"
    "|[the|your] [<position>] <task_name> (task|tasks|run)"
    "|(the|your) <position> run|(the|your) [<position>] <exact_task:task_name>"
)
_GOAL = Pattern("[the|your] [current|<position>] (goal|destination|target|navigation)")
_GOING = Pattern(
    "(going|driving|navigating|sent|(try|trying|told|asked|supposed|meant|want) to (go|get|drive|navigate)) [to]"
)
_PARTICIPLES = ("ed", "ken", "cut", "shut", "lit")


class Slots:
    """Reads the slots of one question, each run of words once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._read: dict[tuple[str, Words], Any] = {}

    def __call__(self, kind: str, words: Words) -> Any:
        if (kind, words) not in self._read:
            inner = trimmed(words)
            self._read[kind, words] = getattr(self, kind)(inner) if inner else None
        return self._read[kind, words]

    def event(self, words: Words) -> Event | None:
        if words[-1] == "that" and (marks := read_marks(words, NO_MARKS)):
            return marks.on(THAT)
        if "that" in words and (marks := read_marks(words, NO_MARKS)) and marks.outcomes and "you" not in words:
            return marks.on(THAT)
        return self._task_in_clause(words) or read_event(words, self._lexicon)

    def _event_once(self, words: Words) -> Event | None:
        event: Event | None = self("event", words)
        return event

    def finite(self, words: Words) -> Event | None:
        """With a verb, and not a plural: "how many valve inspections" does not count valves."""
        return None if words[0].endswith("s") and words[0] not in AUXILIARIES else self._event_once(words)

    def inverted(self, words: Words) -> Event | None:
        """ "Who did you give it to" asks for the receiver, and "who brought it" does not."""
        return self._event_once(words) if words[0] in AUXILIARIES or words[0] == "you" else None

    def deed(self, words: Words) -> Event | None:
        """With a verb, and no outcome or position of its own."""
        event = self._event_once(words)
        return event if event and event.verb and event.outcomes == DONE and not event.position else None

    def begun(self, words: Words) -> Event | None:
        event = self.anchor(words)
        return replace(event, outcomes=DONE | RUNNING) if event and event.verb else event

    def goal(self, words: Words) -> Event | None:
        """ "The goal", "your first destination": an attempt to go anywhere, unless a thing is so called."""
        slots = None if self._lexicon.nouns.is_recorded(words[-1:]) else _GOAL.match(words, self)
        return None if slots is None else Event(verb=self._lexicon.verbs.verb("go"), position=slots.get("position"))

    def going(self, words: Words) -> Event | None:
        return self.goal(("goal",)) if _GOING.match(words, self) is not None else None

    def arriving(self, words: Words) -> Event | None:
        return self.goal(("goal",)) if words in (("arrive",), ("arrived",), ("make", "it")) else None

    def journey(self, words: Words) -> Event | None:
        """ "Did you drive to the kitchen"."""
        event = self.deed(words)
        return event if event and event.verb and event.verb.family == "go" and event.links else None

    def recoveries(self, words: Words) -> Event | None:
        return Event(verb=self._lexicon.verbs.verb("recover")) if words == ("recoveries",) else None

    def goals(self, words: Words) -> Event | None:
        return self.goal(("goal",)) if words in (("goals",), ("destinations",)) else None

    def handling(self, words: Words) -> Event | None:
        thing = self.thing(words)
        return Event(thing=thing) if thing and thing.names else None

    def sequence(self, words: Words) -> Sequence | None:
        if {"that", "task", "tasks"} & set(words) and (event := self.event(words)):
            return Sequence((event,))
        return read_sequence(words, self._lexicon)

    def statement(self, words: Words) -> Sequence | None:
        """A question by its tone, or by "be", whose tense the clause needs to see."""
        return self.sequence(words) if words[0] in ("you", "was", "were", "is", "are") and len(words) > 1 else None

    def anchor(self, words: Words) -> Event | None:
        """An event, a task, or a bare thing that borrows its verb."""
        if words in (("that",), ("then",), ("it",)):
            return THAT
        if self.position(words):  # "the week before last" names no step
            return None
        found: Event | None = self("task", words) or self("goal", words) or self("event", words)
        if found and not (
            found.verb and not (found.verb.actions or found.verb.implying or found.things or found.tasks)
        ):
            return found
        if tasks := self._lexicon.tasks_about(words) if GUARDED.isdisjoint(words) and "," not in words else None:
            thing = self("thing", words)
            if not (thing and thing.names):
                return Event(tasks=tasks, is_task=True)
        if found:
            return found
        thing = self("thing", words[1:] if words[0] in ("in", "on", "to") else words)
        return Event(verb=SAME_VERB, thing=thing) if thing and thing.known else None

    def task(self, words: Words) -> Event | None:
        """With the word "task" in it, or with "the" before its very name."""
        if words == ("that", "task"):
            return replace(THAT, is_task=True)
        if words in (("this", "task"), ("the", "current", "task"), ("your", "current", "task")):
            return Event(is_task=True, position=-1)
        if words[1:] == ("previous", "task"):
            return Event(is_task=True, position=-1, outcomes=ATTEMPTED - RUNNING)
        if (slots := _TASK.match(words, self)) is None:
            return None
        return Event(is_task=True, tasks=slots.get("task_name", frozenset()), position=slots.get("position"))

    def exact_task(self, words: Words) -> frozenset[str] | None:
        is_a_deed = words[0] in self._lexicon.verbs.forms and self("event", words) and self("event", words).things
        return None if is_a_deed or self._lexicon.nouns.knows(words) else self._lexicon.tasks_called(words) or None

    def bare_task(self, words: Words) -> Event | None:
        """By its very name, with no "the": "order 17"."""
        tasks = self.exact_task(words)
        return Event(is_task=True, tasks=tasks) if tasks else None

    def named_task(self, words: Words) -> Event | None:
        tasks = self.task_name(words)
        return self.task(words) or (Event(is_task=True, tasks=tasks) if tasks else None)

    def task_name(self, words: Words) -> frozenset[str] | None:
        return self._lexicon.tasks_about(words) or None

    def _task_in_clause(self, words: Words) -> Event | None:
        """ "You did the laundry task", "the last task failed"."""
        if "task" not in words and "tasks" not in words:
            return None
        for marks, start in leading_marks(words):
            for end in range(len(words), start, -1):
                task, all_marks = self("task", words[start:end]), read_marks(words[end:], marks)
                if task and all_marks:
                    return replace(all_marks.on(task), position=task.position or all_marks.position)
        return None

    def thing(self, words: Words) -> Thing | None:
        """With any description of where it is, which is set aside."""
        if thing := read_thing(words, self._lexicon):
            return None if not thing.known and read_event(words, self._lexicon) else thing
        for at in range(1, len(words) - 1):
            found = preposition_at(words, at)
            if found and found[1] in (Relation.NEAR, Relation.OTHER) and words[at] != "between":
                thing, other = (read_thing(part, self._lexicon) for part in (words[:at], words[at + len(found[0]) :]))
                if thing and other and thing.names and not thing.aside.endswith("ed"):
                    return replace(thing, literal=False, aside=" ".join((*thing.aside.split(), *words[at:])))
        return None

    def kind(self, words: Words) -> Thing | None:
        """The noun after "which" or "how many"."""
        if len(words) == 1 and singular(words[0]) in GENERAL_PLACES:
            return ANYTHING
        thing = read_thing(words[words[0] == "of" :], self._lexicon) if words[0] not in AUXILIARIES else None
        return thing if thing and (thing.known or len(words) == 1) and thing.words not in ("it", "there") else None

    def known_kind(self, words: Words) -> Thing | None:
        thing: Thing | None = self("kind", words)
        return thing if thing and thing.known else None

    def state(self, words: Words) -> str | None:
        return self._lexicon.verbs.states.get(words)

    def robot_state(self, words: Words) -> str | None:
        state = self.state(words)
        return state if state in ROBOT_STATES else None

    def adjective(self, words: Words) -> str | None:
        """After "was", a participle is a passive: "was the door opened" asks about a step."""
        return None if words[0].endswith(_PARTICIPLES) and words[0] != "closed" else self.state(words)

    def position(self, words: Words) -> int | None:
        return ordinal(words[0]) if len(words) == 1 else -2 if words == ("second", "to", "last") else None

    def number(self, words: Words) -> int | None:
        if words == ("few",):
            return 3
        return int(words[0]) or None if len(words) == 1 and words[0].isdecimal() and len(words[0]) < 7 else None
