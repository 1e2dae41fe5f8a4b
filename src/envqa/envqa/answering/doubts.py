"""When the grammar's answer stands, and when the trained reader's takes its place."""

import re
from dataclasses import replace

from envqa.answering.base import Turn
from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.lexicon.words import TIME_WORDS, word_set
from envqa.english.reader.shapes import UNRECORDED, Shape, Sketch
from envqa.english.reader.sketching import unframed
from envqa.english.render.sentences import unchecked_words
from envqa.english.render.wording import Wording
from envqa.ithor.actions import action_named
from envqa.query.measures import Count, Duration, Exists, Records, Values
from envqa.query.queries import Select, State, Summary, parts_of
from envqa.query.results import Cause
from envqa.query.sources import DONE, Steps, Tasks
from envqa.records.answers import Status

SURE_OF_A_SHAPE, _SURE_AGAINST_THE_GRAMMAR = 0.5, 0.8
# The grammar reads these, but people often mean something else by them.
_DOUBTFUL = re.compile(
    r"\bhow (?:did|do|was|were|is|does|\w+ly)\b|\bhow many (?!times|steps|tasks|attempts|runs|errors|warnings)|\bwhy\b"
    r"|\b(?:do|does|can|could|will|would|due)\b(?<!you do)(?<!to do)|\bable\b|\bkinds?\b|\btypes?\b|\btrying to\b"
    r"|\ba success\b",
    re.IGNORECASE,
)
_NAMES_TASKS = re.compile(r"task|job|chore|mission|episode|run|round|errand", re.IGNORECASE)
# What changes a question's meaning, and has no place in a sketch.
_BEYOND = (
    r"never|only|except|besides|apart from|other than|twice|thrice|per|daily"
    r"|(?:every|each) (?:day|week|hour|morning|time)"
    r"|than|average|mean|percent\w*|share|often|neither|nor|compare\w*|difference|fewest|least|again|always|but not"
    r"|then(?= \?|$)|(?:after|before) (?:every|each)|(?:in|at) each|instead"
    r"|(?:try|tried|attempt\w*) to|(?:just|right|immediately|directly) (?:before|after)"
    r"|(?:start|end|beginning) of (?!the (?:day|task)|your)|(?:drain|discharge|charge) rate"
)
_NEGATION = r"not|no|\w+n't|didnt|couldnt|wasnt|cannot|without|fail\w*|unable|cancel\w*|abort\w*|skip\w*|forg[eo]t"
_TIMES = TIME_WORDS - word_set("day today am may sat sun seconds minutes hours")
_OF_RECORDS = r"fatal|warnings?|messages?|logs?|lines?|diagnostics?"
_OF_RUNS = (
    r"runs|recordings?|episodes?|in the \w+ log"
    r"|(?:first|last|latest|previous|longest|shortest|this|that|each|which|in|per) (?:run|shift)"
)
_DOER = re.compile(
    r"^(?:did|has|have|does) "
    r"(?!(?:you|u|ya|it|they|we|i|the|a|an|any\w*|some\w*|every\w*|all|that|this|there|my|your|our|robot)\b)(\w+)"
)
_OF_FAILURES = (Shape.WHICH_NOT, Shape.WHY_NOT, Shape.TROUBLE, Shape.SUCCESS, Shape.HOW_MANY)
_RANKS = (Shape.LONGEST, Shape.SHORTEST)
_OF_LENGTHS = r"long\w*|time|times?-\w+|quick\w*|fast\w*|slow\w*|short\w*|brief\w*|duration|took|takes?|speed\w*"
_RANKING = r"most|more|less|fewer|further|furthest|farthest|busiest|commonest|rank\w*|top \w+|versus|vs"
_GROUPING = (
    r"each|breakdown|break down|broken down|split|ratio|fraction|proportion|(?:success|failure|hit) rate"
    r"|out of \w+ \w+s|by (?:day|hour|week|task|place|room|ward|action|type)"
    r"|(?:which|what) (?:day|days|hour|week|weekday)|but|\w+days|weekends?"
)
_SUMMING = r"spen[dt]|total|altogether|overall|break down|by \w+"
_OF_ALL = (Shape.TROUBLE, Shape.WHY, Shape.WHY_NOT, Shape.HIGHEST, Shape.LOWEST)
_HARMLESS = {
    **{shape: {"than", "least", "compared"} for shape in _RANKS},
    Shape.WHY_NOT: {"only", "never", "again"},
    Shape.WHY: {"instead", "twice", "again", "than"},
    Shape.HOW_LONG_EACH: {"per"},
}
_OF_NAMES = (
    Cause.NO_SIGNAL,
    Cause.NOT_WATCHED,
    Cause.NEVER_HAPPENED,
    Cause.UNKNOWN_NAME,
    Cause.NOT_RECORDED,
    Cause.NO_PLACE,
    Cause.NO_REASON,
)


