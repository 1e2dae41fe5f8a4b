"""Where a question names robots, and whether as those that it asks about or as things that were acted on."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.verbs import ROBOT_STATES
from envqa.english.lexicon.words import AUXILIARIES, NUMBERS, participles, split_name, word_set
from envqa.english.parse.normal_form import WITH_YOU
from envqa.english.parse.phrases import PREPOSITION_WORDS
from envqa.records.names import UNNAMED

Manner = Literal["each", "any", "all", "together"]
Role = Literal["subject", "owner", "aside", "thing"]

ROBOT = r"(?:robot|bot|amr|agv|vehicle|drone|rover)"
_THEM = rf"(?:(?:the|our|my|your) )?(?:two |three )?{ROBOT}s"
_GROUPS: dict[Manner, str] = {
    "any": rf"(?:any|either|one|some) of (?:{_THEM}|you|them)|(?:any|either|some|a) {ROBOT}s?"
    r"|(?:(?<=did )|(?<=has ))(?:any|some)(?:one|body)(?! (?:get|got|receive|come|enter))",
    "all": rf"(?:all|both)(?: of)? (?:{_THEM}|you|them)|(?:you|they) (?:all|both)|every {ROBOT}|every(?:one|body)"
    r"|(?<=did )both(?! (?:of|the)\b)(?! \w+s\b)(?!.* and )",
    "each": rf"each (?:{ROBOT}|of (?:{_THEM}|you|them))|(?:the|our|my|your) (?:two |three )?{ROBOT}s",
    "together": r"(?:the|our|my) (?:whole |entire )?fleet|we",
}
_NUMBER_WORDS = {number: word for word, number in NUMBERS.items()}
_CLAUSE_STARTS = word_set("after before when while since until")
_ADVERBS = r"(?:(?:ever|never|not|last|first|just|already|still|also|both|really|actually|currently) )*"
_OTHER_VERBS = word_set("""
    fail failed fails succeed succeeded tried spent spend saw see seen worked finished completed started began doing
    ended stopped cancelled needed holding carrying managed attempted
