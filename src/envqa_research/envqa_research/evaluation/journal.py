"""The finished bags of a run that has not finished, so that it can resume."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import msgspec

from envqa import __version__
from envqa.records.answers import Status
from envqa_research.evaluation.results import Attempt, BagResult


class Journal:
    """A line a bag. A run with other settings has another file, and a bag that has changed is asked afresh."""

    def __init__(self, folder: Path, settings: object) -> None:
        digest = hashlib.sha256(json.dumps([__version__, settings]).encode()).hexdigest()[:12]
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"progress-{digest}.jsonl"
        self._path.touch()
        self._done: dict[str, tuple[Attempt, ...]] = {}
        for line in self._path.read_bytes().splitlines():
            try:
                entry = json.loads(line)
                self._done[entry["bag"]] = msgspec.convert(entry["attempts"], tuple[Attempt, ...])
            except (msgspec.ValidationError, ValueError, KeyError, TypeError):
                continue  # a line that was cut short; its bag is asked again

    def recall(self, bag: Path) -> BagResult | None:
        attempts = self._done.get(fingerprint(bag))
        return None if attempts is None else BagResult(bag=str(bag), attempts=attempts)

    def keep(self, result: BagResult) -> None:
        """Failures are not kept: whatever caused them may be mended before the run resumes."""
        if result.error or any(attempt.status == Status.ERROR for attempt in result.attempts):
            return
        entry = {"bag": fingerprint(Path(result.bag)), "attempts": [asdict(attempt) for attempt in result.attempts]}
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(entry))

    def discard(self) -> None:
        """After the report is written, or the next run would report this one's answers from a changed answerer."""
        self._path.unlink(missing_ok=True)


def fingerprint(path: Path) -> str:
    """Changes when the file, or a file in the folder, does. Empty if there is neither."""
    try:
        stats = [file.stat() for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    except OSError:
        return ""
    return f"{path.resolve()} {[(stat.st_size, stat.st_mtime_ns) for stat in stats]}"
