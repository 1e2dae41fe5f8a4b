"""What each `<slot>` of the grammar accepts, where it is an event or a task."""

from typing import NamedTuple, cast

from msgspec.structs import replace

from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    GUARDED,
    RUN,
    Words,
    singular,
)
from envqa.english.parse.clauses import THAT, read_event
from envqa.english.parse.marks import NO_MARKS, leading_marks, read_marks
from envqa.english.parse.patterns import Pattern
from envqa.english.parse.sequences import Sequence, read_sequence
from envqa.english.parse.thing_slots import ThingSlots
from envqa.english.parse.tree import Event, Link
from envqa.english.parse.troubles import names_a_stop, read_incident
from envqa.query.senses import Category, Relation
from envqa.query.sources import ATTEMPTED, CANCELLED, DONE, FAILED, RUNNING, IncidentKind, Incidents, Runs, Tasks

SAME_VERB = Verb("", "", frozenset())  # "before the apple": the verb is the main clause's

_TASK = Pattern(
    "[the|your|a] [whole|entire|<position>] (task|tasks) [[of|to|called|named] <task_name>]"
    "|[the|your] [<position>] <task_name> (task|tasks|run)"
    "|(the|your) <position> run|(the|your) [<position>] <exact_task:task_name>"
)
_RUN = Pattern("(the|your|this) [whole|entire|current|<position>] run#|<position> run#")
_GOAL = Pattern(
    "[the|your] [current|<position>] (goal|destination|target|navigation)"
    "|the [<position>] (<recorded:place> goal|goal (to|for|at) <recorded:place>)"
)
_GOING = Pattern(
    "(going|driving|navigating|sent|(try|trying|told|asked|supposed|meant|want) to (go|get|drive|navigate)) [to]"
)
_STALL = Pattern(
    "([did|do|have|were|had] you [were|have] [ever|<position>] [get|got|gotten|become|been]|getting|being|get) "
    "(stuck|blocked|trapped) [anywhere|somewhere|on the way"
    "|(at|in|near|by|outside|behind|on the way to|going to|on) <thing:place>] [[for the] <position> [time]]"
)
_PORTION = Pattern("(went|were|was|are|go) (to|in|at|for) <thing:place>|[were|was|are] <anchor:event>")
_RATES = {"success": DONE, "completion": DONE, "failure": FAILED, "error": FAILED, "cancellation": CANCELLED}
_RECOVERIES = {"": "recover", "backup": "back up", "spin": "spin", "wait": "wait"}
_OF_AN_ARM = ("move_arm", "follow_joint_trajectory")  # of those that it has, the first
_ACTION_GOALS = {
    **{(kind, "trajectory"): _OF_AN_ARM[::-1] for kind in ("", "arm", "joint")},
    **{(kind, noun): _OF_AN_ARM for kind in ("", "arm") for noun in ("motion", "move", "movement")},
    ("arm", "goal"): _OF_AN_ARM,
    ("trajectory", "goal"): _OF_AN_ARM[::-1],
    **{("hand", noun): ("command_gripper",) for noun in ("goal", "command")},
}
_HAVE = frozenset({"had", "have", "has"})


class Handled(NamedTuple):
    thing: Thing
    event: Event | None  # in which it was handled: "the mug that you picked up"


