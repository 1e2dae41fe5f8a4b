"""One clause as an event, in any tense or voice: "did you put the mug in the fridge", "the mug was put away"."""

from collections.abc import Iterator

from msgspec.structs import replace

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.nouns import PORTIONS
from envqa.english.lexicon.terms import Thing, Verb
from envqa.english.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    Words,
    participles,
    singular,
    starts_with,
    trimmed,
    verb_forms,
    word_set,
)
from envqa.english.parse.complements import read_complements
from envqa.english.parse.marks import NO_MARKS, Marks, leading_marks, read_marks
from envqa.english.parse.phrases import preposition_at, read_thing
from envqa.english.parse.tree import ANY_EVENT, ANYTHING, Event, Link
from envqa.query.senses import Relation
from envqa.query.sources import RUNNING, Tasks

LONGEST_TAIL = 6  # words of marks that may end a clause: "for the very first time"
THAT = Event(aside=("that",))  # the step of the last answer, until the conversation is consulted

_ANY_VERB = word_set("touch touched touching handle handled handling use used using interact interacted manipulate")
_LIGHT_ENDINGS = word_set("make made take took")
_NOT_A_TAIL = word_set("to of for by that the a an your any anything something everything can")
_PARTICLE_ONLY = word_set("up down back away out off over dirty")
_NOT_A_DELIVERY = word_set("left right next from out off close closer closest nearest")
_PASSIVE = word_set("get got were are been")
CLAUSE_WORDS = _ANY_VERB | verb_forms("receive")


def read_event(words: Words, lexicon: Lexicon) -> Event | None:
    words = trimmed(words)
    found = None
    for length in range(min(LONGEST_TAIL, len(words)), -1, -1):
        body, tail = words[: len(words) - length], words[len(words) - length :]
        if tail and (tail[-1] in _NOT_A_TAIL or read_marks(tail, NO_MARKS) is None):
            continue
        for marks, at in reversed(leading_marks(body)):
            all_marks = read_marks(tail, marks)
            event = None if all_marks is None else _event(body[:at], body[at:], all_marks, lexicon)
            if event and (event.tasks or all(thing.known for thing in event.things)):
                return event
            found = found or event
    return found


def _event(lead: Words, words: Words, marks: Marks, lexicon: Lexicon) -> Event | None:
    if not words:
        return marks.on(ANY_EVENT)
    if words in (("it",), ("this",)):
        return replace(marks.on(THAT), literal=marks.outcomes is None)
    event = _active(words, lexicon) or _without_verb(lead, words, lexicon)
    if event is None and words[0] == "it" and "did" in lead:
        return read_event((*lead, *words[1:]), lexicon)  # "it" is the robot
    if event is None and "you" not in lead:
        event = _seen_from_the_thing(words, lexicon)
    is_active = (
        "you" in lead and marks.outcomes is None and not {"get", "got", "have", "had"} & set(lead[lead.index("you") :])
    )
    if event is None and not is_active and (passive := _passive(words, marks, lexicon)):
        event, marks = passive
    if not preposition_at(words, 0) and (tasks := lexicon.tasks_called(words)):
        event = replace(event, tasks=tasks) if event else Event(tasks=tasks, records=Tasks)
    if event is None or _is_misread(lead, words, event):
        return None
    if event.verb and event.thing and not (event.thing.known or event.tasks):
        event = replace(event, tasks=lexicon.tasks_about(words))  # "bring lunch", which only a task's name has
    if event.verb and not (event.verb.actions or event.verb.implying or event.things or event.tasks):
        called = map(lexicon.tasks_called, lexicon.verbs.synonyms(event.verb))  # "charge", for the task "recharge"
        event = replace(event, tasks=frozenset().union(*called))
    if words[0].endswith("ing") and {"are", "is", "am"} & set(lead) and marks.outcomes is None:
        marks = replace(marks, outcomes=RUNNING)
    return marks.on(event)


def _is_misread(lead: Words, words: Words, event: Event) -> bool:
    """The robot sticks nothing in "did you get stuck", and hands nothing in "did the hand slip"."""
    verb = event.verb
    if verb and not verb.literal and (words[1:2] == ("stuck",) or (words[0] == "stuck" and not event.thing)):
        return True
    if verb is None or event.tasks or not lead:
        return False
    if lead[-1] in ("the", "your"):
        return words[1:2] != ("of",) and len(words) == 2 and bool(event.thing and not event.thing.known)
    if words[0] in ("get", "got") and len(words) == 2 and event.thing and not event.thing.known:
        return words[1].endswith("ed") or words[1] in ("stuck", "lost")
    is_passive = "you" in lead and not _PASSIVE.isdisjoint(lead[-2:])
    return is_passive and words[0] in participles(verb.words.split()[0]) and not (verb.literal or event.thing)


