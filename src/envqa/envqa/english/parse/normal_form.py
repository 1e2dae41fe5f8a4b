"""From what was typed to plain words: typos mended, names joined, politeness and variant wordings removed."""

import re
from collections import defaultdict
from collections.abc import Collection

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.spelling import corrected
from envqa.english.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    Words,
    phrases,
    singular,
    split_words,
    starts_with,
    trimmed,
    word_key,
)
from envqa.english.parse.tree import NotUnderstoodError
from envqa.ithor.room_state import COLOURS

MOST_STRANGE_WORDS = 15
LONGEST_NAME = 6  # in words

_OPENINGS = phrases("""
    hey there, hi there, hey, hi, hello, ok, okay, so, well, um, uh, oh, sorry, excuse me, good morning, good afternoon,
    good evening, robot, buddy, quick question, just curious, just wondering, out of curiosity, by the way, btw, also,
    can you, could you, would you mind, would you be so kind as to, would you, will you, do you mind, tell me,
    telling me, tell us, let me know, letting me know, remind me, show me, give me, give us, do you know,
    do you remember, do you recall, do you happen to know, do you happen to remember, did you happen to notice,
    i wonder, i was wondering, i am wondering, i would like to know, i had like to know, i want to know, i need to know,
    i am curious, i forgot, may i ask, can i ask, any idea, any chance, remember, recall, confirm, explain,
    is it true that, i would like, i had like, just checking, let me check, let us see, i want, i need, and, but, now
""")
_PADDING = phrases("""
    please, kindly, thanks a lot, thanks, thank you, cheers, for me, by any chance, if you do not mind, if possible,
    if you can, if you remember, exactly, actually, really, perhaps, maybe, again please, at all, at some point,
    at any point, at any time, so far, to date, right now, currently, at the moment, at present, these days, or not,
    in the video, in this video, during the video, in order, in chronological order, as we speak, at this moment,
    precisely, step by step, on earth, roughly, approximately, in percent, as a percentage, percentage wise, in seconds,
    not the total, not an average, not the average
""")
_VARIANTS = {
    "you": "the robot, the agent, our robot, my robot, we, ya, the drone, the rover, the humanoid, the bot",
    "before": "prior to, ahead of, earlier than, sooner than, preceding",
    "after": "later than, subsequent to, following",
    "just before": "right before, immediately before, directly before, straight before, shortly before, last before",
    "just after": "right after, immediately after, directly after, straight after, shortly after, next after, "
    "as soon as",
    "after you": "once you",
    "after that": "afterwards, afterward, after this, after doing that, after doing so",
    "where did you do that": "where did that happen, where did it happen, where did this happen",
    "what did you do after that": "what did it do after that",
    "what did you do before that": "what did it do before that",
    "before that": "beforehand, before this, before doing that",
    "then": "after a few seconds, after a couple seconds, after a couple of seconds, after a while, after a moment, "
    "when finished, when done, once done, when it is done",
    "whether": "whether or not",
    "why": "how come, for what reason, what is the reason, what was the reason, what was the reason that, "
    "what was the reason for, what is the reason for",
    "when": "at what time, what time, on what day, on which day, what day, which day, on what date, what date, "
    "at what point",
    "where": "whereabouts, in which place, in what place, at what place, at which place, to which place, to what place",
    "how often": "how many times, how frequently, on how many occasions, the number of times, number of times",
    "how long": "how much time, for how long, how many seconds, how many minutes, how many hours",
    "how far": "what distance, how many meters, how many metres, how much distance, how much ground, "
    "how many kilometres, "
    "how many kilometers, how many km",
    "last": "most recently, most recent, latest, final, very last, newest",
    "first": "very first, earliest",
    "fail": "go wrong, went wrong, gone wrong, goes wrong, not work, not succeed, not go well, mess up, messed up",
    "fail to": "not manage to, not able to, unable to, not succeed in, have trouble, had trouble",
    "happen": "take place, took place, taken place, occur, occurred, occurs, happened, happens",
    "in total": "altogether, overall, all together, in all, all in all, total, the total, combined, in sum",
    "on average": "typically, usually, normally, average, the average, mean, the mean, the typical",
    "task": "job, mission, chore, errand, episode, assignment",
    "tasks": "jobs, missions, chores, errands, episodes, assignments",
    "step": "action, activity, event, operation",
    "steps": "actions, activities, events, operations",
    "attempts": "tries, goes",
    "summarize": "summarise, sum up, recap, recap of, summary, summary of, overview, overview of, rundown, rundown of, "
    "gist, gist of, tldr, tldr of, tl dr, synopsis, synopsis of, digest, digest of, catch me up, brief me, fill me in, "
    "update me, bring me up to speed, bring me up to date, debrief, debrief me",
    "summarize today": "daily summary, daily report, daily recap, daily update",
    "summarize this week": "weekly summary, weekly report, weekly recap, weekly update",
    "summarize this month": "monthly summary, monthly report, monthly recap, monthly update",
    "photograph": "take a photo of, take a picture of, take a photograph of, took a photo of, took a picture of, "
    "taken a photo of, taken a picture of, take photos of, take pictures of, take a snapshot of",
    "you do": "you get up to, you got up to",
    "happen to": "became of, become of",
    "going to": "on your way to, on the way to, en route to",
    "except": "except for, apart from, aside from, other than, besides, excluding, not counting, "
    "not including, "
    "that was not, that were not, that is not",
    "but not": "but did not, but never, but have not, but not yet, and not, that you did not, that you have not",
    "each time": "respectively, individually, separately, 1 by 1, each 1, on each occasion, run by run",
    "most": "more than any other, more than anything else, more often than any other",
    "each": "each kind of, each type of, every kind of, every type of",
    "versus": "vs, compared to, compared with, as opposed to",
    "weekday": "day of the week",
    "which weekday": "which day of the week, what day of the week, on which day of the week, on what day of the week",
    "really did you": "did you really, did you actually, did you truly",
    "really happen": "really happen, actually happen, truly happen",
    "how long ago": "how many minutes ago, how many hours ago, how many seconds ago",
    "briefly": "in a few words, in short, in brief, in a nutshell, in a sentence",
    "happen before": "come before, came before",
    "happen after": "come after, came after",
    "you going": "you headed, you heading",
    "why did you cancel": "why did you stop",
    "cancel": "give up, give up on, gave up, gave up on, given up, given up on",
    "narrate": "walk me through, take me through, talk me through, recount",
    "how many": "number of, the number of",
    "get to": "make it to, made it to",
    "where have you gone": "where have you been",
    "see": "saw, seen, spot, spotted, notice, noticed, observe, observed, sight, sighted, come across, came across, "
    "encounter, encountered, detect, detected",
    "collide": "collide with anything, collide with something, bump into anything, bump into something, "
    "crash into anything, run into anything, hit an obstacle, hit any obstacles, bump into an obstacle, "
    "run into an obstacle, collide with an obstacle, have an accident, have any accidents",
    "have any problems": "run into trouble, run into any trouble, run into problems, run into any problems, "
    "run into any issues",
    "recoveries": "recovery behaviours, recovery behaviors, recovery actions, recovery attempts",
    "recovery": "recovery behaviour, recovery behavior, recovery action",
    "goal": "navigation goal, nav goal, navigate to pose goal, goal pose, goal position",
    "goals": "navigation goals, nav goals, navigate to pose goals, move base goals",
    "hand": "gripper, hands, grippers",
}
_Rewrites = dict[str, list[tuple[Words, Words]]]


