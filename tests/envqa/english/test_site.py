import pytest

from envqa.answering.log import LogAnswerer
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


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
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
        (b"object:\n  a: [b]", "unknown key 'object'; did you mean objects"),
        (b"actions:\n  a: {effect: teleport}", r"actions\.a: the effect should be one of none, take, put"),
        (b"objects:\n  a: {b: c}", r"objects\.a: expected a list of words"),
        (b"objects:\n  a: [b\n  c: d", "line 3: not valid YAML"),
        (b"- a", "expected lines of the form"),
        (b"objects:\n  a: [caf\xe9]", "not YAML text"),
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


def test_a_site_names_its_robots(tmp_path):
    (tmp_path / "site.yaml").write_text("robots: [Spot]")
    robot = Robot(episode("e", "", "2026-03-31T08:00:00+02:00", "5 pick spot cup"), tmp_path / "site.yaml")
    assert robot.says("what are you holding?") == "cup"
