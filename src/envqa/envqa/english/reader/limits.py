"""What changes a question's meaning, and has no place in a sketch."""

import re

from envqa.english.lexicon.words import TIME_WORDS, word_set
from envqa.english.reader.shapes import UNRECORDED, Shape, Sketch

_LIKELY = 0.5
_RANKS = (Shape.LONGEST, Shape.SHORTEST)
_OF_FAILURES = (Shape.WHICH_NOT, Shape.WHY_NOT, Shape.TROUBLE, Shape.SUCCESS, Shape.HOW_MANY)
_OF_WHY = (Shape.WHY, Shape.WHY_NOT)

# Words, and the shapes in which they are harmless.
_BEYOND: dict[str, tuple[Shape, ...]] = {
    r"except|besides|apart from|other than|thrice|daily|(?:every|each) (?:day|week|hour|morning|time)|average"
    r"|mean(?! \?)|percent\w*|share|often|neither|nor|difference|fewest|always|but not|(?:after|before) (?:every|each)"
    r"|(?:in|at) each|(?:try|tried|attempt\w*) to|(?:start|end|beginning) of (?!the (?:day|task)|your)"
    r"|(?:drain|discharge|charge) rate|runs|recordings?|episodes?|in the \w+ log"
    r"|(?:first|last|latest|previous|longest|shortest|this|that|each|which|in|per) (?:run|shift)": (),
    r"(?:far|close|near) (?:away )?(?:(?:were|was|are|is) \w+ |did \w+ (?:stop|end up) )?(?:away )?from|how close": (),
    r"never|only": (Shape.WHY_NOT,),
    r"again": _OF_WHY,
    r"instead|twice": (Shape.WHY,),
    r"than": (*_RANKS, Shape.WHY, Shape.TROUBLE),
    r"least|compare\w*": _RANKS,
    r"per": (Shape.HOW_LONG_EACH,),
    r"then(?= \?)": (Shape.SUCCESS,),
    r"just (?:before|after)": (),
    r"(?:right|immediately|directly) (?:before|after)": (Shape.STORY,),
    r"most|less|fewer|more(?= often| times| \?|$)|further|furthest|farthest|busiest|commonest|rank\w*|top \d+|versus"
    r"|vs": (*_RANKS, *_OF_WHY, Shape.TROUBLE, Shape.HIGHEST, Shape.LOWEST),
    r"each|breakdown|break down|broken down|split|ratio|fraction|proportion|(?:success|failure|hit) rate"
    r"|out of \w+ \w+s|by (?:day|hour|week|task|place|room|ward|action|type)"
    r"|(?:which|what) (?:day|days|week|weekday)|\w+days|weekends?": (*_RANKS, Shape.HOW_LONG_EACH, Shape.SUCCESS),
    r"(?:which|what) hour": (*_RANKS, Shape.WHEN),
    r"but": (*_RANKS, Shape.HOW_LONG_EACH, Shape.SUCCESS, Shape.WHICH_NOT),
}  # fmt: skip
_NEGATION = r"not|no|\w+n't|didnt|couldnt|wasnt|cannot|without|fail\w*|unable|cancel\w*|abort\w*|skip\w*|forg[eo]t"
_TIMES = TIME_WORDS - word_set("day today am may sat sun seconds minutes hours hour clock")
_OF_RECORDS = r"\d|\b(?:fatal|warnings?|messages?|logs?|lines?|diagnostics?)\b"
_OF_LENGTHS = (
    r"long\w*|length\w*|time|times?-\w+|quick\w*|fast\w*|slow\w*|short\w*|brief\w*|soon\w*|drag\w*|duration|took"
    r"|takes?|speed\w*"
)
_SUMMING = r"spen[dt]|total|altogether|overall|break down|by \w+"
_DOER = re.compile(
    r"^(?:did|has|have|does) "
    r"(?!(?:you|u|ya|it|they|we|i|the|a|an|any\w*|some\w*|every\w*|all|that|this|there|my|your|our|robot)\b)(\w+)"
)


def is_unrecorded(sketch: Sketch, besides: Shape | None = None) -> bool:
    odds = sum(sketch.odds[shape] for shape in UNRECORDED if shape is not besides)
    return sketch.shape in UNRECORDED and odds >= _LIKELY


def is_readable(sketch: Sketch, robots: int) -> bool:
    """Whether the sketch is likely, and leaves out nothing that would change the answer."""
    is_likely = sketch.odds[sketch.shape] >= _LIKELY
    if is_unrecorded(sketch) or (sketch.shape is Shape.HELP and is_likely):
        return True
    is_beyond = any(sketch.shape not in harmless and sketch.says(words) for words, harmless in _BEYOND.items())
    return is_likely and robots < 2 and not (is_beyond or _leaves_out(sketch) or _is_misranked(sketch))


def _leaves_out(sketch: Sketch) -> bool:
    """A negation, a number, a time or someone else's name, which the model did not mark."""
    unmarked = " ".join(sketch.unmarked)
    asked = re.split(r" [,.!] (?=[^?]*\w)", unmarked)[-1].partition(" ")[2].replace("or not", "")  # without a preamble
    doer = _DOER.search(" ".join(sketch.words))
    is_a_command = any(verb.split()[0] == sketch.words[0] for verb in sketch.verbs)
    return bool(
        (sketch.shape not in (*_OF_FAILURES, *_RANKS) and re.search(rf"\b(?:{_NEGATION})\b", asked))
        or (sketch.shape is Shape.DID and (is_a_command or (doer and doer[1] in sketch.unmarked)))
        or re.search(_OF_RECORDS, unmarked)
        or not _TIMES.isdisjoint(sketch.unmarked)
        or (sketch.time and sketch.says("ever"))
    )


def _is_misranked(sketch: Sketch) -> bool:
    """A sketch ranks and lists single steps or tasks, by their length alone."""
    if sketch.shape not in (*_RANKS, Shape.HOW_LONG_EACH):
        return False
    is_summed = not sketch.names_nothing and sketch.says(_SUMMING)
    return is_summed or (not sketch.says(_OF_LENGTHS) if sketch.shape in _RANKS else bool(sketch.places))
