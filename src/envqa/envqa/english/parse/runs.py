"""Runs in a question: their names, and the words that people have for one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.words import RUN, RUNS, Words, ordinal, singular, split_name, word_set
from envqa.english.parse.roster import Roster, name_key
from envqa.english.parse.tree import Event, NotUnderstoodError, Request
from envqa.query.base import Field
from envqa.query.measures import Exists
from envqa.query.sources import RUNNING, Runs, Tasks

MARK = "\ue000"  # stands for a name, so that no part of that is read as a word

_NOUN = r"(?:episode|run|recording|shift|(?:ros)?bag(?: ?file)?|log(?: ?file)?)"
_NAME = r"\w(?:[\w.:/~-]*\w)?"
_NUMBERED = re.compile(r"\b(?:episode|run)\s+['\"]?([\w.:/-]*\d[\w/~-]*)['\"]?", re.IGNORECASE)
_HAS_NOUN = re.compile(rf"\b{_NOUN}\b", re.IGNORECASE)
_WITH_NOUN = tuple(
    re.compile(text, re.IGNORECASE)
    for name in (rf"{_NAME} \w+\b", _NAME)
    for text in (
        rf"\b(?:the )?(?P<noun>{_NOUN}) (?:called |named )?['\"]?(?P<name>{name})['\"]?",
        rf"\b(?:the|your) ['\"]?(?P<name>{name})['\"]? (?P<noun>{_NOUN})\b",
    )
)
_MAY_BE_AN_ID = re.compile(r"[^\W\d][_/~\d]|\w-\d{4}")
_BARE = re.compile(rf"(?:\bthe )?['\"]?(?<![\w.:/~-])(?P<name>{_NAME})['\"]?")
_EXTENSION = re.compile(r"\.(csv|jsonl?|mcap|bag|db3|log)$", re.IGNORECASE)
_IN = r"(?:\b(?:in|during|of|for|from|on) )"
_AS_A_BOUND = re.compile(
    rf"\b(before|until|prior to|after|since|between|following) (?:the (?:start|beginning|end) of )?{MARK}",
    re.IGNORECASE,
)
_OF_A_BAG = re.compile(
    r"(how long (is|was|did)|summarize|when (did|does)|.* in) this bag.*|(how long (is|was)|summarize) the bag"
    r"|(when|what) (did|does) (the|this) bag (start|begin|end|contain|hold|cover)"
    r"|.*\b(topics|signals|happen|fail|incidents|errors|warnings|collisions)\b.* in the bag"
)
_TYPED_MARKS = re.compile("[\ue000-\uf8ff]")

_OWN_WORDS = word_set("recording shift bag rosbag log logfile bagfile")
_NO_PLACES = word_set("run runs recording recordings shift shifts rosbag log")
_ALL_WORDS = frozenset(form for word in (*_OWN_WORDS, "run", "task") for form in (word, f"{word}s"))
_BEFORE_A_NOUN = word_set("many which what per by each every any all longest shortest quickest slowest whole current")
_LEADS_TO_A_RUN = ((), ("the",), ("your",), ("in",), ("during",))
_DETERMINERS = word_set("the your this that a list")


class Named(NamedTuple):
    id: str
    is_run: bool


def marked(text: str, lexicon: Lexicon, roster: Roster) -> tuple[str, tuple[Named, ...]]:
    """The text with a mark for each episode or run that it names, and those in order."""
    text = text if text.isascii() else _TYPED_MARKS.sub(" ", text)
    found: dict[tuple[int, int], Named] = {}

    def note(match: re.Match[str], name: str | None, *, is_run: bool = True) -> None:
        if name and not any(match.start() < end and start < match.end() for start, end in found):
            found[match.span()] = Named(name, is_run)

    if _HAS_NOUN.search(text):
        for match in _NUMBERED.finditer(text):
            if roster.has_episode(match[1]):
                note(match, match[1], is_run=match[1] in roster.runs.values())
        for pattern in _WITH_NOUN:
            for match in filter(None, (pattern.match(text, word.start()) for word in re.finditer(r"\b\w", text))):
                note(match, _run_called(match["name"], roster, is_loose=match["noun"].lower() != "episode"))
        for match in _NUMBERED.finditer(text):
            note(match, match[1], is_run=False)
    for match in _BARE.finditer(text) if _MAY_BE_AN_ID.search(text) else ():
        name = match["name"]
        if _MAY_BE_AN_ID.search(name) and not _means_something(name, lexicon, roster):
            note(match, _run_called(name, roster, is_loose=False))
    for start, end in sorted(found, reverse=True):
        text = f"{text[:start]}{MARK}{text[end:]}"
    return text, tuple(found[span] for span in sorted(found))


def _means_something(name: str, lexicon: Lexicon, roster: Roster) -> bool:
    """A log is often named after its robot, or after a place."""
    words = split_name(name)
    is_robot = name_key(name) in map(name_key, roster.robots)
    return is_robot or lexicon.nouns.is_recorded(words) or bool(lexicon.verbs.action_named("".join(words)))


def _run_called(name: str, roster: Roster, *, is_loose: bool) -> str | None:
    """Loosely, "run B" is `sim_b`, if no other ends so."""
    if ordinal(name.lower()):
        return None
    if run := roster.runs.get(name_key(name)) or roster.runs.get(name_key(_EXTENSION.sub("", name))):
        return run
    is_ending = is_loose and len(name) == 1 and (name.isupper() or name not in "ai") and roster.has_only_runs
    runs = [run for run in roster.runs.values() if split_name(run)[-1:] == (name.lower(),)] if is_ending else []
    return runs[0] if len(runs) == 1 else None


def unmarked(text: str, named: Named) -> Iterator[str]:
    """The name goes to the scope. In "how long was sim_b" the run is also what is asked about."""
    if named.is_run and not re.search(rf"\b(in|during|from|about) {MARK}|^and {MARK}", text, re.IGNORECASE):
        yield text.replace(MARK, " the recording ")
    yield re.sub(f"{_IN}?{MARK}", " ", text, flags=re.IGNORECASE)


def is_a_bound(text: str) -> bool:
    return MARK in text and bool(_AS_A_BOUND.search(text))


def contrast_in(text: str, named: tuple[Named, ...]) -> tuple[str, str]:
    """Of a question that names two: what is asked of each, and whether they are joined by "than", "or" or "both"."""
    text, it = text.lower().strip(" ?.!"), "the recording" if named[0].is_run else "the task"
    if len(named) == 2:
        if match := re.fullmatch(rf"compare (.*?){_IN}?{MARK} (?:and|with|to|versus|vs\.?) {_IN}?{MARK}(.*)", text):
            return f"{match[1]} {match[2]}", "both"
        if match := re.fullmatch(rf"(.*?)({_IN}?){MARK}(.*) than {_IN}?{MARK}", text):
            return f"{match[1]} {'' if match[2] else it} {match[3]}", "than"
        if match := re.fullmatch(rf"(.*?),? {_IN}?{MARK},? or {_IN}?{MARK}", text):
            asked = re.sub(rf"^(?:which|what)(?: {_NOUN}| one)? (?:was|is|took|lasted)\b", f"was {it}", match[1])
            return re.sub(rf"^{_IN}?which {_NOUN}", "", asked), "or"
    raise NotUnderstoodError("it names several runs or episodes; ask about one, or compare two")


def forms(
    words: Words, originals: dict[str, str], lexicon: Lexicon, roster: Roster
) -> Iterator[tuple[Words, dict[str, str]]]:
    """With the words that may mean a run read so; and then as they are, since a bag can also be picked up."""
    if not _ALL_WORDS.isdisjoint(words):
        plain = tuple(w for at, w in enumerate(words) if w not in ("file", "files") or words[at - 1] not in _OWN_WORDS)
        plurals = {at - 1 for at, word in enumerate(words) if word == "files" and len(plain) < len(words)}
        plain = tuple(f"{word}s" if at in plurals else word for at, word in enumerate(plain))
        is_file = len(plain) < len(words)
        read = tuple(_as_run(plain, at, originals, lexicon, roster, is_file=is_file) for at in range(len(plain)))
        if read[-2:] in (("last", RUN), ("this", RUN)) and read[-3:-2] not in _LEADS_TO_A_RUN:
            yield (*read[:-2], "in", *read[-2:]), originals  # "how far did you drive last shift"
        if read != plain:
            yield read, {"task": "episode", "tasks": "episodes"} | originals
    yield words, originals


def _as_run(
    words: Words, at: int, originals: dict[str, str], lexicon: Lexicon, roster: Roster, *, is_file: bool
) -> str:
    word, before = words[at], words[at - 1] if at else "the"
    noun, is_plural = singular(word), singular(word) != word
    if noun == "task" and originals.get(word, "").startswith("episode") and roster.has_only_runs:
        return RUNS if is_plural else RUN
    if word not in _ALL_WORDS or noun == "task" or lexicon.nouns.thing((noun,)).names or noun in lexicon.task_words:
        return word
    if noun == "bag" and not roster.has_bags:
        return word
    is_chosen = before in _BEFORE_A_NOUN or bool(ordinal(before))
    is_of_the_file = noun == "bag" and (is_plural or bool(_OF_A_BAG.fullmatch(" ".join(words))))
    may_be_bare = is_file or noun not in ("bag", "log") or is_of_the_file
    is_an_edge = (
        not ordinal(before) and words[at - 2 : at - 1] == ("of",) and words[at - 3] in ("beginning", "start", "end")
    )
    if is_an_edge or not (is_chosen or (may_be_bare and before in _DETERMINERS)):
        return word
    if noun == "run" and not roster.has_only_runs:
        return word if before in _DETERMINERS and not is_plural else "tasks" if is_plural else "task"
    return RUNS if is_plural else RUN


def settled(request: Request, text: str, roster: Roster) -> Request:
    """Raises NotUnderstoodError."""
    _require_no_strange_run(request)
    scope = request.scope
    if MARK in text and (bound := _AS_A_BOUND.search(text)):  # "before sim_b" is not within it
        side = "before" if bound[1].lower() in ("before", "until", "prior to") else "after"
        if not ((anchor := getattr(scope, side)) and anchor.records is Runs and roster.has_episode(scope.episode)):
            raise NotUnderstoodError("I cannot tell what is meant to come before or after it")
        named = replace(anchor, tasks=frozenset({scope.episode}))
        request = replace(request, scope=replace(scope, episode="", **{side: named}))
    return _without_tasks(request, roster)


def _require_no_strange_run(request: Request) -> None:
    """ "In the previous run" and "in run garage" would be taken for places at which nothing was done."""
    for thing in (link.thing for event in (*request.events, *request.scope.anchors) for link in event.links):
        if not thing.known and not _NO_PLACES.isdisjoint(thing.words.split()):
            raise NotUnderstoodError(f'I cannot tell which run "{thing.words}" is')


def _without_tasks(request: Request, roster: Roster) -> Request:
    """Where no task was recorded, "the last task" is the last run, and went as the last step. None is counted."""
    scope = request.scope
    is_of_tasks = any(event.records is Tasks for event in (*request.events, *scope.anchors))
    if not (is_of_tasks or request.group is Field.TASK) or not roster.has_only_runs:
        return request

    def as_run(event: Event) -> Event:
        return replace(event, records=Runs) if event.records is Tasks and event.position else event

    event = request.event
    if request.wanted == Exists() and event.is_task and event.position == -1:
        return replace(request, events=(Event(position=-1, outcomes=event.outcomes, ended_well=True),))
    is_of_all = event.records is Tasks and not (event.position or event.step or event.outcomes == RUNNING)
    if is_of_all or request.group is Field.TASK:
        raise NotUnderstoodError("my record has no tasks; ask about runs or steps")
    anchors = {name: as_run(each) for name in ("after", "before", "during") if (each := getattr(scope, name))}
    return replace(request, events=tuple(map(as_run, request.events)), scope=replace(scope, **anchors))
