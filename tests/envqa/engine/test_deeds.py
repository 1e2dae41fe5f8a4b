"""What lets the index answer for the test of a deed must hold of every deed."""

from itertools import product

from envqa.engine.context import Context
from envqa.engine.sources.deeds import fit, fits_at, is_any_action, settles_goal, tells_its_thing
from envqa.query.senses import Effect, Relation, Sense, meaning_of
from envqa.query.sources import Steps
from envqa.records import Step
from envqa.store import Store

WORDS = ("mug", "robot1", "left", "dog")
ARGS = [args for count in (1, 2, 3) for args in product(WORDS, repeat=count)]
SENSES = [
    Sense(verb=verb, family=verb, effect=effect, relation=relation, **more)
    for effect, relation in product(Effect, (Relation.TO, Relation.FROM, Relation.WITH))
    for verb, more in (("do", {}), ("walk", {}), ("do", {"may_go": True}), ("do", {"implied": "door"}))
]
SOURCES = [
    Steps(actions=actions, **{role: frozenset({name})})
    for actions, role, name in product((None, frozenset("a")), ("object", "involving", "to"), WORDS)
]


def test_a_name_at_the_position_that_settles_it_makes_any_deed_fit():
    checked = 0
    for source, sense in product(SOURCES, SENSES):
        if (position := fits_at(source, sense)) is not None:
            for args in (args for args in ARGS if args[position] in (source.object or source.involving or source.to)):
                assert fit(source, meaning_of(sense, args)) == [], (source, sense, args)
                checked += 1
    assert checked > 1000


def test_a_deed_that_settles_its_goal_fits_only_if_it_names_it():
    source = Steps(actions=frozenset("a"), object=frozenset({"mug"}), to=frozenset({"dog"}))
    for sense, args in product(filter(settles_goal, SENSES), ARGS):
        assert fit(source, meaning_of(sense, args)) in (None, []) and (
            "dog" in args or fit(source, meaning_of(sense, args)) is None
        )


def test_a_role_is_only_ever_in_its_slots():
    for words in (WORDS, ("mug", "left", "dog")):
        (memory := Store()).write([Step(id="s", action="a", args=words, start=0)])
        context = Context(memory, {})
        for sense, role in product(SENSES, ("thing", "subject", "destination")):
            slots = context.slots_of(role, [sense]) or (0, 1, 2)
            for args in filter(set(words).issuperset, ARGS):
                meaning = meaning_of(sense, args)
                there = {"", sense.implied, *(name for at, name in enumerate(args) if at in slots)}
                assert getattr(meaning, role) in there, (sense, args, role)
                for source in SOURCES[12:16] if role == "thing" and tells_its_thing(sense) else ():
                    assert not is_any_action(source) and (fit(source, meaning) is None or source.object & there)