def _active(words: Words, lexicon: Lexicon) -> Event | None:
    if words[0] not in lexicon.verbs.forms and words[1:] and words[1] in lexicon.verbs.forms:  # "shrink wrapped"
        compound = words[0] + lexicon.verbs.forms[words[1]]
        words = (compound, *words[2:]) if lexicon.verbs.action_named(compound) else words
    if verb := lexicon.verbs.action_named(words[0]):
        return _in_pddl(verb, words[1:], lexicon) or _with_complements(verb, words[1:], lexicon)
    if words[0] in _ANY_VERB and "up" not in words and not lexicon.verbs.is_recorded(words[:1]):
        if "to" in words and (event := _with_tool(words, lexicon)):
            return event
        thing = (
            read_thing(words[1 + (words[1:2] == ("with",)) :], lexicon)
            if words[1:] not in ((), ("with",))
            else ANYTHING
        )
        return Event(thing=thing) if thing else None
    for verb, rest in _verbs(words, lexicon):
        if event := _with_complements(verb, rest, lexicon):
            return event
    return None


def _with_tool(words: Words, lexicon: Lexicon) -> Event | None:
    """ "Use the knife to slice the bread" is "slice the bread with the knife"."""
    at = words.index("to")
    is_use = words[0].startswith("us") and words[at + 1 :] and words[at + 1] not in _ANY_VERB
    return _active((*words[at + 1 :], "with", *words[1:at]), lexicon) if is_use else None


def _verbs(words: Words, lexicon: Lexicon) -> Iterator[tuple[Verb, Words]]:
    """Each verb that the words may begin with, and the other words. A particle may stand after the object."""
    head, rest = lexicon.verbs.forms.get(words[0]), words[1:]
    if head is None:
        return
    if head in ("take", "make") and (named := _noun_of_a_verb(rest, lexicon)):
        yield from _verbs(named, lexicon)
    if head == "take" and "to" in rest and _NOT_A_DELIVERY.isdisjoint(rest):
        yield replace(lexicon.verbs.verb("deliver"), literal=False), rest  # "take the towels to ward 3"
    if words == ("moving",) or (head == "move" and not rest and not lexicon.verbs.is_recorded((head,))):
        yield replace(lexicon.verbs.verb("go"), words="move", with_object=lexicon.verbs.verb(head)), rest
    if head in ("get", "move", "return") and rest[:1] in (("to",), ("into",), ("back",)):
        yield replace(lexicon.verbs.verb("go"), with_object=lexicon.verbs.verb(head)), rest
    for ending in lexicon.verbs.endings(head):
        verb = lexicon.verbs.verb(" ".join((head, *ending)))
        is_out_of = ending == ("out",) and "of" in rest and rest[rest.index("of") - 1] == "out"
        if starts_with(rest, ending) and not (is_out_of and rest[1:2] == ("of",)):
            yield verb, rest[len(ending) :]
        elif len(ending) == 1 and not is_out_of:
            for at in range(len(rest) - 1, 0, -1):
                if rest[at] == ending[0] and (
                    ending[0] in _PARTICLE_ONLY - {"off"} or not _starts_a_thing(rest[at + 1 :], lexicon)
                ):
                    yield verb, rest[:at] + rest[at + 1 :]
    if head == "pick" and "up" in rest:
        yield lexicon.verbs.verb("pick up"), tuple(word for word in rest if word != "up")


def _noun_of_a_verb(words: Words, lexicon: Lexicon) -> Words:
    """To take "a reading from the gauge" is to read the gauge."""
    words = words[bool(words) and words[0] in DETERMINERS :]
    verb = singular(words[0]) if words else ""
    if verb in PORTIONS:  # to take a slice of bread is not to slice it
        return ()
    if not lexicon.verbs.is_recorded((verb,)) or lexicon.nouns.is_recorded((verb,)) or verb in participles(verb):
        return ()
    return (verb, *words[1 + (words[1:2] == ("from",)) :]) if words[1:2] in ((), ("of",), ("from",), ("to",)) else ()


def _starts_a_thing(words: Words, lexicon: Lexicon) -> bool:
    return bool(words) and (words[0] in DETERMINERS | {"of", "top"} or lexicon.nouns.knows(words[:1]))


