"""A real Nav2 run, asked about as its owner would. Its truth is in the data's own README."""

import json

import pytest

from tests.conftest import ROOT


@pytest.fixture
def ask(envqa, data, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")

    def ask(*questions, options=()):
        bag = data / "bags" / "nav2_gazebo_run3"
        code, out, err = envqa("ask", "-", "--from", bag, "--json", *options, given="\n".join(questions).encode())
        assert code == 0, err
        return [json.loads(line) for line in out.splitlines()], err

    return ask


def test_the_bag_alone(ask):
    expected = {
        "did you reach the goal?": "no",
        "where were you going?": "9.00,0.00",
        "how many times did you try?": "1",
        "where are you?": "3.77,0.14",
        "where were you at 02:00:03?": "0.54,-0.09",
        "how far were you from the goal?": "5.23",
        "what did you do?": "navigate 9.00,0.00",
        "summarize": "collision",
        "why did you fail?": "unknown",
        "what went wrong?": "collision, collision",
        "how many times did you collide?": "2",
        "how many times did you recover?": "unknown",
        "were there any warnings?": "unknown",
    }
    (distance, *answers), err = ask("how far did you drive?", *expected)
    assert [answer["answer"] or answer["status"] for answer in answers] == list(expected.values())
    assert float(distance["answer"]) == pytest.approx(6.04, rel=0.01)
    assert [evidence["text"][-12:] for evidence in distance["evidence"]] == ["(0.00, 0.00)", "(3.77, 0.14)"]
    assert all("with no recorded outcome" in answers[at]["sentence"] for at in (0, 7, 8))
    assert "--include-hidden-topics" in err
    assert "1970" not in json.dumps([answer["sentence"] for answer in answers])


def test_with_a_robot_file(ask):
    questions = ("how many times did you collide?", "where were you going?", "where are you?", "did you hit anything?")
    options = ("--robot", ROOT / "config" / "robot.example.yaml")
    (*answers, times), _ = ask(*questions, "list every time you collided", options=options)
    assert [answer["answer"] for answer in answers] == ["2", "loading_bay", "kitchen", "yes"]
    assert [time[11:21] for time in times["answer"].split(", ")] == ["02:00:07.2", "02:00:14.2"]  # 16.1 s and 23.1 s in


def test_what_went_wrong_in_an_owners_words(ask):
    expected = {
        "did anything go wrong?": "yes",
        "did you run into any trouble?": "yes",
        "was everything ok?": "no",
        "what went wrong?": "collision, collision",
        "did you fail?": "unknown",
        "did you crash?": "yes",
        "did you hit an obstacle?": "yes",
        "did you bump into a wall?": "unknown",
        "did you get stuck?": "unknown",
        "did you move?": "yes",
        "did you go anywhere?": "yes",
    }
    answers, err = ask(*expected, options=("--robot", ROOT / "config" / "robot.example.yaml"))
    assert dict(zip(expected, (answer["answer"] or answer["status"] for answer in answers), strict=True)) == expected
    assert answers[0]["sentence"].startswith("Yes. On 31 August 2025 at 02:00:14 I collided")
    assert "emergency_stop: the robot file names this topic" in err and "/collision_event" not in err
