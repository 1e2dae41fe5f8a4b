"""What did you pick up? Asked with the default settings of each DROID episode (Khazatsky et al., 2024).

The instruction is taken out before an episode is read. What each arm moved is model-labelled, from its videos.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from envqa.answering.router import Router
from envqa.io.importer import import_paths
from envqa.records.answers import Question
from envqa.store import Store

_TOWEL = {"towel", "cloth", "rag", "dish towel", "washcloth", "piece of fabric"}
_BLOCK = {"block", "cube"}
# The names that are right, and the colours that may go with them.
INSTRUCTED = {
    "new_setup_0001": (_BLOCK, {"blue"}),
    "new_setup_0003": (_BLOCK, {"green"}),
    "new_setup_0004": (_TOWEL, {"blue"}),
    "new_setup_0006": (_TOWEL, {"green", "yellow"}),  # pushed with open fingers
    "new_setup_0008": ({"tissue", "paper towel", "napkin"}, set()),
    "new_setup_0012": (_BLOCK, {"blue"}),
    "subset_1": (_BLOCK, {"blue"}),
    "subset_18599": ({"bowl"}, {"red"}),  # its instruction is of some other episode
    "subset_199": (_TOWEL, {"green"}),  # pushed with open fingers
}
OTHERS = {
    "new_setup_0010": (set(), set()),
    "subset_4": (_TOWEL | {"shirt"}, {"pink", "orange", "yellow", "green"}),
    "subset_6": (set(), set()),
}


def verdict(short: str, names: set[str], colours: set[str]) -> str:
    right = names | {f"{colour} {name}" for colour in colours for name in names}
    return "unknown" if not short else "right" if set(short.split(", ")) <= right else "wrong"


def without_instruction(episode: Path, scratch: Path) -> Path:
    copy = shutil.copytree(episode, scratch / "episode", ignore=shutil.ignore_patterns("*.json"))
    copy.chmod(0o700)
    fields = json.loads((episode / "annotation.json").read_text())
    (copy / "annotation.json").write_text(json.dumps(fields | {"texts": []}))
    return copy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has videos/droid")
    folder, router = parser.parse_args().data / "videos" / "droid", Router()
    for title, episodes in (("The instruction moves a thing", INSTRUCTED), ("The others", OTHERS)):
        verdicts = Counter()
        for name, truth in episodes.items():
            with tempfile.TemporaryDirectory() as scratch, Store() as memory:
                import_paths([without_instruction(folder / name, Path(scratch))], memory)
                answer = router.ask(Question("what did you pick up?"), memory)
            verdicts[found := verdict(answer.answer, *truth)] += 1
            print(f"{name}: {found} {answer.confidence:.2f} {answer.sentence}", flush=True)
        print(f"{title}: {dict(verdicts)}")
