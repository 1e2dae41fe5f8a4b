"""The verbs that a question may use, tied to the actions in a memory."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, lru_cache

from envqa.english.lexicon.site import Site
from envqa.english.lexicon.terms import Verb
from envqa.english.lexicon.verbs import (
    ACTION_FAMILIES,
    FAMILIES,
    FILLERS,
    HOUSEHOLD_VERBS,
    NOUNS_OF_VERBS,
    PARTICLES,
    PREPOSITIONS_OF_VERBS,
    STATE_WORDS,
    Family,
)
from envqa.english.lexicon.words import AUXILIARIES, Words, gerund, noun_key, phrases, split_name, verb_forms
from envqa.ithor.actions import Action, action_named
from envqa.query.senses import Category, Effect, Relation, Sense

_FAMILY_OF = {
    " ".join(phrase): name for name, family in FAMILIES.items() for phrase in phrases(f"{name}, {family.synonyms}")
}
_CATEGORIES = {"collide": Category.COLLISION, "recover": Category.RECOVERY, "load": Category.LOADING}


@lru_cache(maxsize=4096)
def sense_of(action: str) -> Sense:
    """Reads `LoadDishwasher` as the verb "load", which implies a dishwasher."""
    if (manner := action.removesuffix("_recovery")) not in (action, "") and not manner.endswith("_recovery"):
        return replace(
            sense_of(manner), family="recover", effect=Effect.NONE, state="", category=Category.RECOVERY, may_go=False
        )  # as Nav2's
    action = action_named(action) or action
    verb, relation = HOUSEHOLD_VERBS.get(action, ("", Relation.TO))
    implied: Words = ()
    if not verb:
        verb, implied = _verb_and_object(split_name(action) or (action.lower().strip() or "do",))
    name = _FAMILY_OF.get(verb) or _FAMILY_OF.get(verb.split()[0], verb)
    if implied and name in ("pick up", "put") and verb in ("take", "get", "set", "leave", "return"):
        name = "go" if verb == "return" else verb + "*"  # take_photo and set_speed move nothing
    name, family = ACTION_FAMILIES.get(verb, (name, FAMILIES.get(name, Family())))
    if action == Action.EMPTY:  # pours out a liquid, and leaves any object where it is
        family = replace(family, effect=Effect.NONE)
    is_stall = action.lower().removeprefix("get_") in ("stuck", "blocked")
    return Sense(
        verb=verb,
        family=name,
        implied="_".join(implied),
        relation=relation,
        effect=family.effect,
        state=family.state,
        category=Category.STALL if is_stall else _CATEGORIES.get(name, Category.OTHER),
        may_go=verb == "move" and not implied,
        is_at=verb in PREPOSITIONS_OF_VERBS,
    )


class _Senses(dict[str, Sense]):
    def __missing__(self, action: str) -> Sense:
        return sense_of(action)


def _verb_and_object(words: Words) -> tuple[str, Words]:
    if words[0] == "move" and words[1:2] in (("to",), ("base",)):
        words = ("go", *words[1:])
    if words[0] == "takeoff":
        words = ("take", "off", *words[1:])
    base = words[-1:] if words[-2:] == ("to", "base") else ()  # a place, unlike that of move_base
    words = tuple(word for word in words if word not in FILLERS) + base or words
    length = next((n for n in (3, 2) if " ".join(words[:n]) in _FAMILY_OF), 0)
    if not length and words[0] not in _FAMILY_OF and words[-1] in _FAMILY_OF:
        return words[-1], words[:-1]  # gripper_open
    if not length and len(words) > 2 and f"{words[0]} {words[-1]}" in _FAMILY_OF:
        return f"{words[0]} {words[-1]}", words[1:-1]  # turn_light_on
    length = length or 1 + (len(words) > 1 and words[1] in PARTICLES)
    head = words[0] if words[0] in _FAMILY_OF else _common_forms().get(words[0], words[0])
    return " ".join((head, *words[1:length])), words[length:]


@cache
def _common_forms() -> dict[str, str]:
    heads = sorted({phrase.split()[0] for phrase in _FAMILY_OF})
    forms = {form: head for head in heads for form in verb_forms(head)} | {head: head for head in heads}
    nouns = {form: verb for noun, verb in NOUNS_OF_VERBS.items() for form in (noun, noun + "s", noun[:-1] + "ies")}
    return forms | nouns


class VerbLexicon:
    def __init__(self, actions: frozenset[str], site: Site, actors: frozenset[str]) -> None:
        self.senses = _Senses({action: replace(sense_of(action), actors=actors) for action in actions})
        self.states = {phrase: state for state, words in STATE_WORDS.items() for phrase in phrases(words)}
        self._own: dict[str, set[str]] = defaultdict(set)  # a verb, and the actions that it spells
        self._whole: dict[str, set[str]] = defaultdict(set)  # an action's whole name, as one word
        self._apply(site)
        for action, sense in self.senses.items():
            self._own[sense.verb].add(action)
            self._whole[noun_key(split_name(action))].add(action)
            name, family = ACTION_FAMILIES.get(sense.verb, ("", Family()))
            if sense.category is Category.RECOVERY:  # its family is "recover", but backing up is still reversing
                name, family = sense.verb, FAMILIES.get(sense.verb, Family())
            for synonym in phrases(family.synonyms) if name == sense.verb else ():
                self._own[" ".join(synonym)].add(action)
        self._verbs: dict[str, Verb] = {}
        self._endings: dict[str, list[Words]] = defaultdict(list)
        for head, *ending in map(str.split, dict.fromkeys([*self._own, *_FAMILY_OF])):
            self._endings[head].append(tuple(ending))
        own_heads = {verb.split()[0] for verb in self._own} - AUXILIARIES
        self.forms = {form: head for head in own_heads for form in verb_forms(head)} | _common_forms()
        self.forms |= {form: head for head in own_heads for form in (head, gerund(head) + "s")}  # "landings"

    def _apply(self, site: Site) -> None:
        for entry in site.actions:
            key = noun_key(split_name(entry.name))
            actions = [action for action in self.senses if noun_key(split_name(action)) == key]
            for action in actions:
                sense = self.senses[action]
                self.senses[action] = replace(
                    sense, effect=entry.effect or sense.effect, state=entry.state or sense.state
                )
                if entry.effect in (Effect.PUT, Effect.TAKE, Effect.GO) and sense.effect is not entry.effect:
                    family = {Effect.PUT: "deliver", Effect.TAKE: "fetch", Effect.GO: "go"}[entry.effect]
                    self.senses[action] = replace(self.senses[action], family=family, implied="")
            for synonym in entry.synonyms:
                self._own[" ".join(split_name(synonym))].update(actions)
            if entry.state:
                self.states.setdefault(split_name(entry.state), entry.state)

    @staticmethod
    def synonyms(verb: Verb) -> list[Words]:
        return [tuple(phrase.split()) for phrase, family in _FAMILY_OF.items() if family == verb.family]

    def is_recorded(self, words: Words) -> bool:
        return bool(self._own.get(" ".join((self.forms.get(words[0], words[0]), *words[1:]))))

    def endings(self, head: str) -> list[Words]:
        """What may follow a verb as part of it, such as "up" after "pick", longest first."""
        return sorted(self._endings.get(head, ()), key=len, reverse=True)

    def verb(self, words: str) -> Verb:
        if words not in self._verbs:
            self._verbs[words] = self._verb(words)
        return self._verbs[words]

    def _verb(self, words: str) -> Verb:
        """The verb's own actions if there are any, so that a robot which both scans and inspects keeps them apart."""
        own = frozenset(self._own.get(words, ()))
        family = _FAMILY_OF.get(words) or (self.senses[min(own)].family if own else words)
        if own and self.senses[min(own)].verb in ACTION_FAMILIES:
            family = self.senses[min(own)].family
        implied_by = {" ".join(phrase) for phrase in phrases(FAMILIES.get(family, Family()).implied_by)}
        if words in ("take", "remove"):
            implied_by.add("move")  # out of something
        implying = self._of_families(implied_by)
        if FAMILIES.get(family, Family()).effect in (Effect.GO, Effect.TAKE) or words == family == "put":
            implying |= self._of_families({family})
        if family == "pick up":
            implying = frozenset(
                a for a in implying if self.senses[a].family != "move" or self.senses[a].relation is Relation.FROM
            )
        if family == "toggle":
            implying = frozenset(a for a in implying if a.lower() == Action.TOGGLE.lower()) or implying
        actions = (own if words != "recover" else None) or self._of_families({family})
        return Verb(words, family, actions, implying - actions, literal=bool(own) or words == family)

    def action_named(self, word: str) -> Verb | None:
        """For PDDL's own spelling: `pickupobject`, `hand_over_object`."""
        actions = frozenset(self._whole.get(noun_key((word,)), ()))
        if word in self.forms or not (actions or action_named(word)):
            return None
        sense = self.senses[min(actions)] if actions else sense_of(word)
        return Verb(f"{sense.verb} {sense.implied.replace('_', ' ')}".strip(), sense.family, actions)

    def _of_families(self, families: set[str]) -> frozenset[str]:
        return frozenset(action for action, sense in self.senses.items() if sense.family in families)
