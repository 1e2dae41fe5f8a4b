"""When the grammar's answer stands, and when the trained reader's takes its place.

The grammar is exact, but knows only spellings. So what it finds by a loose word must be what the reader finds too, and
what it denies must be something that the reader does not find.
"""

import re
from dataclasses import replace

from envqa.answering.base import Turn
from envqa.answering.free import Opinion
from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.parse.tree import Event
from envqa.english.reader.limits import is_unrecorded
from envqa.english.reader.plans.base import LIGHT
from envqa.english.reader.shapes import Shape, Sketch
from envqa.english.reader.sketching import unframed
from envqa.english.render.sentences import unchecked_words
from envqa.english.render.wording import Wording
from envqa.ithor.actions import action_named
from envqa.query.measures import Count, Duration, Exists, Records, Values
from envqa.query.queries import Select, State, Summary, parts_of, sources_of
from envqa.query.results import Cause
from envqa.query.senses import meaning_of
from envqa.query.sources import DONE, Sightings, Steps, Tasks
from envqa.records.answers import Answer, Status

_SURE_AGAINST_THE_GRAMMAR = 0.8
# The grammar reads these, but people often mean something else by them, or it passes over them.
_DOUBTFUL = re.compile(
    r"\bhow (?:did|do|was|were|is|does)\b|\bhow many (?!times|steps|tasks|attempts|runs|errors|warnings|incidents)"
    r"|\bwhy\b"
    r"|\b(?:do|does|can|could|will|would|due)\b(?<!you do)(?<!to do)|\bable\b|\bkinds?\b|\btypes?\b|\btrying to\b"
    r"|\ba success\b|\b\w{3,}ly\b|\ball the way\b|\bunderneath\b|\bdrop|\battempting\b|^(?:was|is) the (?:task|job) "
    r"|\bevery\b|\beach \w+ took\b|\bleft to\b|\bactivit|\bhappened with\b",
    re.IGNORECASE,
)
_NAMES_TASKS = re.compile(r"task|job|chore|mission|episode|run|round|errand", re.IGNORECASE)
_WHETHER = (Shape.DID, Shape.STATE, Shape.SUCCESS)
_OF_THE_WHOLE_WORK = (Shape.HOW_LONG, Shape.WHERE, Shape.WHEN, Shape.WHY_NOT)
_OF_NAMES = (
    Cause.NO_SIGNAL,
    Cause.NOT_WATCHED,
    Cause.NEVER_HAPPENED,
    Cause.UNKNOWN_NAME,
    Cause.NOT_RECORDED,
    Cause.NO_PLACE,
    Cause.NO_REASON,
)


