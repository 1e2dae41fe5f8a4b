"""How well the log answerer does on the questions in a folder of `corpus/`.

python -m measurements.accuracy.peoples_questions held_out --survey FOLDER
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from tests.people.judge import CORPUS, trials
from tests.wording.judge import Verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", choices=("survey", "made_up", "validation", "held_out"))
    parser.add_argument("scenarios", nargs="*", help="without any, all")
    parser.add_argument("--survey", type=Path, required=True, help="the folder with questions.csv and its logs")
    parser.add_argument("--answers", type=Path, help="write each question, label and answer here, for a grader")
    arguments = parser.parse_args()
    files = [
        file
        for name in arguments.scenarios or ["*"]
        for file in (CORPUS / arguments.split).glob(f"{name}.labels.jsonl")
    ]
    found = list(trials(sorted(files), arguments.survey))
    print("| Scenario | Questions | Answered wrongly | The log tells | Of those, right |\n|---|---|---|---|---|")
    for name in (*dict.fromkeys(trial.scenario for trial in found), "all"):
        own = [trial for trial in found if name in ("all", trial.scenario)]
        every, told = Counter(t.verdict for t in own), Counter(t.verdict for t in own if t.label["log"] == "tells")
        wrong, right = every[Verdict.WRONG] / len(own), told[Verdict.RIGHT] / max(told.total(), 1)
        print(f"| {name} | {len(own)} | {wrong:.1%} | {told.total()} | {right:.1%} |")
    sure = Counter(trial.verdict for trial in found if trial.answer.confidence > 0.9)
    print(f"\nOf {sure.total()} answers with a confidence above 0.9, {sure[Verdict.RIGHT]} were right.")
    if arguments.answers:
        rows = (
            {"scenario": t.scenario, **t.label, "verdict": t.verdict}
            | {name: getattr(t.answer, name) for name in ("status", "answer", "sentence", "confidence")}
            for t in found
        )
        arguments.answers.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