def is_settled(turn: Turn, words: Wording) -> bool:
    """Whether the grammar accounted for every word and found what was asked for, so that no model need run."""
    assert turn.reading and turn.result and turn.lexicon and turn.request
    actions = turn.lexicon.verbs.senses
    if actions and all(map(action_named, actions)):  # the lexicon has every word of iTHOR's closed world
        return True
    if turn.request.is_elliptic or turn.request.doubted is not False or turn.request.event.step:
        return True
    if _is_of_a_task(turn) and not _NAMES_TASKS.search(turn.question.text):
        return False
    if _is_of_several(turn):
        return False
    is_one_of_many = turn.reading.assumes_latest and turn.result.matched > 1 and not turn.request.event.thing
    return (
        _is_positive(turn)
        and _is_clean(turn, words)
        and not is_one_of_many
        and not _DOUBTFUL.search(unframed(turn.question.text))
    )


def hedged(parsed: Turn) -> Turn:
    """A denial that no failed attempt bears out may be a matter of words."""
    assert parsed.result and parsed.request
    answer = parsed.answered
    is_doubtful = not _is_positive(parsed) and not (_has_recorded_names(parsed) and parsed.result.related)
    return parsed.but(answer=replace(answer, confidence=min(answer.confidence, 0.9))) if is_doubtful else parsed


def is_readable(sketch: Sketch, robots: int) -> bool:
    """Whether the sketch is sure, and leaves out nothing that would change the answer."""
    if is_unrecorded(sketch) or (sketch.shape is Shape.HELP and sketch.odds[Shape.HELP] >= SURE_OF_A_SHAPE):
        return True
    unmarked = " ".join(sketch.unmarked)
    asked = re.split(r" [,.!] (?=[^?]*\w)", unmarked)[-1].partition(" ")[2].replace("or not", "")  # without a preamble
    is_negated = sketch.shape not in (*_OF_FAILURES, *_RANKS) and re.search(rf"\b(?:{_NEGATION})\b", asked)
    beyond = set(re.findall(rf"\b(?:{_BEYOND})\b", " ".join(sketch.words))) - _HARMLESS.get(sketch.shape, set())
    doer = _DOER.search(" ".join(sketch.words))
    is_of_another = doer and doer[1] in sketch.unmarked and sketch.shape is Shape.DID
    is_of_records = re.search(rf"\d|\b(?:{_OF_RECORDS})\b", unmarked) or sketch.says(_OF_RUNS)
    is_of_a_time = not _TIMES.isdisjoint(sketch.unmarked) or (sketch.time and sketch.says("ever"))
    is_a_command = sketch.shape is Shape.DID and any(verb.split()[0] == sketch.words[0] for verb in sketch.verbs)
    is_of_length = sketch.says(_OF_LENGTHS)
    is_misranked = not is_of_length if sketch.shape in _RANKS else sketch.says(_RANKING) and sketch.shape not in _OF_ALL
    is_grouped = sketch.shape not in (Shape.HOW_LONG_EACH, Shape.SUCCESS, *_RANKS) and sketch.says(_GROUPING)
    is_grouped |= sketch.shape in (Shape.HOW_LONG_EACH, *_RANKS) and not sketch.names_nothing and sketch.says(_SUMMING)
    is_grouped |= sketch.shape is Shape.HOW_LONG_EACH and bool(sketch.places)
    is_left_out = (
        is_misranked
        or is_grouped
        or is_a_command
        or is_negated
        or beyond
        or is_of_another
        or is_of_records
        or is_of_a_time
    )
    return sketch.odds[sketch.shape] >= SURE_OF_A_SHAPE and robots < 2 and not is_left_out