class Parsed:
    """The grammar's answer, and how far it can be trusted."""

    def __init__(self, turn: Turn, words: Wording) -> None:
        assert turn.reading and turn.result and turn.request
        self.turn, self._request, self._reading, self._result = turn, turn.request, turn.reading, turn.result
        self._query, self._scope = turn.reading.query, parts_of(turn.reading.query)[0].scope
        self._events = (*turn.request.events, *turn.request.scope.anchors)
        self._things = (*turn.request.things, *(thing for event in self._events for thing in event.things))
        self._is_clean = not (turn.reading.asides or turn.reading.strange or unchecked_words(words, turn.result))
        self._has_found = not turn.result.cause and bool(turn.result.rows) and turn.result.value not in (False, 0)
        self._is_of_a_task = type(getattr(self._query, "source", None)) is Tasks
        self._senses = words.senses

    @property
    def is_settled(self) -> bool:
        """Whether it took every word as it stands and found what was asked for, so that no model need run."""
        request, text = self._request, self.turn.question.text
        if self._senses and all(map(action_named, self._senses)):  # the lexicon has every word of iTHOR's closed world
            return True
        if request.is_elliptic or request.doubted is not False or request.event.step:
            return True
        is_of_anything = not request.event.thing or request.event.thing.is_any
        is_one_of_many = self._reading.assumes_latest and self._result.matched > 1 and is_of_anything
        return (
            self._has_found
            and self._is_clean
            and all(thing.literal or thing.is_any for thing in self._things)
            and not (is_one_of_many or (self._is_of_a_task and not _NAMES_TASKS.search(text)))
            and not _DOUBTFUL.search(unframed(text))
        )

    @property
    def is_about_the_record(self) -> bool:
        """Whatever it found, the question cannot be a call for help, or about what no record holds."""
        text = unframed(self.turn.question.text)
        return self._is_clean and self._is_in_recorded_words and not _DOUBTFUL.search(text)

    @property
    def hedged(self) -> Turn:
        """A denial that no failed attempt bears out may be a matter of words."""
        answer = self.turn.answered
        if self._has_found or (self._is_in_recorded_words and self._result.related):
            return self.turn
        if self._reading.strange and isinstance(getattr(self._query, "measure", None), Values | Records):
            sentence = f'Nothing in my record is called "{self._reading.strange}", so I cannot tell.'
            return (
                self.turn.but(answer=Answer(status=Status.UNKNOWN, sentence=sentence)) if answer.answer else self.turn
            )
        return self.turn.but(answer=replace(answer, confidence=min(answer.confidence, 0.9)))

    def yields_to(self, opinion: Opinion, sketch: Sketch) -> bool:
        if sketch.shape is Shape.HELP:
            return True
        is_exact = self._is_clean and (self._has_found or self._is_in_recorded_words) and not self._result.cause
        if is_exact and (opinion.plan.is_read_out or not (sketch.is_sure or is_unrecorded(sketch))):
            return False
        if (self._is_clean and self._scope.at) or self._result.cause is Cause.LOST:  # a sketch cannot say a moment
            return not self._has_found and opinion.has_found and opinion.stands_in
        if is_unrecorded(sketch, besides=Shape.PARTICULAR):
            is_sure = sketch.odds[sketch.shape] >= _SURE_AGAINST_THE_GRAMMAR
            return not self._is_clean or (is_sure and (self._is_plain or not self._has_found))
        if isinstance(self._query, State) and (verdict := self._as_a_state(opinion, sketch)) is not None:
            return verdict
        if type(self._query) is Summary and not self._result.cause:
            return False
        if self._result.cause:
            return self._as_unknown(opinion, sketch)
        return self._as_a_finding(opinion, sketch) if self._has_found else self._as_a_denial(opinion, sketch)

    def _as_a_state(self, opinion: Opinion, sketch: Sketch) -> bool | None:
        """The engine follows what each step undoes, and the reader does not."""
        if sketch.shape is Shape.HOW_MANY and self._result.value == 0:
            return opinion.is_answered or bool(opinion.turn.answered.evidence) or not self._is_in_recorded_words
        if self._is_clean and not self._result.cause and not is_unrecorded(sketch):
            return sketch.shape in _WHETHER and self._is_part_undone(opinion)
        return False if sketch.shape is Shape.WHICH and not (self._result.cause and sketch.says("was|were")) else None

    def _as_unknown(self, opinion: Opinion, sketch: Sketch) -> bool:
        is_of_sight = any(isinstance(source, Sightings) for source in sources_of(self._query))  # a camera may yet tell
        is_told = opinion.has_found or (opinion.is_answered and sketch.shape is Shape.TROUBLE)
        if self._result.cause not in _OF_NAMES or (is_of_sight and not is_told):
            return False
        if not opinion.is_answered:  # "my record has no step in which…" is a claim too
            is_a_claim = self._result.cause in (Cause.NEVER_HAPPENED, Cause.UNKNOWN_NAME, Cause.NO_PLACE)
            return is_a_claim and (opinion.is_of_something or not (self._is_clean and self._is_in_recorded_words))
        is_of_any = sketch.names_nothing and not sketch.details
        has_failed = any(entry.has_failed and entry.step.id in opinion.plan.found for entry in opinion.plan.told)
        return self._is_plain or is_of_any or is_told or has_failed

    def _as_a_denial(self, opinion: Opinion, sketch: Sketch) -> bool:
        is_an_idiom = any(verb.split()[0] in LIGHT and verb.endswith(" of") for verb in sketch.verbs)  # take care of
        result, is_exact = self._result, self._is_clean and self._is_in_recorded_words and not is_an_idiom
        if result.missing and result.missing != getattr(self._query, "source", result.missing):
            # It is only the other event that was not found.
            is_named = all(event.thing and event.thing.known for event in self._request.scope.anchors)
            is_doubtful = opinion.is_answered or not is_named or sketch.shape is not Shape.DID
            return bool(sketch.event) and (opinion.has_found or (is_doubtful and not is_exact))
        if sketch.shape in (Shape.TROUBLE, Shape.STORY) and opinion.has_found and not sketch.says(r"errors?|fail\w*"):
            is_of_any = sketch.shape is Shape.TROUBLE and not (sketch.verbs or sketch.things)
            return self._is_plain or bool(sketch.event) or is_of_any or not is_exact
        if is_exact and not self._is_plain:
            return False
        if opinion.has_found:
            return not (is_exact and sketch.shape is Shape.HOW_MANY and not (sketch.things or sketch.places))
        if opinion.is_answered:  # both deny it, and the grammar's sentence is the more exact
            return not (self._is_clean and (is_exact or sketch.time or result.related))
        if is_exact and sketch.shape in (Shape.DID, Shape.HOW_MANY):
            return sketch.shape is Shape.HOW_MANY and opinion.plan.may_be_so
        return not (self._is_clean and sketch.shape in (Shape.DID, Shape.HOW_MANY)) or bool(
            opinion.turn.answered.evidence or sketch.details or sketch.things or is_an_idiom
        )

    def _as_a_finding(self, opinion: Opinion, sketch: Sketch) -> bool:
        shape, result = sketch.shape, self._result
        if shape in _WHETHER and self._is_part_undone(opinion):
            return True
        if not self._is_clean:
            has_set_aside = bool(self._reading.asides or self._reading.strange)
            must_be_whole = (Shape.DID, Shape.STATE, Shape.PARTICULAR, Shape.WHY, Shape.HOW_MANY, Shape.HOW_LONG)
            is_unchecked = shape is Shape.WHICH and bool(result.unchecked or (has_set_aside and len(result.rows) > 1))
            is_unchecked |= shape is Shape.WHICH and opinion.plan.found.isdisjoint(step.id for step in result.steps)
            return (opinion.is_answered and has_set_aside) or is_unchecked or shape in must_be_whole
        if shape in (Shape.LONGEST, Shape.SHORTEST) and getattr(self._query, "measure", None) == Count():
            return opinion.is_answered and sketch.says("took|take|time")
        if (
            shape is Shape.HOW_LONG_EACH
            and sketch.names_nothing
            and (len(result.rows) == 1 or sketch.says("activities"))
        ):
            return opinion.is_answered
        if shape is Shape.WHICH_NOT and sketch.says("left to"):
            return True
        if shape is Shape.WHY_NOT and sketch.says("happened with"):
            return opinion.has_found
        if shape is Shape.DOING and sketch.says("trying to|attempting"):
            return opinion.is_answered
        if shape in (Shape.DID, Shape.WHICH, Shape.HOW_MANY) and self._is_another_thing(opinion, sketch):
            return self._is_plain or not (self._scope.after or self._scope.before or self._request.event.negated)
        if not self._is_plain:
            return False
        if shape is Shape.DID and (opinion.plan.lacking or self._is_of_a_task) and not opinion.is_answered:
            return bool(sketch.details)
        if shape is Shape.HOW_MANY:  # a step with the towels does not say how many they were
            names = (meaning_of(self._senses[step.action], step.args).thing for step in result.steps)
            return bool(sketch.things) and not sketch.says("times") and any(map(is_plural, names))
        if shape in (Shape.HOW, Shape.WHY, Shape.PARTICULAR):
            return not (shape is Shape.HOW and len(result.rows) > 1)
        if shape in (Shape.WHICH, Shape.FIRST, Shape.LAST):
            return opinion.is_answered and self._is_of_a_task and bool(sketch.verbs)
        is_of_nothing = all(thing.is_any for thing in self._things) and not (sketch.places or sketch.things)
        is_of_all = shape in _OF_THE_WHOLE_WORK and result.matched > 1 and not sketch.says("last|first|latest")
        return opinion.is_answered and is_of_nothing and (is_of_all or (shape is Shape.SUCCESS and not sketch.verbs))

    def _is_another_thing(self, opinion: Opinion, sketch: Sketch) -> bool:
        """Whether a loose word led it to steps that the reader tells apart, as the blue shirt from the green."""
        is_loose = any(not (thing.literal or thing.is_any) for thing in self._things) and not sketch.names_nothing
        is_loose |= sketch.says(r"drop\w*(?! off)") and not all(e.verb and e.verb.literal for e in self._request.events)
        steps = {step.id for step in self._result.steps}
        is_sure = opinion.is_answered or (sketch.shape is not Shape.WHICH and not opinion.plan.may_be_so)
        return is_loose and not self._is_of_a_task and bool(steps) and steps.isdisjoint(opinion.plan.found) and is_sure

    def _is_part_undone(self, opinion: Opinion) -> bool:
        """ "Are the doors locked?" is not borne out by one door, nor a task by its last step."""
        things = (*self._request.things, *filter(None, [self._request.event.thing]))
        is_definite = re.search(r"\b(?:the|my|our|all|both) \w+s\b", self.turn.question.text, re.IGNORECASE)
        is_of_several = self._result.value is True and is_definite and any(e.plural and e.names for e in things)
        has_failed = any(entry.has_failed for entry in opinion.plan.told) or opinion.turn.answered.answer == "no"
        is_whole = is_of_several or (self._has_found and self._is_of_a_task and self._is_plain)
        return bool(is_whole) and opinion.is_answered and has_failed

    @property
    def _is_plain(self) -> bool:
        """Whether a sketch can say all that its query does."""
        query, scope = self._query, self._scope
        if scope.after or scope.before or scope.at or scope.weekdays:
            return False
        if not isinstance(query, Select):
            return isinstance(query, State) and bool(query.subject)
        is_simple = query.measure in (Exists(), Records(), Duration()) or isinstance(query.measure, Values | Count)
        is_of_deeds = type(query.source) in (Steps, Tasks) and getattr(query.source, "outcomes", None) in (DONE, None)
        return is_of_deeds and is_simple and not query.group_by

    @property
    def _is_in_recorded_words(self) -> bool:
        def is_recorded(event: Event) -> bool:
            if event.is_goal:
                return True
            is_named = event.things or event.source or event.is_task or event.step
            return bool(event.verb.actions if event.verb else is_named or event in self._request.events)

        return all(map(is_recorded, self._events)) and all(thing.names or thing.is_any for thing in self._things)
