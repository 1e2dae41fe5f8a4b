import subprocess
import sys

import pytest

from tests.ingest.sample import write_bag


@pytest.fixture
def envqa(tmp_path):
    def run(*words, given=b""):
        command = [sys.executable, "-m", "envqa", *map(str, words)]
        done = subprocess.run(command, input=given, capture_output=True, cwd=tmp_path)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


@pytest.fixture
def bag(tmp_path):
    return write_bag(tmp_path / "bag")