def is_unrecorded(sketch: Sketch, besides: Shape | None = None) -> bool:
    odds = sum(sketch.odds[shape] for shape in UNRECORDED if shape is not besides)
    return sketch.shape in UNRECORDED and odds >= SURE_OF_A_SHAPE


def is_better(free: Turn, sketch: Sketch, parsed: Turn, words: Wording) -> bool:
    """Than the answer to the grammar's reading, which was not settled."""
    assert parsed.result and parsed.request and parsed.reading
    result, is_clean = parsed.result, _is_clean(parsed, words)
    is_answered, is_plain = free.answered.status is Status.ANSWERED, _is_plain(parsed)
    if sketch.shape is Shape.HELP:
        return True
    if is_clean and not sketch.is_sure:
        return False
    if is_answered and sketch.shape in (Shape.DID, Shape.STATE, Shape.SUCCESS) and _is_positive(parsed):
        is_of_all = _is_of_several(parsed) or (_is_of_a_task(parsed) and is_plain)
        if is_of_all and (free.answered.answer == "no" or "failed" in free.answered.sentence):
            return True  # a part of it was left undone
    if is_clean and not result.cause and isinstance(parsed.reading.query, State) and not is_unrecorded(sketch):
        return False  # the engine follows what each step undoes
    if is_clean and parts_of(parsed.reading.query)[0].scope.at:
        return False
    if is_unrecorded(sketch, besides=Shape.PARTICULAR):
        is_sure = sketch.odds[sketch.shape] >= _SURE_AGAINST_THE_GRAMMAR
        return not is_clean or (is_sure and (is_plain or not _is_positive(parsed)))
    if (
        isinstance(parsed.reading.query, State)
        and sketch.shape is Shape.WHICH
        and not (result.cause and sketch.says("was|were"))
    ):
        return False  # what was once put somewhere need not be there now
    if sketch.shape is Shape.HOW_MANY and result.value == 0 and (sketch.places or sketch.things):
        return is_answered or not _has_recorded_names(parsed) or bool(sketch.places and free.answered.evidence)
    if (
        sketch.shape is Shape.HOW_MANY
        and is_clean
        and not result.cause
        and (_has_recorded_names(parsed) or not (sketch.things or free.answered.evidence))
    ):
        names = (name for step in result.steps for name in step.args[:1])
        return bool(sketch.things) and not sketch.says("times") and any(map(is_plural, names))
    if result.cause:
        is_denial = free.answered.answer in ("no", "nothing")
        is_of_any = sketch.names_nothing and not sketch.details
        return (
            is_answered
            and result.cause in _OF_NAMES
            and (is_plain or is_of_any or not is_denial or sketch.shape is Shape.TROUBLE)
        )
    if type(parsed.reading.query) is Summary:
        return False
    if (
        result.is_denial
        and result.missing
        and result.missing != getattr(parsed.reading.query, "source", result.missing)
    ):
        # It is only the other event that was not found.
        is_named = all(event.thing and event.thing.known for event in parsed.request.scope.anchors)
        return bool(sketch.event) and free.answered.answer != "no" and (is_answered or not is_named)
    if is_answered and sketch.shape is Shape.SUCCESS and is_plain and sketch.names_nothing:
        return True
    if is_answered and sketch.shape in _RANKS and getattr(parsed.reading.query, "measure", None) == Count():
        return sketch.says("took|take|time")
    has_found = is_answered and free.answered.answer not in ("no", "nothing")
    if (
        has_found
        and not _is_positive(parsed)
        and sketch.shape in (Shape.TROUBLE, Shape.STORY)
        and not sketch.says("errors?|fail\\w*")
    ):
        return is_plain or bool(sketch.event) or (sketch.shape is Shape.TROUBLE and sketch.names_nothing)
    if (
        is_answered
        and _is_of_a_task(parsed)
        and sketch.shape in (Shape.WHICH, Shape.FIRST, Shape.LAST)
        and sketch.verbs
    ):
        return True
    if is_answered and sketch.shape is Shape.DOING and sketch.says("trying to"):
        return True
    if not is_plain and is_clean and (_is_positive(parsed) or _has_recorded_names(parsed)):
        return False
    if not _is_positive(parsed):
        is_denial = is_answered and free.answered.answer in ("no", "nothing")
        if is_answered:
            return not (is_denial and is_clean and (_has_recorded_names(parsed) or sketch.time or result.related))
        if is_clean and sketch.shape is Shape.DID and not (free.answered.evidence or sketch.details or sketch.things):
            return False
        return not (is_clean and _has_recorded_names(parsed)) or sketch.shape is not Shape.DID
    if not is_clean:
        has_set_aside = bool(parsed.reading.asides or parsed.reading.strange)
        return (is_answered and has_set_aside) or sketch.shape in (
            Shape.DID,
            Shape.STATE,
            Shape.PARTICULAR,
            Shape.WHY,
            Shape.HOW_MANY,
        )
    if sketch.shape in (Shape.HOW, Shape.WHY, Shape.PARTICULAR):
        return is_plain and not (sketch.shape is Shape.HOW and len(result.rows) > 1)
    return (
        is_answered
        and is_plain
        and not (parsed.request.event.things or sketch.places or sketch.things)
        and parsed.result.matched > 1
        and sketch.shape in (Shape.HOW_LONG, Shape.WHERE, Shape.WHEN, Shape.WHY_NOT)
        and not sketch.says("last|first|latest")
    )