""")
_OWN_STATES = word_set("stuck blocked trapped done finished given sent asked told supposed")


class Mention(NamedTuple):
    robots: tuple[str, ...]
    manner: Manner
    start: int
    end: int
    is_choice: bool = False  # "alpha or beta"
    is_named: bool = True


@lru_cache(maxsize=8)
def _names(robots: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    """ "AMR 1" and "amr-01" are `amr1`. So is "robot 1", if no other name ends so."""
    endings, found = [split_name(robot)[-1:] for robot in robots], []
    for robot in sorted(set(robots) - {UNNAMED}, key=lambda name: (-len(name), name)):
        words = split_name(robot)
        parts = [f"(?:0*{int(w)}|{_NUMBER_WORDS.get(w, w)})" if w.isdecimal() else re.escape(w) for w in words]
        is_numbered = bool(words) and (words[-1].isdecimal() or len(words[-1]) == 1)
        ways = [] if is_numbered and len(words) == 1 else [re.escape(robot.lower()), "[ _/#-]?".join(parts)]
        ways = [f"(?:{ROBOT} )?{way}" for way in ways if way]
        if is_numbered and endings.count(words[-1:]) == 1:
            ways.append(f"{'robot' if words[1:] else ROBOT}(?: number | no\\. | #|[ _-]?){parts[-1]}")
        if ways:
            found.append((robot, re.compile(rf"(?<![\w/-])(?:the )?/?(?:{'|'.join(ways)})(?![\w/-]|[.:]\d)")))
    return found


def mentions_in(text: str, robots: tuple[str, ...]) -> list[Mention]:
    """In order. "Alpha, beta and gamma" is one. The text is in lower case."""
    found: list[Mention] = []

    def note(mention: Mention) -> None:
        if not any(mention.start < other.end and other.start < mention.end for other in found):
            found.append(mention)

    for robot, pattern in _names(robots):
        for match in pattern.finditer(text):
            note(Mention((robot,), "each", *match.span()))
    for manner, phrase in _GROUPS.items():
        for match in re.finditer(rf"\b(?:{phrase})\b", text):
            count = 2 if re.search(r"\b(both|either|two)\b", match[0]) else 3 if "three" in match[0] else len(robots)
            note(Mention(robots if count == len(robots) else (), manner, *match.span(), is_named=False))
    joined: list[Mention] = []
    for mention in sorted(found, key=lambda each: each.start):
        last = joined[-1] if joined and joined[-1].is_named and mention.is_named else None
        if last and (joint := re.fullmatch(r"(?:'s)?(?:,|,? (and|or|&)) ", text[last.end : mention.start])):
            names = tuple(dict.fromkeys(last.robots + mention.robots))
            joined[-1] = last._replace(robots=names, end=mention.end, is_choice=joint[1] == "or")
        else:
            joined.append(mention)
    return [_with_quantifier(text, mention) for mention in joined]


def _with_quantifier(text: str, mention: Mention) -> Mention:
    if len(mention.robots) < 2 or not mention.is_named:
        return mention
    if lead := re.search(r"\b(both|either) $", text[: mention.start]):
        return mention._replace(start=lead.start(), manner="all" if lead[1] == "both" else "any", is_choice=False)
    if tail := re.match(r" (both|all|each)\b", text[mention.end :]):
        return mention._replace(end=mention.end + tail.end(), manner="each" if tail[1] == "each" else "all")
    return mention


def is_passive(rest: str, lexicon: Lexicon) -> bool:
    """Of what follows a form of "be": "towed" is done to a robot, while "docked" is how it stands."""
    word = re.sub(f"^{_ADVERBS}(?:being )?", "", rest.strip()).partition(" ")[0].strip("?.,")
    if word in _OWN_STATES or lexicon.verbs.states.get((word,)) in ROBOT_STATES:
        return False
    verb = lexicon.verbs.forms.get(word)
    return word in participles(verb) if verb else word.endswith("ed") or word == "seen"


def role_of(text: str, mention: Mention, lexicon: Lexicon) -> Role:
    """An aside says whom the question is for, and can be left out: "amr1, …", "… by amr2", "… for beta"."""
    head, tail = text[: mention.start], text[mention.end :]
    before = ["", *re.findall(r"[\w']+|[,:]", head)]
    last, following = before[-1].removesuffix("n't"), re.sub(f"^ {_ADVERBS}", "", tail).partition(" ")[0].strip("?.")
    last = before[-2] if last == "not" else "is" if last in ("where's", "wheres", "what's", "whats", "how's") else last
    is_called = re.fullmatch(r"@|(?:(?:hey|hi|hello|ok|okay|and|so),? )?", head) and (
        re.match(r"[,:]| (?:what|where|when|why|how|which)\b", tail) or re.match(r" \w+ you\b", tail)
    )
    if is_called or (last == "," and not tail.strip("?.! ")):
        return "aside"
    has_you = bool(re.search(r"\byou\b", re.sub(r"\b(can|could|would|do|thank) you\b", "", head)))
    if tail.startswith("'"):
        return "thing" if has_you else "owner"
    if last == "by":
        return "thing" if has_you else "aside"
    if last in ("is", "are", "was", "were") or following in ("been", "get", "got", "was", "were"):
        rest = re.sub(rf"^ {_ADVERBS}(?:been|get|got|was|were)\b", "", tail)
        if is_passive(rest, lexicon):
            return "thing"
    if last in AUXILIARIES - {"get", "got"} or (last in ("take", "took") and " it " in f" {head}"):
        return "subject"
    is_verb = following in lexicon.verbs.forms or following in AUXILIARIES or following in _OTHER_VERBS
    is_governed = last in PREPOSITION_WORDS or (last in lexicon.verbs.forms and not last.endswith("s"))
    if is_verb and (last in _CLAUSE_STARTS or not is_governed):
        return "subject"
    is_topic = re.search(
        r"\b(happened to|(wrong|problems?|up|on) with|summari[sz]e|describe|about|of|for|from|on) $", head
    )
    is_acted_on = any(word in lexicon.verbs.forms and not word.endswith("s") for word in before[-2:-1])
    if is_topic and not has_you and not (is_acted_on and lexicon.verbs.is_recorded((before[-2],))):
        return "aside"
    return "owner" if last in ("", "list", "show", "many") and tail.strip("?.! ") else "thing"


def is_in_a_clause(text: str, mention: Mention) -> bool:
    """As in "after beta docked". "When beta docked" may be the whole of "tell me when beta docked"."""
    head = text[: mention.start].split()
    return bool(head) and head[-1] in _CLAUSE_STARTS and head[-2:-1] not in (["me"], ["know"], ["us"])


def addressed(text: str, mention: Mention, role: Role) -> str:
    """The text with that mention in the second person, or left out."""
    head, tail = text[: mention.start], text[mention.end :]
    if role == "owner":
        return f"{head}your{re.sub(r'^.s?(?= |$)', '', tail) if tail.startswith(chr(39)) else tail}"
    if role == "aside":
        head = re.sub(r"(?:\b(?:by|of|for|from|on|with|to)|@) ?$", "", head)
        return f"{head} {tail.lstrip(',:')}"
    head = re.sub(r"\b(where|what|how)'?s $", r"\1 is ", head)
    head = re.sub(r"\b(is|was|has|does)(?=(?:n't| not)? $)", lambda verb: WITH_YOU[verb[0]], head)
    tail = re.sub(r"^ (is|was|has|does)(?=n't|\b)", lambda verb: f" {WITH_YOU[verb[1]]}", tail)
    return f"{head}you{tail}"


def with_pronouns_addressed(text: str, lexicon: Lexicon) -> str:
    """In "did beta dock after it delivered its load", both are beta."""

    def as_you(match: re.Match[str]) -> str:
        be, rest = match[2], text[match.end() :]
        if (be and is_passive(rest, lexicon)) or re.match(r" (happened|worked|ended|began|started)\b", rest):
            return match[0]
        return f"{match[1]} you{f' {WITH_YOU[be]}' if be else ''}"

    clauses = re.sub(rf"\b({'|'.join(_CLAUSE_STARTS)}) (?:it|he|she|they)(?: (is|was|has))?\b", as_you, text)
    return re.sub(r"\b(its|their)\b", "your", clauses)
