"""A result for people, and its query in plain words, so that they can see how the question was taken."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from envqa.english.lexicon.words import gerund
from envqa.english.render.causes import unknown_sentence, watched_sentence
from envqa.english.render.gaps import gap_sentences
from envqa.english.render.incidents import blind_to
from envqa.english.render.measures import LATEST, MEASURES, value_words
from envqa.english.render.phrasing import PREPOSITIONS, amount, capital, counted, joined, said_of, times, told
from envqa.english.render.signals import glitch_sentence, signal_sentence
from envqa.english.render.states import state_asked, state_sentence
from envqa.english.render.stories import inventory_sentence, story_sentences
from envqa.english.render.summaries import summary_sentences
from envqa.english.render.wording import Wording, sentences
from envqa.query.base import CALENDAR, Field
from envqa.query.measures import Count, Values
from envqa.query.queries import (
    IN_TIME,
    OF_TRUTHS,
    By,
    Combine,
    Compare,
    InOrder,
    Inventory,
    OfOneRobot,
    PerRobot,
    Query,
    Select,
    State,
    Story,
    Verify,
    parts_of,
    sources_of,
)
from envqa.query.results import Cause, Item, Result
from envqa.query.sources import Steps
from envqa.records import Outcome, Step

_YES_OR_NO = re.compile(r"^(Yes|No)[.,] ")
_MOST_TOLD = 25
_BY = {By.HAPPENED: "which happened", By.ORDER: "before or after", By.DIFFERENCE: "the difference", By.BOTH: "compare"}


def sentence(words: Wording, result: Result) -> str:
    query, reading = words.reading.query, words.reading
    if isinstance(query, PerRobot):
        return _side_by_side(words, query, result)
    is_of_robots = getattr(query, "measure", None) == Count(Values(Field.ROBOT))
    main = _whose(_told(words, query, result), replace(result, robots=()) if is_of_robots else result)
    if result.cause:
        return sentences(
            main,
            reading.namesake and f"That is {reading.namesake}.",
            *gap_sentences(result.gaps * (result.cause is not Cause.LOST), words.now),
        )
    aside = joined([f'"{each}"' for each in dict.fromkeys((*reading.asides, *unchecked_words(words, result)))], 5)
    return sentences(
        main,
        reading.assumes_latest and result.matched > 1 and LATEST,
        reading.namesake and f"That is {reading.namesake}.",
        result.is_denial and reading.strange and f'Nothing in my record is called "{reading.strange}".',
        aside and f"I did not check {aside}, which my records cannot show.",
        isinstance(query, State) and result.runs and f'That is in the run "{result.runs[0]}".',
        watched_sentence(words, result),
        blind_to(result.unwatched),
        glitch_sentence([glitch for each in (result, *result.parts) for glitch in each.glitches], words.now),
        *gap_sentences(result.gaps, words.now),
    )


def _whose(told: str, result: Result) -> str:
    """One robot speaks as "I", after its name. Several are spoken of."""
    is_by_robot = any(column.name == Field.ROBOT for column in result.columns)
    if not result.robots or result.cause is Cause.NO_ROBOT or is_by_robot:
        return told
    if len(result.robots) == 1:
        return f"{result.robots[0]}: {told}"
    names, is_sum = joined(list(result.robots)), bool(result.rows) and not result.is_denial
    is_theirs = told.startswith("I ") and not result.cause
    told = told if result.cause else said_of(told)
    if not is_theirs and any(f"{robot} " in told for robot in result.robots):
        return told  # it says whose each step was
    return names + " together" * is_sum + (told.removeprefix("They") if is_theirs else f": {told}")


def _side_by_side(words: Wording, query: PerRobot, result: Result) -> str:
    """Where some robots were found, the others are told of only if they may belong with those, or were outdone."""
    robots: dict[str, list[str]] = {}
    for at, (robot, part) in enumerate(zip(query.robots, result.parts, strict=True)):
        is_passed_over = query.across in OF_TRUTHS and result.robots and robot not in result.robots and not part.cause
        if not is_passed_over:
            said = sentence(words.of_part(at), replace(part, robots=()))
            robots.setdefault(capital(_YES_OR_NO.sub("", said)) if query.across else said, []).append(robot)
    told = [_said_by(names, text, is_direct=not query.across) for text, names in robots.items()]
    more = f"The other {len(told) - _MOST_TOLD:,} are not told here." * (len(told) > _MOST_TOLD)
    return sentences(query.across and _verdict(query, result), *told[:_MOST_TOLD], more)


def _said_by(robots: list[str], text: str, *, is_direct: bool) -> str:
    if len(robots) > 1:
        theirs = said_of(text)
        return joined(robots) + (theirs.removeprefix("They") if text.startswith("I ") else f": {theirs}")
    is_of_itself = not is_direct and re.search(r"\bI\b", text.partition(". ")[0])
    return said_of(text, robots[0]) if is_of_itself else f"{robots[0]}: {text}"


def _verdict(query: PerRobot, result: Result) -> str:
    if result.cause:
        return "Their clocks have no date, so I cannot tell." if result.cause is Cause.NO_CLOCK else "I cannot tell."
    if query.across in ("any", "all"):
        return "Yes." if result.value else "No."
    if query.across == "count":
        return f"{result.value:,} of {counted(len(query.parts), 'robot')}."
    is_partial = any(part.cause not in (None, Cause.NEVER_HAPPENED) for part in result.parts)
    names = joined(result.values) + ", equally" * (len(result.rows) > 1 and query.across != "which")
    lead = "That is" if len(result.rows) == 1 else "Those are"
    return f"{lead} {names}{', as far as I can tell' * is_partial}." if names else "None of them."


def beyond_the_task(words: Wording, items: Sequence[Item]) -> str:
    if not items:
        return ""
    fact = words.fact(items[0])
    return f"Outside that task, {fact if fact.startswith('I ') else fact[0].lower() + fact[1:]}."


def unchecked_words(words: Wording, result: Result) -> list[str]:
    """The things in the query that the evidence neither shows nor denies."""
    sources = sources_of(words.reading.query) if result.unchecked else []
    roles = {names: PREPOSITIONS[role] for s in sources if isinstance(s, Steps) for role, names in s.roles.items()}
    return [
        f"{word} the {words.noun(names)}"
        for names, word in (words.reading.links or roles).items()
        if names <= result.unchecked
    ]


def _told(words: Wording, query: OfOneRobot, result: Result) -> str:
    if isinstance(query, Verify):
        return _told(words, query.claim, result)
    if isinstance(query, Compare | Combine) and result.cause:
        pairs = zip(parts_of(query), result.parts, strict=False)
        query = next((part for part, own in pairs if own.cause), query)
    words = words.within(parts_of(query)[0].scope)
    if isinstance(query, Story) and result.cause in (None, Cause.NO_REASON):
        return story_sentences(words, result)
    if result.cause:
        return unknown_sentence(words, query, result)
    match query:
        case Inventory():
            return inventory_sentence(words, query, result)
        case Select() if query.above is not None:
            return sentences("Yes." if result.value else "No.", _select(words, query, result.parts[0]))
        case Select():
            return _select(words, query, result)
        case State():
            return state_sentence(words, query, result)
        case Compare():
            return _compared(words, query, result)
        case Combine():
            return _combined(words, query, result)
        case InOrder() if result.missing:
            return f"No, {words.denial(result.missing)}{' after that' * bool(result.evidence)}."
        case InOrder():
            return f"Yes. {words.facts(result.evidence)}"
    if not result.rows:
        return f"I did not do anything{words.then}."
    has_done = any(row[:2] == (Field.OUTCOME, Outcome.SUCCEEDED) and row[2] for row in result.rows)
    return sentences(
        summary_sentences(result, words.senses, words.now), not has_done and words.facts(result.evidence[-1:])
    )


def _select(words: Wording, query: Select, result: Result) -> str:
    if told := signal_sentence(words, query, result):
        return told
    if not query.group_by:
        return MEASURES[type(query.measure)][1](words, query, result)
    if not result.rows:
        return sentences(f"{capital(words.denial(query.source))}.", words.facts(result.related))
    cells = [[value_words(words, *pair) for pair in zip(row, result.columns, strict=True)] for row in result.rows]
    field, is_count = query.group_by, query.measure == Count()
    words = words.within(replace(query.scope, place=None)) if field is Field.PLACE else words
    if query.across == "mean":
        return f"{cells[0][0]} per {field} on average{words.then}, over {counted(result.matched, field)}."
    if not query.across:
        cut = f"The short answer has {len(cells):,} of {result.matched:,} rows." * (result.matched > len(cells))
        return sentences(f"Per {field}{words.then}: {joined([f'{row[0]} ({row[-1]})' for row in cells])}.", cut)
    names, is_tie = joined([row[-1] for row in cells]), len(cells) > 1
    if is_count and field not in (*CALENDAR, Field.RUN, Field.ROBOT):
        lead = f"The {'commonest' if query.across == 'most' else 'rarest'}{words.then} {'were' if is_tie else 'was'}"
        return f"{lead} {names}: {times(result.rows[0][0])}{' each' * is_tie}."
    names = names if field is Field.ROBOT else capital(names)
    return f"{names} had the {query.across}{words.then}: {cells[0][0]}{' each' * is_tie}."


def _compared(words: Wording, query: Compare, result: Result) -> str:
    items, a, b = result.evidence + result.related, query.a, query.b
    if query.by in IN_TIME:
        first, second = (f"I {told(r, words.senses)}" if isinstance(r, Step) else words.fact(r) for r in items)
        second = second if second.startswith("I ") else second[:1].lower() + second[1:]
        return f"{first} {'after' if query.by is By.LATER else 'before'} {second}."
    if query.by is By.HAPPENED and not result.is_denial:
        return words.facts(items) or sentences(
            *(_told(words, *pair) for pair in zip((a, b), result.parts, strict=True))
        )
    if query.by is By.HAPPENED:
        return f"No, neither. {capital(words.denial(a.source, ''))}, and {words.denial(b.source)}."
    if query.by is By.DIFFERENCE:
        size = amount(abs(result.value), result.columns[-1].type)
        if result.parts[0].columns[-1].type == "time":
            return f"{size}. {words.facts(items)}"
        lead = f"The difference is {'-' * (result.value < 0)}{size}." if result.value else "The same."
    elif result.columns[-1].type == "truth":
        lead = "Yes." if result.value else "No."
    elif len(result.rows) > 1:
        lead = "" if query.by is By.BOTH else "The same."
    else:
        best = a if result.rows[0][0] == "a" else b
        what = gerund(words.attempting(best.source)) if a.source != b.source else ""
        lead = capital(sentences(what, a.scope != b.scope and words.within(best.scope).then.strip()))
        lead = f"{sentences(a.scope.robots != b.scope.robots and joined(sorted(best.scope.robots or ())), lead)}."
    sides = (
        _whose(_told(words, part, replace(own, related=())), own)
        for part, own in zip((a, b), result.parts, strict=True)
    )
    return sentences(lead, *sides)


def _combined(words: Wording, query: Combine, result: Result) -> str:
    if result.columns[-1].type != "truth":
        listed = joined([value_words(words, value, result.columns[-1]) for value in result.values])
        return f"{capital(listed or 'nothing')}."
    pairs = list(zip(query.parts, result.parts, strict=True))
    if result.missing:
        return next(_told(words, part, own) for part, own in pairs if own.missing == result.missing)
    denials = [_told(words, part, own).partition(" ")[2] for part, own in pairs if own.is_denial and result.value]
    if query.op == "not_since" and result.value and isinstance(second := query.parts[1], Select):
        denials = [f"{words.denial(second.source, ' after that')}."]
    return sentences("Yes." if result.value else "No.", words.facts(result.evidence), *map(capital, denials))


def understood_as(words: Wording, query: Query) -> str:
    match query:
        case PerRobot():
            each = "; ".join(f"({understood_as(words.of_part(at), part)})" for at, part in enumerate(query.parts))
            return f"{query.across}{' not' * query.negated}, of the robots: {each}" if query.across else each
        case Verify():
            return f"whether the camera bears out the log ({understood_as(words, query.claim)})"
        case Compare():
            by = _BY.get(query.by) or f"which is {query.by}".replace("which is is_", "whether ")
            return f"{by}: ({understood_as(words, query.a)}) and ({understood_as(words, query.b)})"
        case Combine():
            return f" {query.op.replace('_', ' ')} ".join(f"({understood_as(words, part)})" for part in query.parts)
        case Select():
            parts = _select_asked(words, query)
        case State():
            parts = [state_asked(words, query)]
        case InOrder():
            parts = ["whether: " + ", then ".join(map(words.attempting, query.sources))]
        case Story():
            parts = [{"stop": "why it stopped", "cause": "why", "time": "a timeline"}[query.of]]
        case Inventory():
            parts = [f"the {query.of} that were recorded"]
        case _:
            parts = ["a summary"]
    return "; ".join(filter(None, (*parts, *words.scope_words(query.scope, exact=True))))


def _select_asked(words: Wording, query: Select) -> list[str]:
    pick, matching = query.pick, getattr(query.measure, "matching", None)
    measure, above = MEASURES[type(query.measure)][0](query.measure), query.above is not None and f"above {query.above}"
    return [
        f"{measure.removesuffix(' in total' * bool(pick))}: {words.attempting(query.source)}",
        f"those that {words.attempting(matching)}" if matching else "",
        sentences("the", pick.end, pick.count > 1 and pick.count, pick.skip and f"but {pick.skip}") if pick else "",
        sentences("per", query.group_by, query.across and f"(the {query.across})") if query.group_by else "",
        sentences(query.order, query.limit and f"at most {query.limit:,} rows", above),
    ]