def _with_complements(verb: Verb, words: Words, lexicon: Lexicon, subject: Thing | None = None) -> Event | None:
    if words[:1] == ("of",):  # "the inspection of valve 3"
        words = words[1:]
    if words[:2] in (("went", "to"), ("go", "to"), ("gone", "to")):  # "how many deliveries went to ward 3"
        words = words[1:]
    if words[-1:] and words[-1] in _LIGHT_ENDINGS and read_marks(words[:-1], NO_MARKS) == NO_MARKS:
        words = ()  # "how many deliveries did you make"
    event = read_complements(verb, words, lexicon, subject)
    if event is None or verb.actions:
        return event
    has_goal = any(link.relation is Relation.TO for link in event.links)
    if verb.family == "discard" or (verb.family == "throw" and has_goal):  # with no such step, it is a way of putting
        links = event.links if has_goal else (Link(Relation.TO, lexicon.nouns.thing(("trash",)), "in"), *event.links)
        return replace(event, verb=lexicon.verbs.verb("put"), links=links, literal=False)
    return event


def _in_pddl(verb: Verb, words: Words, lexicon: Lexicon) -> Event | None:
    """`putobject mug fridge`"""
    if len(words) < 2 or not all(lexicon.nouns.knows((word,)) for word in words):
        return None
    first, *others = (lexicon.nouns.thing((word,)) for word in words)
    relation = next((lexicon.verbs.senses[action].relation for action in verb.actions), Relation.TO)
    return Event(
        verb=verb,
        thing=first,
        links=tuple(
            Link(relation, thing, "at" if relation is Relation.TO else relation.rstrip("_")) for thing in others
        ),
    )


def _without_verb(lead: Words, words: Words, lexicon: Lexicon) -> Event | None:
    """What follows "do" or "happen": "with the mug", "in the kitchen"."""
    if "you" in lead and {"were", "been", "are"} & set(lead) and "doing" not in lead and words[0] in ("in", "at", "to"):
        return read_complements(replace(lexicon.verbs.verb("go"), words="be"), words, lexicon, None)
    if not {"do", "did", "done", "doing", "happen", "fail", "failed", "steps", "step"} & set(lead):
        return None
    if words[0] == "with" or (lead[-1] == "to" and lead[-2:-1] not in (("get",), ("got",))):
        thing = read_thing(words[words[0] == "with" :], lexicon)
        return Event(thing=thing) if thing and (thing.known or words[0] == "with" or words[0] in DETERMINERS) else None
    place = read_thing(words[1:], lexicon) if words[0] in ("in", "at", "on") else None
    return Event(links=(Link(Relation.TO, place, words[0]),)) if place and place.known else None


def _seen_from_the_thing(words: Words, lexicon: Lexicon) -> Event | None:
    """ "The nurse got the insulin" and "the sheets went to ward 1" tell of a delivery."""
    for at, word in enumerate(words[1:], 1):
        head, rest = "get" if word in verb_forms("receive") else lexicon.verbs.forms.get(word), words[at + 1 :]
        subject = read_thing(words[:at], lexicon) if head in ("get", "go", "arrive", "reach", "come") else None
        if subject is None or not subject.names:
            continue
        if rest == ("from",):
            return Event(verb=lexicon.verbs.verb("pick up"), thing=subject)
        verb = replace(lexicon.verbs.verb("deliver"), literal=False)
        verb = replace(verb, actions=verb.actions | verb.implying, implying=frozenset())
        if head == "get" and rest[:1] not in (("to",), ("into",)):
            event = read_complements(verb, rest, lexicon, None)
            is_sound = event and not event.links and all(thing.known for thing in event.things)
            return replace(event, links=(Link(Relation.TO, subject, "to"),)) if event and is_sound else None
        return read_complements(verb, ("to", *rest) if head == "reach" else rest, lexicon, subject)
    return None


def _passive(words: Words, marks: Marks, lexicon: Lexicon) -> tuple[Event, Marks] | None:
    """The thing comes first: "the door was opened", "the door did not open", "the towel delivery"."""
    for at in range(1, len(words)):
        head = lexicon.verbs.forms.get(words[at])
        if head is None or words[at] in AUXILIARIES:
            continue
        is_last = at == len(words) - 1
        stands_alone = is_last and (words[at] != head or marks.outcomes or words[0] in ("the", "it"))
        if not (stands_alone or words[at] in participles(head)):
            continue
        for end in range(1, at + 1):
            subject, all_marks = read_thing(words[:end], lexicon), read_marks(words[end:at], marks)
            if subject is None or all_marks is None or "you" in words[end:at]:
                continue
            for verb, rest in _verbs(words[at:], lexicon):
                thing = None if subject.is_any else subject
                if event := _with_complements(verb.with_object or verb, rest, lexicon, thing):
                    return event, all_marks
    return None