def _by_first_word(pairs: list[tuple[Words, Words]]) -> _Rewrites:
    table: _Rewrites = defaultdict(list)
    for phrase, replacement in sorted(pairs, key=lambda pair: -len(pair[0])):
        table[phrase[0]].append((phrase, replacement))
    return dict(table)


_REWRITES = _by_first_word(
    [(phrase, ()) for phrase in _PADDING]
    + [(phrase, tuple(plain.split())) for plain, variants in _VARIANTS.items() for phrase in phrases(variants)]
    + [(phrase, phrase) for phrase in phrases("in total, on average")]
)
WORDS = frozenset(
    word for phrase in (*_OPENINGS, *(p for pairs in _REWRITES.values() for p, _ in pairs)) for word in phrase
)
_COUNTED = (("times",), ("days",), ("minutes",), ("hours",))
_OPENING_WORDS = frozenset(phrase[0] for phrase in _OPENINGS)
_TAKING = {"taking": "take", "removing": "remove", "retrieving": "retrieve"}
WITH_YOU = {"is": "are", "was": "were", "has": "have", "does": "do"}
_NEVER_STARTS_A_NAME = DETERMINERS | AUXILIARIES | {"in", "on", "to", "at", "up", "of", "you", "it", "and", "or", ","}


def normal_form(text: str, lexicon: Lexicon, grammar_words: Collection[str]) -> tuple[Words, dict[str, str]]:
    """And what was typed for each word that was rewritten."""

    def is_known(word: str) -> bool:
        return (
            word in grammar_words
            or word in lexicon.verbs.forms
            or not {word, singular(word)}.isdisjoint(lexicon.nouns.words)
            or lexicon.nouns.knows((word,))
            or lexicon.verbs.action_named(word) is not None
            or word in lexicon.task_words
        )

    def known() -> list[str]:
        return [*grammar_words, *lexicon.verbs.forms, *lexicon.nouns.words]

    def as_one_word(name: re.Match[str]) -> str:
        joined = re.sub("[_-]", "", name[0])
        is_action = "_" in name[0] and lexicon.verbs.action_named(joined.lower())
        return joined if is_action and not lexicon.nouns.is_recorded((joined.lower(),)) else name[0]

    words = _with_names_joined(split_words(re.sub(r"[\w-]+", as_one_word, text) if "_" in text else text), lexicon)
    if sum(word.isalpha() and not is_known(word) for word in words) > MOST_STRANGE_WORDS:
        raise NotUnderstoodError("too many of its words are new to me")
    mended = tuple(word if " " in word else corrected(word, is_known, known) for word in words)
    if mended != words or any(" " in word for word in words):
        words = _with_names_joined(mended, lexicon)
    words, originals = _rewritten(words, lexicon)
    return _plainly_told(_plainly_asked(_without_openings(words)), lexicon), originals


