"""A recorder whose wall clock, and whose publishers', is wrong by what a file says. No real clock is changed."""

import json
import os
import time
from pathlib import Path

from envqa.nodes import recorder
from envqa.nodes.listening import inbox
from envqa.nodes.supervisor import Nodes

VARIABLE = "ENVQA_TEST_CLOCKS"
true_time = time.time_ns


class Clocks:
    def __init__(self, path):
        self.path, self._steps = path, []
        self.set(recorder=0, publishers=0)

    def set(self, **errors):
        """From now on, in nanoseconds."""
        self._steps.append((true_time(), errors))
        self.path.with_suffix(".new").write_text(json.dumps(self._steps))
        self.path.with_suffix(".new").replace(self.path)

    def recorder(self, memory_path):
        nodes = Nodes({"recorder": {"memory": str(memory_path)}})
        nodes._modules["recorder"] = __name__
        return nodes


def shown(whose, stamp):
    steps = json.loads(Path(os.environ[VARIABLE]).read_text())
    return stamp + next((errors[whose] for since, errors in reversed(steps) if since <= stamp), 0)


def main():
    taken = inbox._taken

    def restamped(subscription, most):
        for data, info in taken(subscription, most):
            info["source_timestamp"] = shown("publishers", info["source_timestamp"])
            info["received_timestamp"] = shown("recorder", info["received_timestamp"])
            yield data, info

    inbox._taken, time.time_ns = restamped, lambda: shown("recorder", true_time())
    recorder.main()


if __name__ == "__main__":
    main()
