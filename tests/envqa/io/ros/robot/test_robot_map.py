import codecs
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from envqa.io.ros.robot.robot_map import Place, read_robot_map
from envqa.records import InputError
from tests.conftest import ROOT
from tests.envqa.io.ros.robot.traffic import EXECUTING, SUCCEEDED, Traffic

EXAMPLE = (ROOT / "config" / "robot.example.yaml").read_text()
DIAGNOSIS = "diagnostic_msgs/msg/DiagnosticArray"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("robot") / "robot.yaml"

    def read(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_robot_map(path)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        codecs.BOM_UTF16_BE + EXAMPLE.encode("utf-16-be"),
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.replace("\n", "  \n").rstrip(),
        EXAMPLE.replace(" ", "\u00a0"),
        f"---\n{EXAMPLE}\n\n",
    ],
    ids=["bom", "utf-16", "utf-16-be", "crlf", "spaces", "nbsp", "document"],
)
def test_a_file_as_people_save_it_reads_the_same(read, robot, saved):
    assert read(saved) == robot


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("place: {a: [1, 2]}", "unknown field `place`; the choices are name, places, frame, topics"),
        ("places: {a: [1]}", r"places\.a: expected metres"),
        ("places: {a: [1, nan]}", "finite"),
        ("places: {a: {x: 1, y: 2, radius: 0}}", "radius"),
        ("places:\n  a: [1, 2]\n  a: [3, 4]", "line 3: .*'a' is given twice"),
        ("topics: {/a: }", "expected a step"),
        ("topics: {/a: {step: b, wen: {a: 1}}}", r"topics\./a: .*`wen`; the choices are step, when, while"),
        ("frame: !!int map", "not valid YAML"),
        ("topics: {/a b: bump}", "not a topic's name"),
        ("topics: {/a: {step: {data}}}", "put quotes"),
        ("topics: {/a: 'bump {a b}'}", "braces"),
        ("topics: {/a: {step: b, outcome: bad}}", "one of succeeded"),
        ("topics: {/a: {step: b, when: {a: 1}, while: {a: 1}}}", "not both"),
        ("topics: {/a: [" + "b," * 1001 + "]}", "limit of 1,000 rules"),
        ("topics:\n\t/a: b", "line 2: not valid YAML"),
        ("#" * 2**20 + "\n", "limit of 1 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_refused_with_its_place_and_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"robot\.yaml.*{cause}"):
        read(text)


KEYS = st.sampled_from(["places", "topics", "frame", "x", "y", "radius", "step", "when", "while", "outcome", "/a", "b"])
LEAVES = st.one_of(st.none(), st.floats(), st.text(max_size=8), st.sampled_from(["bump", "go {data}", "failed"]))


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)))
def test_any_document_is_read_or_refused(read, document):
    for nested in (document, {"places": {"a": document}}, {"topics": {"/a": document}}):
        with suppress(InputError):
            assert all(place.radius > 0 for place in read(yaml.safe_dump(nested)).places)


@given(st.from_regex(r"[a-z]\w{0,9}", fullmatch=True), st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
def test_a_place_is_read_as_written_and_holds_its_own_centre(read, name, x, y):
    robot = read(yaml.safe_dump({"places": {name: [x, y]}}))
    assert robot.places == (Place(name, x, y),)
    assert (robot.place_at(x, y, "map"), robot.place_at(x + 1.01, y, "map"), robot.place_at(x, y, "odom")) == (
        name,
        "",
        "",
    )


def test_the_smallest_place_wins(read):
    robot = read("places: {hall: {x: 0, y: 0, radius: 9}, desk: [.9, 0.]}")
    assert [robot.place_at(x, 0, "/map") for x in (0, 5)] == ["desk", "hall"]


def test_a_state_is_one_step_for_as_long_as_it_holds(robot):
    traffic = Traffic()
    for second, pressed in enumerate([False, True, True, True, False, True]):
        traffic.add(second, "/robot1/emergency_stop", "std_msgs/msg/Bool", data=pressed)
    recording = traffic.record(robot)
    assert recording.story == ["stop: succeeded", "stop: unknown"]
    assert recording.steps[0].end - recording.steps[0].start == 3 * 10**9


def test_fields_choose_the_rule_and_fill_the_step_as_text(read):
    rule = "{step: 'check {status.0.name}', when: {status.0.level: 2}, outcome: failed, reason: '{status.0.message}'}"
    traffic = Traffic()
    for second, status in enumerate([[], [{"level": 0}], [{"level": 2, "name": "left (wheel); x", "message": "hot"}]]):
        traffic.add(second, "/diagnostics", DIAGNOSIS, status=status)
    (step,) = traffic.record(read(f"topics: {{/diagnostics: {rule}}}")).steps
    assert (step.args, step.outcome, step.reason) == (("left_wheel_x",), "failed", "hot")


@pytest.mark.parametrize("field", ["value", "__class__"])
def test_a_field_that_the_message_lacks_is_named_with_those_it_has(read, field):
    robot = read(f"topics: {{/said: 'say {{{field}}}'}}")
    with pytest.raises(InputError, match=f"'{field}', but the fields there are: data"):
        Traffic().add(0, "/said", "std_msgs/msg/String", data="hello").record(robot)


def test_an_action_can_be_given_another_name(read):
    topic = "/fibonacci/_action/status"
    traffic = Traffic().status(0, 1, EXECUTING, topic).status(1, 1, SUCCEEDED, topic)
    assert traffic.record(read(f"topics: {{{topic}: compute series}}")).story == ["compute series: succeeded"]
