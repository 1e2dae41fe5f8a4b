"""The manual's links resolve, and the commands in its `console` blocks print what it shows."""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.conftest import NEEDS_TORCH, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "corpus/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/**/*.md")) <= {target for target, _ in links(ROOT / "README.md")}


def test_the_guide_for_contributors_names_real_source_files():
    named = re.findall(r"`(\w+/[\w/]*(?:\.py|/))`", prose(ROOT / "docs/contributing.md"))
    folders = [ROOT, ROOT / "src/envqa/envqa", *ROOT.glob("src/*")]
    assert named and [name for name in named if not any((folder / name).exists() for folder in folders)] == []


def fits(shown, printed):
    """`...` stands for any text, and lines may be broken anywhere. A date has its year only in other years."""
    shown, printed = (text.replace(" March 2026", " March") for text in (shown, printed))
    parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), " ".join(printed.split()))


def check(words, shown, seconds):
    """A command is run again for so long, since nodes that were just started take a while to hear one another."""
    deadline = time.monotonic() + seconds
    while True:
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode == 0 and fits(shown, done.stdout):
            return
        assert time.monotonic() < deadline, f"{shlex.join(words)}\n{done.stdout}{done.stderr}"
        time.sleep(1)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/questions.md",
        "docs/queries.md",
        "docs/tutorials/incident.md",
        "docs/tutorials/robot.md",
        pytest.param("docs/tutorials/paper.md", marks=NEEDS_TORCH),
    ],
)
def test_the_commands_print_what_the_page_shows(page, ros_domain, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("TZ", "UTC")
    blocks = BLOCK.findall((ROOT / page).read_text())
    for _, text in blocks:
        if named := re.match(r"# (\w+\.yaml)\n", text):
            Path(named[1]).write_text(text)
    _, *commands = re.split(r"(?m)^\$ ", "".join(text for language, text in blocks if language == "console"))
    assert commands
    with ExitStack() as stack:
        jobs = []
        for line, _, shown in (command.partition("\n") for command in commands):
            words = shlex.split(line)
            if words[-1] == "&":
                jobs.append(stack.enter_context(subprocess.Popen(words[:-1])))
                stack.callback(jobs[-1].terminate)
            else:
                check(words, shown, seconds=60 if jobs else 0)
        assert all(job.poll() is None for job in jobs)
