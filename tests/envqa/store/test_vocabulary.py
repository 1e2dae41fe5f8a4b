import pytest

from envqa.english.lexicon.lexicon import lexicon_of
from envqa.english.lexicon.site import Site
from envqa.records import Episode, Step
from envqa.store import Store


def step(number, action, *args):
    return Step(id=str(number), action=action, args=args, start=number, end=number + 1)


@pytest.fixture
def stores(tmp_path):
    with Store(tmp_path / "m.db") as writer:
        writer.write([step(1, "pick", "mug_1"), step(2, "pick", "cup_1")])
        with Store(tmp_path / "m.db", writable=False) as reader:
            yield writer, reader


def test_new_names_join_the_lexicon_that_there_is(stores):
    writer, reader = stores
    site = Site(objects=(("mug_2", ("my favourite",)),), robots=("Ada",))
    before = lexicon_of(reader.vocabulary(), site)
    writer.write([step(3, "rinse_sink", "ada", "mug_2"), Episode(id="e", start=3, task="morning round")])
    after = lexicon_of(reader.vocabulary(), site)
    assert after is before
    assert after.nouns.thing(("mug",)).names == {"mug_1", "mug_2"}
    assert after.nouns.thing(("favourite",)).names == {"mug_2"}
    assert after.nouns.thing(("sink",)).names == {"sink"}
    assert after.verbs.verb("rinse").actions == {"rinse_sink"} and after.verbs.senses["pick"].actors == {"ada"}
    assert after.tasks_about(("round",)) == {"morning round"}


@pytest.mark.parametrize("gone", ["1", "2"])
def test_a_removed_name_leaves_though_others_came_meanwhile(stores, gone):
    writer, reader = stores
    assert lexicon_of(reader.vocabulary(), Site()).names == {"mug_1", "cup_1"}
    writer.retract_steps([gone])
    writer.write([step(3, "pick", "pot_1")])
    assert lexicon_of(reader.vocabulary(), Site()).names == {"cup_1" if gone == "1" else "mug_1", "pot_1"}


def test_a_name_that_was_rolled_back_leaves(stores):
    writer, _ = stores
    with pytest.raises(KeyError), writer.transaction():
        writer.write([step(3, "pick", "pot_1")])
        assert "pot_1" in writer.vocabulary().objects
        raise KeyError
    writer.write([step(3, "pick", "pan_1")])
    assert writer.vocabulary().objects == {"mug_1", "cup_1", "pan_1"}