class Slots(ThingSlots):
    def event(self, words: Words) -> Event | None:
        if words[-1] == "that" and (marks := read_marks(words, NO_MARKS)):
            return marks.on(THAT)
        if "that" in words and (marks := read_marks(words, NO_MARKS)) and marks.outcomes and "you" not in words:
            return marks.on(THAT)
        if (incident := self("incident", words)) or names_a_stop(words, self._lexicon):
            return cast(Event | None, incident)
        return self._task_in_clause(words) or read_event(words, self._lexicon)

    def incident(self, words: Words) -> Event | None:
        return self._stall(words) or read_incident(words, self._lexicon, self)

    def jump(self, words: Words) -> Event | None:
        event = self.incident(words) or self.incident(
            tuple(w for word in words for w in ["pose"] * (word == "jump") + [word])
        )
        return event if event and event.source == Incidents(frozenset({IncidentKind.LOCALISATION_JUMP})) else None

    def faulty(self, words: Words) -> Event | None:
        """ "Motor overheated", "sensors dropped out": which one is what is asked."""
        is_a_part = singular(words[0]) in ("sensor", "topic", "diagnostic", "motor", "camera", "overheated")
        return self.incident(words) if is_a_part and not words[-1].endswith(("there", "have")) else None

    def failed_goal(self, words: Words) -> Event | None:
        """The moment at which it failed, and not all the time that it was pursued."""
        rest = tuple(word for word in words[:-1] if word not in ("was", "did", "got"))
        goal = rest and words[-1] in ("fail", "failed", "aborted", "abort") and self.goal(rest)
        if not (goal and goal.verb):
            return None
        failures = Incidents(frozenset({IncidentKind.FAILURE}), goal.verb.actions or None)
        return Event(records=Incidents, source=failures, position=goal.position)

    def sound(self, words: Words) -> Event | None:
        """A sensor that had no incident."""
        event = self.incident((*words, "fault"))
        is_a_sensor = event and self.incident((*words, "silent")) and not (event.position or event.links)
        return replace(event, times=(0, 0), outcomes=DONE) if event and is_a_sensor else None

    def returning(self, words: Words) -> Event | None:
        """ "The lidar come back"."""
        rest = next((words[: -len(end)] for end in (("come", "back"), ("recover",)) if words[-len(end) :] == end), None)
        return self.incident((*rest, "silent")) if rest else None

    def _stall(self, words: Words) -> Event | None:
        if (slots := None if {"stuck", "blocked", "trapped"}.isdisjoint(words) else _STALL.match(words, self)) is None:
            return None
        links = (Link(Relation.TO, slots["place"], "at"),) if "place" in slots else ()
        return Event(
            records=Incidents,
            source=Incidents(frozenset({IncidentKind.STUCK})),
            links=links,
            position=slots.get("position"),
        )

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

    def doing(self, words: Words) -> Event | None:
        """ "Docking" is a step, and "docked" a state."""
        return self.anchor(words) if words[0].endswith("ing") else None

    def begun(self, words: Words) -> Event | None:
        event = self.anchor(words)
        return replace(event, outcomes=DONE | RUNNING) if event and event.verb else event

    def goal(self, words: Words) -> Event | None:
        """ "The goal", "your first destination": an attempt to go anywhere, unless a thing is so called."""
        slots = None if self._lexicon.nouns.is_recorded(words[-1:]) else _GOAL.match(words, self)
        if slots is None:
            return self._action_goal(words)
        links = (Link(Relation.TO, slots["place"], "to"),) if "place" in slots else ()
        return Event(verb=self._lexicon.verbs.verb("go"), links=links, position=slots.get("position"))

    def _action_goal(self, words: Words) -> Event | None:
        """A goal of another action server: "the last trajectory", "a gripper command"."""
        words = words[words[0] in (*DETERMINERS, "any") :]
        position = self.position(words[:1]) if words[1:] else None
        *kind, noun = words[bool(position) :] or ("",)
        names = _ACTION_GOALS.get((" ".join(kind), noun), ())
        action = next((name for name in names if name in self._lexicon.verbs.senses), None)
        verb = action and self._lexicon.verbs.action_named(action.replace("_", ""))
        return Event(verb=verb, position=position) if verb else None

    def going(self, words: Words) -> Event | None:
        return self.goal(("goal",)) if _GOING.match(words, self) is not None else None

    def arriving(self, words: Words) -> Event | None:
        return self.goal(("goal",)) if words in (("arrive",), ("arrived",), ("make", "it")) else None

    def journey(self, words: Words) -> Event | None:
        """ "Did you drive to the kitchen"."""
        event = self.deed(words)
        return event if event and event.verb and event.verb.family == "go" and event.links else None

    def recoveries(self, words: Words) -> Event | None:
        """Any, or those of one kind: "the backup recovery"."""
        *kind, noun = words[words[0] in (*DETERMINERS, "any") :] or ("",)
        verb = _RECOVERIES.get("".join(kind).replace(" ", "")) if noun in ("recovery", "recoveries") else None
        if verb is None:
            return None
        found, senses = self._lexicon.verbs.verb(verb), self._lexicon.verbs.senses
        own = frozenset(action for action in found.actions if senses[action].category is Category.RECOVERY)
        name = f"{verb.replace(' ', '_')}_recovery"
        return Event(verb=replace(found, actions=own or frozenset({name})) if kind else found)

    def goals(self, words: Words) -> Event | None:
        if words in (("goals",), ("destinations",)):
            return self.goal(("goal",))
        return self._action_goal((*words[:-1], singular(words[-1]))) if singular(words[-1]) != words[-1] else None

    def handling(self, words: Words) -> Event | None:
        thing = self.thing(words)
        return Event(thing=thing) if thing and thing.names else None

    def sequence(self, words: Words) -> Sequence | None:
        if event := self("incident", words) or ({"that", "task", "tasks", RUN} & set(words) and self.event(words)):
            return Sequence((event,))
        return None if names_a_stop(words, self._lexicon) else read_sequence(words, self._lexicon)

    def statement(self, words: Words) -> Sequence | None:
        """A question by its tone, or by "be", whose tense the clause needs to see."""
        return self.sequence(words) if words[0] in ("you", "was", "were", "is", "are") and len(words) > 1 else None

    def anchor(self, words: Words) -> Event | None:
        """An event, a task, or a bare thing that borrows its verb."""
        if words in (("that",), ("then",), ("it",)):
            return THAT
        if self.position(words):  # "the week before last" names no step
            return None
        if incident := self("incident", words):
            return cast(Event, incident)
        found: Event | None = self("task", words) or self("goal", words) or self("event", words)
        if found and (not found.verb or found.verb.actions or found.verb.implying or found.things or found.tasks):
            return found
        may_be_a_name = GUARDED.isdisjoint(words) and "," not in words and words[0] not in ("in", "at")
        if tasks := may_be_a_name and self._lexicon.tasks_about(words):
            thing = self("thing", words)
            if not (thing and thing.names):
                return Event(tasks=tasks, records=Tasks)
        if found:
            return found
        thing = self("thing", words[1:] if words[0] in ("in", "on", "to") else words)
        return Event(verb=SAME_VERB, thing=thing) if thing and thing.known else None

    def task(self, words: Words) -> Event | None:
        """With the word "task" in it, or with "the" before its very name."""
        if words == ("that", RUN):
            return replace(THAT, records=Runs)
        if RUN in words:
            slots = _RUN.match(words, self)
            return None if slots is None else Event(records=Runs, position=slots.get("position", -1))
        if words == ("that", "task"):
            return replace(THAT, records=Tasks)
        if words in (("this", "task"), ("the", "current", "task"), ("your", "current", "task")):
            return Event(records=Tasks, position=-1)
        if words[1:] == ("previous", "task"):
            return Event(records=Tasks, position=-1, outcomes=ATTEMPTED - RUNNING)
        if (slots := _TASK.match(words, self)) is None:
            return None
        return Event(records=Tasks, tasks=slots.get("task_name", frozenset()), position=slots.get("position"))

    def exact_task(self, words: Words) -> frozenset[str] | None:
        is_a_deed = words[0] in self._lexicon.verbs.forms and self("event", words) and self("event", words).things
        return None if is_a_deed or self._lexicon.nouns.knows(words) else self._lexicon.tasks_called(words) or None

    def bare_task(self, words: Words) -> Event | None:
        """By its very name, with no "the": "order 17"."""
        tasks = self.exact_task(words)
        return Event(records=Tasks, tasks=tasks) if tasks else None

    def named_task(self, words: Words) -> Event | None:
        tasks = self.task_name(words)
        return self.task(words) or (Event(records=Tasks, tasks=tasks) if tasks else None)

    def task_name(self, words: Words) -> frozenset[str] | None:
        return self._lexicon.tasks_about(words) or None

    def _task_in_clause(self, words: Words) -> Event | None:
        """ "You did the laundry task", "the last task failed"."""
        if {"task", "tasks", RUN}.isdisjoint(words) or not {"step", "steps"}.isdisjoint(words):  # its steps are not it
            return None
        for marks, start in leading_marks(words):
            for end in range(len(words), start, -1):
                task, all_marks = self("task", words[start:end]), read_marks(words[end:], marks)
                if task and all_marks:
                    return replace(all_marks.on(task), position=task.position or all_marks.position)
        return None

    def handled(self, words: Words) -> Handled | None:
        at = words.index("you") if "you" in words else len(words)
        noun, deed = words[: at - (words[at - 1] in ("that", "which") and at > 1)], words[at + 1 :]
        if (thing := self("phrase", noun)) is None or not deed:
            return Handled(thing, None) if thing and at == len(words) else None
        events = (self("deed", ("you", *deed[:cut], *noun, *deed[cut:])) for cut in range(1, min(len(deed), 3) + 1))
        return next((Handled(thing, event) for event in events if event), None)

    def rate(self, words: Words) -> Event | None:
        return Event(outcomes=_RATES[words[0]]) if len(words) == 1 and words[0] in _RATES else None

    def reliable(self, words: Words) -> Event | None:
        return Event() if words in (("reliable",), ("successful",)) else None

    def whole(self, words: Words) -> Event | None:
        """Of which a share is asked. "Your" alone is none."""
        event: Event | None = self("anchor", words) if _HAVE.isdisjoint(words) else None
        return event if event != Event() or not {"steps", "attempts"}.isdisjoint(words) else None

    def portion(self, words: Words) -> Event | None:
        """Of deliveries, those that "failed" or "went to ward 3"; of steps, those that "were deliveries"."""
        if not _HAVE.isdisjoint(words) and not words[-1].endswith(("ed", "ful", "fully")):
            return None  # a task that had a failure need not have failed
        if (marks := read_marks(words, NO_MARKS)) and marks.outcomes and not marks.negated:
            return Event(outcomes=marks.outcomes)
        slots = _PORTION.match(words, self) or {}
        event = Event(links=(Link(Relation.TO, slots["place"], "to"),)) if "place" in slots else slots.get("event")
        return event if event and event != Event() and event.verb != SAME_VERB else None

    def rated(self, words: Words) -> Sequence | None:
        """ "Do you fail to dock": the attempts, and the outcome that is asked about."""
        event = self._event_once(words)
        is_stated = event and (event.outcomes in (FAILED, CANCELLED) or any(word.startswith("succe") for word in words))
        return (
            Sequence((replace(event, outcomes=DONE), Event(outcomes=event.outcomes))) if event and is_stated else None
        )