def _is_of_several(turn: Turn) -> bool:
    """ "Are the doors locked?" is not borne out by one door."""
    assert turn.request and turn.result
    things = (*turn.request.things, *filter(None, [turn.request.event.thing]))
    is_definite = re.search(r"\b(?:the|my|our|all|both) \w+s\b", turn.question.text, re.IGNORECASE)
    return (
        turn.result.value is True and bool(is_definite) and any(each.plural and len(each.names) > 1 for each in things)
    )


def _is_of_a_task(turn: Turn) -> bool:
    return turn.reading is not None and type(getattr(turn.reading.query, "source", None)) is Tasks


def _is_positive(turn: Turn) -> bool:
    result = turn.result
    return result is not None and not result.cause and bool(result.rows) and result.value not in (False, 0)


def _is_clean(turn: Turn, words: Wording) -> bool:
    assert turn.reading and turn.result
    return not (turn.reading.asides or turn.reading.strange or unchecked_words(words, turn.result))


def _is_plain(turn: Turn) -> bool:
    """Whether a sketch can say all that its query does."""
    assert turn.reading
    query = turn.reading.query
    scope = parts_of(query)[0].scope
    if scope.after or scope.before or scope.at or scope.weekdays:
        return False
    if not isinstance(query, Select):
        return isinstance(query, State) and bool(query.subject)
    is_simple = query.measure in (Exists(), Records(), Count(), Duration()) or isinstance(query.measure, Values | Count)
    source = query.source
    return (
        type(source) in (Steps, Tasks)
        and getattr(source, "outcomes", None) in (DONE, None)
        and is_simple
        and not query.group_by
    )


def _has_recorded_names(turn: Turn) -> bool:
    assert turn.request
    events = turn.request.events
    things = (*turn.request.things, *(thing for event in events for thing in event.things))
    has_verbs = all(event.verb is None or event.verb.actions for event in events)
    return has_verbs and all(thing.names or thing.is_any for thing in things)
