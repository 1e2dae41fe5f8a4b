"""Start the three nodes, have the robot do a household task, and ask it about that over /ask."""

import os
import random
import sys
import tempfile
import textwrap
from itertools import zip_longest
from pathlib import Path

from envqa.cli.supervisor import Nodes
from envqa.nodes.client import Client
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status

SCRIPT = "generated:pick_cool_then_place_in_recep"
WIDTH = 46  # of a column


def ask(client: Client, text: str, answerer: str = "") -> Answer:
    print(f"\nQ: {text}", flush=True)
    answer = client.ask(Question(text, answerer=answerer))
    print(textwrap.fill(answer.sentence, 100, initial_indent="A: ", subsequent_indent="   "))
    frame = next((evidence.image_id for evidence in answer.evidence if evidence.image_id), "none")
    print(f"   [{answer.status} by {answer.answerer}; frame {frame}]", flush=True)
    return answer


def side_by_side(client: Client, text: str) -> list[Answer]:
    answers = [client.ask(Question(text, answerer=name)) for name in ("log", "perceived")]
    columns = [textwrap.wrap(answer.answer or answer.sentence, WIDTH) for answer in answers]
    columns[1].append(f"({answers[1].confidence:.0%} sure)")
    print(f"\nQ: {text}")
    for left, right in zip_longest(*columns, fillvalue=""):
        print(f"   {left:{WIDTH}} | {right}", flush=True)
    return answers


def interview(client: Client) -> list[Answer]:
    story = ask(client, "What did you do?")
    cooled = next((step.split()[1] for step in story.answer.split(", ") if step.startswith("coolobject")), "apple")
    answers = [story]
    print(f"\n   {'FROM THE LOG':{WIDTH}} | FROM THE CAMERA ALONE")
    for text in (
        "What did you do?",
        "Did you open the fridge?",
        "Did you slice the bread?",
        f"What did you do just before you cooled the {cooled}?",
        f"Where is the {cooled}?",
        f"What colour is the {cooled}?",
    ):
        answers += side_by_side(client, text)
    answers.append(ask(client, "Did all that really happen?"))
    print("\nThe papers' models and a vision-language model are next. The first time, 3 GB are downloaded.")
    return [
        *answers,
        ask(client, "What material is the counter top?", "tsea"),
        ask(client, "What did you do?", "t5"),
        ask(client, "What kind of room is this?", "vlm"),
    ]


def main() -> int:
    # A domain of its own keeps the demo away from any robot on the network.
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = os.environ.get("ENVQA_DEMO_DOMAIN_ID", str(random.randint(20, 100)))
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{name}] {message}")
    with tempfile.TemporaryDirectory() as folder:
        memory = {"memory": str(Path(folder) / "memory.db")}
        nodes = {
            "sim": {"sim": "embedded", "script": "none", "wait_for_recorder": 60.0},
            "recorder": memory,
            "qa": memory | {"deadline": 3600.0},
        }
        with Nodes(nodes), Client() as client:
            played = client.play(SCRIPT)
            if not played.success:
                raise InputError(played.reason)
            client.flush_recorder()
            answers = interview(client)
    return int(any(answer.status is not Status.ANSWERED for answer in answers))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        sys.exit(f"demo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
