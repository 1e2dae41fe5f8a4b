"""Searching the log by word, node and level. The words that are sought must reach the query as they were typed.

So they are taken out first, and what is left is put as a question about warnings, which the grammar can read.
"""

import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from envqa.english.lexicon.words import split_name, word_set
from envqa.english.parse.roster import Roster
from envqa.english.parse.tree import Request
from envqa.query.base import Field
from envqa.query.measures import Count, Values
from envqa.query.sources import LogLines

COMPLAINTS: frozenset[Any] = frozenset({"warn", "error", "fatal"})
_CUE = re.compile(r"\b(log|rosout|warn|error|fatal|complain|say|said|print|report|nodes?\b)", re.IGNORECASE)
_QUOTED = re.compile(r"[\"\u201c`]([^\"\u201d`]+)[\"\u201d`]|(?<!\w)['\u2018](.+?)['\u2019](?!\w)")
_TAIL = re.compile(
    r"\b(?:just |right )?(?:before|after|since|until|between|during|while|when|yesterday|today|tonight|overnight|per"
    r"|by (?:node|level)|(?:at|around|from|on) \d|on \w+day|this (?:morning|afternoon|evening|week|run|shift)"
    r"|last (?:night|week|\w+day)|in (?:the |this )?(?:last|past|first|morning|afternoon|evening|run|total))\b"
    r"|\b(?:at|around|from|on) \d|(?:\b(?:in|during|of) )?\ue000"
)
_SOUGHT = re.compile(
    r"\b(?:(?:mention(?:s|ed|ing)?|contain(?:s|ing)?|saying|matching|(?:search|grep|look)\b.*? for)(?: of)?"
    r"|about|regarding|concerning|with the (?:word|text|phrase)) (?P<sought>.+?)"
    r"(?P<rest> (?:in|on|from|by) .*| (?:was|were|been|get|got) .*| (?:logged|appear\w*))?$"
)
_LEVELS = {"warn": ("warn",), "error": ("error", "fatal"), "fatal": ("fatal",), "info": ("info",)}
_OF_THE_LOG = word_set("log logs logged logging rosout complain complains complained complaining printed")
_SPEAKS = word_set("say says said print prints report reports reported messages output")
_LINES = word_set("line lines message messages entry entries")
_PLAIN = word_set("""
    how many often times number count of what which when who time list show me give tell find search grep all any
    anything something the a an your you robot it there is are was were did do does has have had been get got see in on
    from by for at or and level levels node nodes appear appears appeared occur occurred come came up first last latest
    most recent recently earliest ever please total word text phrase with mention mentioned mentions contain contains
    containing throw threw raise raised produce produced emit emitted s thing
""")
_SMALL = word_set("the a an its it your their any of to being")
_ASKS = word_set("did do does is are was were has have any anything")


class Search(NamedTuple):
    question: str
    lines: LogLines
    asks_node: bool
    is_ranked: bool
    is_plain: bool  # the grammar has its own reading of it, which knows of failed steps too
    is_per_node: bool = False

    def applied(self, request: Request) -> Request:
        if self.asks_node:
            ranking = replace(request, wanted=Count(), group=Field.NODE, across="most")
            request = ranking if self.is_ranked else replace(request, wanted=Values(Field.NODE), every=True)
        if self.is_per_node:
            request = replace(request, group=Field.NODE)
        if self.is_plain and self.lines.levels and not self.asks_node:
            return request
        return replace(request, events=(replace(request.event, source=self.lines),))


def read_search(text: str, roster: Roster) -> Search | None:
    """None unless every word has a place in it."""
    if not _CUE.search(text):
        return None
    quotes = [a or b for a, b in _QUOTED.findall(text)]
    text, per_node = re.subn(r"\b(?:each|every) node\b", " ", _QUOTED.sub(" ", text).lower().strip(" ?.!"))
    (head, tail), sought = without_tail(text), list[str]()
    if not quotes and (found := _SOUGHT.search(head)):
        head = (
            head[: found.start()]
            + (" log " if " for" in found[0] and "log" in found[0] else "")
            + (found["rest"] or "")
        )
        sought = [stem(word) for word in re.findall(r"[^\W_]+", found["sought"]) if word not in _SMALL]
        if not sought or not (_OF_THE_LOG | {"or", "not", "anything"}).isdisjoint(sought):
            return None
    words = re.findall(r"[^\W_]+", re.sub(r"\b(about|saying|matching)\s*$|(?<=thing )that\b", "", head))
    named = {level for level in _LEVELS for word in words if re.fullmatch(f"{level}(ing|ed)?s?", word)}
    known = _PLAIN | _OF_THE_LOG | _SPEAKS | _LINES
    others = [word for word in words if word not in known and not word.startswith(tuple(named) or "?")]
    nodes = _nodes(others, roster) if others else None
    is_of_the_log = named or not _OF_THE_LOG.isdisjoint(words) or (nodes and not _SPEAKS.isdisjoint(words))
    if (others and not nodes) or not is_of_the_log:
        return None
    levels = frozenset(level for name in named - ({"error"} if "fatal" in named else set()) for level in _LEVELS[name])
    if not levels and any(word.startswith("complain") for word in words):
        levels = COMPLAINTS
    lines = LogLines(levels or None, frozenset(quotes) or None, nodes, frozenset(sought) or None)  # type: ignore[arg-type]
    asks_node = words[0] == "who" or (words[0] in ("which", "what") and words[1:2] in (["node"], ["nodes"]))
    is_ranked = "most" in words and not {"recent", "recently"} & set(words)
    if (is_ranked and not asks_node) or (per_node and words[0] not in ("how", "count", "number")):
        return None
    is_plain = lines == LogLines(lines.levels) and (named <= {"warn", "error"} if named else _LINES.isdisjoint(words))
    noun = " and ".join(sorted({"error": "errors", "warn": "warnings"}[n] for n in named)) if is_plain else ""
    opening = _opening(words, noun or "warnings")
    is_plain = is_plain and not (asks_node or per_node)
    return Search(f"{opening} {tail}", lines, asks_node, is_ranked, is_plain, bool(per_node))


def without_tail(text: str) -> tuple[str, str]:
    """And the words at its end that say when."""
    cut = next((found.start() for found in _TAIL.finditer(text) if found.start() > 0), len(text))
    return text[:cut].strip(), text[cut:]


def _opening(words: list[str], noun: str) -> str:
    nth = "first" if {"first", "earliest"} & set(words) else "last" * bool({"last", "latest", "recent"} & set(words))
    if words[0] in ("how", "count", "number"):
        return f"how many {noun}"
    if words[0] == "when" or words[:2] == ["what", "time"]:
        return f"when was the {nth or 'last'} {noun}"
    if words[0] in _ASKS and not nth:
        return f"were there any {noun}"
    return f"what was the {nth} {noun}" if nth else f"list all {noun}"


def stem(word: str) -> str:
    return re.sub(r"(?<=\w{4})(ing|ed|es|s|e|y)$", "", word)


def _nodes(words: list[str], roster: Roster) -> frozenset[str] | None:
    """By the whole name, or by how it begins: "the planner" is `planner_server`."""
    key = "".join(words)
    names = {node: [split_name(part) for part in (node, *re.split("[./]", node))] for node in roster.nodes}
    whole = {node for node, parts in names.items() if any("".join(part) == key for part in parts)}
    begun = {node for node, parts in names.items() if any(part[: len(words)] == tuple(words) for part in parts)}
    return frozenset(whole or begun) or None
