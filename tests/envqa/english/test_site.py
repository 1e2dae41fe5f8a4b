import pytest

from envqa.answering.log import LogAnswerer
from envqa.english.lexicon.site import Site, SiteAction, read_site
from envqa.records import InputError
from tests.envqa.english.worlds import Robot, episode

SITE = """\
objects:
  bay_7: [the loading dock, Südrampe]
actions:
  marshal:
    synonyms: [park up]
    effect: put
  energise: {state: on}
  shrink_wrap:
    synonyms: cling, seal up
    state: sealed
"""
STEPS = episode("e", "", "2026-03-31T08:00:00+02:00", "5 marshal crate bay_7\n5 energise belt\n5 shrink_wrap crate")
ANSWERS = {
    "where is the crate?": "bay_7",
    "what is in the Südrampe?": "crate",
    "did you park up the crate at the loading dock?": "yes",
    "is the belt on?": "yes",
    "how often did you cling the crate?": "1",
    "is the crate sealed?": "yes",
}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("cp1252", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_site_adds_synonyms_and_effects(tmp_path, encoding, newline):
    path = tmp_path / "site.yaml"
    path.write_text(SITE, encoding=encoding, newline=newline)
    robot = Robot(STEPS, path)
    assert {question: robot.says(question) for question in ANSWERS} == ANSWERS


def test_without_the_file_none_of_that_is_known():
    robot = Robot(STEPS)
    assert all(robot.says(question) != answer for question, answer in ANSWERS.items())
    assert robot.says("have you shrink-wrapped the crate?") == "yes"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"object:\n  a: [b]", "unknown field `object`; the choices are objects, actions, robots"),
        (b"actions:\n  a: {effect: teleport}", r"actions\.a, effect: .*'teleport'; the choices are none, take, put"),
        (b"objects:\n  a: {b: c}", r"objects\.a: Expected `str . array"),
        (b"objects:\n  a: [b\n  c: d", "line 3: not valid YAML"),
        (b"- a", "Expected `object`, got `array`"),
        (b"PK\3\4\0\0", "not valid YAML"),
        (b"#" * (2**20 + 1), "larger than the limit"),
        (None, "No such file"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, message):
    path = tmp_path / "site.yaml"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=rf"site\.yaml.*{message}"):
        LogAnswerer(path)


def test_a_section_or_an_entry_may_be_left_empty(tmp_path):
    path = tmp_path / "site.yaml"
    path.write_text("robots:\nobjects:\nactions:\n  dock:\n  wipe: {state: , synonyms: [no, null]}")
    assert {read_site(path)} == {Site(actions=(SiteAction("dock"), SiteAction("wipe", ("no", "null"))))}


def test_a_site_names_its_robots(tmp_path):
    (tmp_path / "site.yaml").write_text("robots: [Spot]")
    robot = Robot(episode("e", "", "2026-03-31T08:00:00+02:00", "5 pick spot cup"), tmp_path / "site.yaml")
    assert robot.says("what are you holding?") == "cup"