def _with_names_joined(words: Words, lexicon: Lexicon) -> Words:
    """ "butter knife" becomes one word, so that no part of a name is read as grammar."""
    joined, at, keys = [], 0, [word_key(word) for word in words]
    while at < len(words):
        end = at + 1 if words[at] in _NEVER_STARTS_A_NAME else min(at + LONGEST_NAME, len(words))
        while end > at + 1 and not (
            (lexicon.nouns.knows_key("".join(keys[at:end])) or words[at:end] in lexicon.task_names_with_times)
            and not (words[end - 1].isdecimal() and words[end : end + 1] in _COUNTED)
        ):
            end -= 1
        joined.append(" ".join(words[at:end]))
        at = end
    return tuple(joined)


def _rewritten(words: Words, lexicon: Lexicon) -> tuple[Words, dict[str, str]]:
    result: list[str] = []
    at, originals = 0, {}
    while at < len(words):
        if not (rules := _REWRITES.get(words[at], ())) and words[at] != "you":
            result.append(words[at])
            at += 1
            continue
        phrase, plain = next((rule for rule in rules if starts_with(words, rule[0], at)), (words[at : at + 1],) * 2)
        is_a_name = plain != phrase and (lexicon.nouns.is_recorded(phrase) or lexicon.verbs.is_recorded(phrase))
        if plain == ("you",):  # "the drone" is the one that is asked, unless it has handled one
            is_a_name = phrase[-1] not in ("robot", "agent") and lexicon.nouns.is_recorded(phrase[-1:])
            result[-1:] = [WITH_YOU.get(word, word) for word in result[-1:]] if not is_a_name else result[-1:]
        elif phrase == ("in", "order"):  # "in order 17"
            is_a_name = "order" in lexicon.task_words and "".join(words[at + 2 : at + 3]).isdecimal()
        result += phrase if is_a_name else plain
        if len(plain) == 1 and plain != phrase and not is_a_name:
            originals[plain[0]] = " ".join(phrase)
        at += len(phrase)
    return tuple(result), originals


def _without_openings(words: Words) -> Words:
    words = trimmed(words)
    while words and words[0] in _OPENING_WORDS:
        if not (opening := next((phrase for phrase in _OPENINGS if words[: len(phrase)] == phrase), None)):
            break
        words = trimmed(words[len(opening) :])
    if words[:1] in (("give",), ("provide",), ("write",)) and "summarize" in words:
        words = words[1:]
    if words[-2:] in ((",", "robot"), (",", "right"), (",", "buddy")):
        words = words[:-2]
    return ("whether", *words[1:]) if words[:1] == ("if",) else words


def _plainly_told(words: Words, lexicon: Lexicon) -> Words:
    """ "The black and white pen you see" is one pen, and "before taking it out" tells what came next."""
    if words[:2] != ("did", "you"):
        return words
    for at in range(3, len(words) - 1):
        last, (word, *rest) = words[at - 1], words[at:]
        if word == "and" and {last, rest[0]} <= set(COLOURS) and rest[1:] and singular(rest[1]) == rest[1]:
            return _plainly_told((*words[:at], *rest), lexicon)
        if (word, rest[0]) == ("you", "see") and lexicon.nouns.knows((last,)):
            return _plainly_told((*words[:at], *rest[1:]), lexicon)
        if word == "before" and rest[0] in _TAKING and rest[1:2] == ["it"] and "or" not in words:
            return (*words[:at], ",", "then", _TAKING[rest[0]], *rest[1:])
    return words


def _plainly_asked(words: Words) -> Words:
    """ "Didn't you dock?" asks what "did you dock?" asks. After "did you not dock?", a yes could mean either."""
    is_leading = words[1:2] == ("not",) and words[0] in AUXILIARIES - {"can", "could"}
    has_subject = not {"you", "it", "there", "the", "your"}.isdisjoint(words[2:3])
    return (words[0], *words[2:]) if is_leading and has_subject else words
