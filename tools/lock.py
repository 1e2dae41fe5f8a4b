"""Print pinned requirements for the project's extras and for building its two wheels."""

import json
import subprocess
import sys
from pathlib import Path

import tomllib


def build_requirements(folder):
    return tomllib.loads(Path(folder, "pyproject.toml").read_text())["build-system"]["requires"]


def main():
    wanted = [f".[{sys.argv[1]}]", *build_requirements("."), *build_requirements("src/envqa_interfaces")]
    wanted += ["cmake", "ninja", "editables"]  # which the two build back ends ask for as they run
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
    report = json.loads(subprocess.run([*command, *wanted], check=True, stdout=subprocess.PIPE).stdout)
    versions = {item["metadata"]["name"].lower(): item["metadata"]["version"] for item in report["install"]}
    del versions["envqa"]
    print("# Written by `make lock`.")
    print("\n".join(f"{name}=={version}" for name, version in sorted(versions.items())))


if __name__ == "__main__":
    main()
