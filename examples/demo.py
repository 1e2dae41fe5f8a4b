"""Start the three nodes, have the robot do a household task, and ask it about that over /ask."""

import os
import random
import sys
import tempfile
import textwrap
from pathlib import Path

from envqa.cli.supervisor import Nodes
from envqa.nodes.client import Client
from envqa.records import InputError
from envqa.records.answers import Answer, Question, Status

SCRIPT = "generated:pick_cool_then_place_in_recep"


def ask(client: Client, text: str, answerer: str = "") -> Answer:
    print(f"\nQ: {text}", flush=True)
    answer = client.ask(Question(text, answerer=answerer))
    print(textwrap.fill(answer.sentence, 100, initial_indent="A: ", subsequent_indent="   "))
    frame = next((evidence.image_id for evidence in answer.evidence if evidence.image_id), "none")
    print(f"   [{answer.status} by {answer.answerer}; frame {frame}]", flush=True)
    return answer


def interview(client: Client) -> list[Answer]:
    story = ask(client, "What did you do?")
    cooled = next((step.split()[1] for step in story.answer.split(", ") if step.startswith("coolobject")), "apple")
    answers = [
        story,
        ask(client, "Did you open the fridge?"),
        ask(client, "Did you slice the bread?"),
        ask(client, f"What did you do just before you cooled the {cooled}?"),
        ask(client, f"Where is the {cooled}?"),
    ]
    print("\nThe next answers come from the camera alone. The first time, their models are downloaded (3 GB).")
    return [
        *answers,
        ask(client, "What did you do?", "t5"),
        ask(client, "Did you slice the bread?", "t5"),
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
