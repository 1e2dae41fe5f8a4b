"""Install envqa as a user would, outside the checkout, and use it.

It installs from a wheel of the working tree into a new virtual environment, and checks that. It then replaces envqa
there with the last commit, from a git URL, and checks again.
"""

import argparse
import filecmp
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("envqa", "envqa_vision", "envqa_sim", "envqa_research")
INTERFACES = ROOT / "src/envqa_interfaces"
OWN_BIN = Path(sys.executable).parent
EXTRAS = "[ros,sim,thor,models,eval,data,mcp,video]"
BASE_LIMIT_MB = 300
TIMEOUT_SECONDS = 900
# Whatever would let the new environment borrow from this one, or from a ROS distribution.
INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "ROS_DISTRO", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


class Installation:
    def __init__(self, folder, scratch):
        self.folder, self.scratch = folder, scratch
        self.commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()  # it may move
        self.variables = {k: v for k, v in os.environ.items() if k not in INHERITED and not k.endswith("_PREFIX_PATH")}
        path = [entry for entry in os.environ["PATH"].split(os.pathsep) if Path(entry) != OWN_BIN]
        self.variables |= {
            "PATH": os.pathsep.join(path),
            "PYTHON": os.path.realpath(sys.executable),
            "ROS_HOME": str(scratch / "ros"),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_DOMAIN_ID": str(random.randint(1, 19)),  # the tests take theirs from 20 up
        }

    def install(self, *requirements):
        command = [ROOT / "tools/install.sh", self.folder, *requirements]
        subprocess.run(command, env=self.variables, cwd=self.scratch, check=True)

    def start(self, program, *words, **options):
        command = [self.folder / "bin" / program, *words]
        return subprocess.Popen(command, env=self.variables, cwd=self.scratch, text=True, **options)

    def run(self, program, *words):
        process = self.start(program, *words, stdout=subprocess.PIPE)
        output = process.communicate()[0]
        require(process.returncode == 0, f"`{program} {' '.join(map(str, words))}` failed: {output}")
        return output

    def ask(self, *words):
        return json.loads(self.run("envqa", "ask", "--json", *words))


def require(condition, complaint):
    if not condition:
        sys.exit(f"check_install: {complaint}")


def passed(what):
    print(f"  ok  {what}", flush=True)


def check_files(installation, package):
    """Every committed file of the package, with those behind its links."""
    source = ROOT / "src" / package / package
    installed = Path(installation.run("python", "-c", f"import {package}; print(*{package}.__path__)").strip())
    require(installed.is_relative_to(installation.folder), f"{package} was imported from {installed}")
    listing = ["git", "ls-tree", "-r", "--name-only", installation.commit]
    names = subprocess.check_output(listing, cwd=source, text=True).split()
    for link in source.glob("package_data/*"):
        if link.is_symlink():
            listed = subprocess.check_output(listing, cwd=link.resolve(), text=True)
            names += [f"package_data/{link.name}/{name}" for name in listed.split()]
    missing = [name for name in names if (source / name).exists() and not (installed / name).exists()]
    require(not missing, f"these were not installed: {', '.join(missing)}")
    checkpoints = [name for name in names if name.endswith(".safetensors")]
    require(all(filecmp.cmp(source / name, installed / name, False) for name in checkpoints), "a checkpoint differs")
    passed(f"all {len(names)} files of {package} are installed; checkpoints among them: {len(checkpoints)}")


def check_base(installation):
    for package in PACKAGES:
        check_files(installation, package)
    for memory in installation.scratch.glob("base.db*"):
        memory.unlink()
    inputs = (ROOT / "examples/ward_robot.csv", ROOT / "tests/samples/bag-v1")
    counts = json.loads(installation.run("envqa", "import", *inputs, "--memory", "base.db", "--json"))
    answer = installation.ask("Why did you fail to reach ward 5?", "--memory", "base.db")
    require(counts["frames"] and "bed was blocking" in answer["sentence"], f"it read {counts} and said {answer}")
    passed(f"it imports a log and a bag, and answers: {answer['sentence']}")

    findings = [json.loads(line) for line in installation.run("envqa", "doctor", "--json").splitlines()]
    details = {finding["name"]: finding["detail"] for finding in findings if not finding["ok"]}
    for name, module in (("torch", "torch"), ("ROS", "rclpy"), ("EGL", "mujoco")):
        require(
            module in details.get(name, "") and "pip install" in details[name], f"on {name}, doctor says {findings}"
        )
    passed("it has no torch, ROS or MuJoCo, and `envqa doctor` says how to add them")

    megabytes = int(subprocess.check_output(["du", "-sB1", installation.folder]).split()[0]) / 1e6
    require(megabytes < BASE_LIMIT_MB, f"the environment takes {megabytes:.0f} MB, not under {BASE_LIMIT_MB}")
    seconds = min(seconds_of(installation, "--help") for _ in range(5))
    passed(f"the environment takes {megabytes:.0f} MB, and `envqa --help` {seconds:.2f} s of processor time")


def seconds_of(installation, *words):
    before = os.times()
    installation.run("envqa", *words)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def check_extras(installation, *, t5):
    for package in PACKAGES:
        check_files(installation, package)
    memory = Path(tempfile.mkdtemp(dir=installation.scratch)) / "memory.db"
    log = memory.with_name("up.log")
    with log.open("w") as output:
        up = installation.start("envqa", "up", "--sim", "embedded", "--memory", memory, stderr=output)
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while "Answering on" not in log.read_text() or not has_done_a_step(installation):
            require(up.poll() is None and time.monotonic() < deadline, f"`envqa up` did no step:\n{log.read_text()}")
            time.sleep(2)
        answer = installation.ask("What did you do?")
        passed(f"`envqa up` plays a task, and /ask answers: {answer['sentence'][:70]}...")
        if t5:
            answer = answer_of_t5(installation)
            require(answer["status"] == "answered", f"t5 said {answer}")
            passed(f"the bundled t5 checkpoint answers: {answer['sentence'][:70]}...")
    finally:
        up.send_signal(signal.SIGINT)
        up.wait()


def answer_of_t5(installation):
    """On a busy machine, the model takes longer to load than a question may wait."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    words = ("ask", "--json", "What did you do?", "--answerer", "t5", "--episode", "latest")
    while True:
        answer = json.loads(installation.start("envqa", *words, stdout=subprocess.PIPE).communicate()[0])
        if "overran the deadline" not in answer["sentence"] or time.monotonic() > deadline:
            return answer


def has_done_a_step(installation):
    return "gotolocation" in installation.ask("What did you do?")["answer"]


def check_both_routes(installation, *, extras):
    wheels = installation.scratch / "wheels"
    url = f"git+{ROOT.as_uri()}".replace("://", "://localhost", 1)  # older pips insist on a host
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--disable-pip-version-check", "--no-deps"]
    activated = os.environ | {"PATH": f"{OWN_BIN}{os.pathsep}{os.environ['PATH']}"}  # by which CMake finds ament
    build += ["--no-build-isolation", "-w", wheels, ROOT, *[INTERFACES] * extras]
    subprocess.run(build, env=activated, check=True)
    wanted = f"envqa{EXTRAS * extras}"
    routes = {
        "a wheel": [f"{wanted} @ {next(wheels.glob('envqa-*')).as_uri()}", *wheels.glob("envqa_interfaces-*")],
        "a git URL": [f"{wanted} @ {url}", *[f"envqa-interfaces @ {url}#subdirectory=src/envqa_interfaces"] * extras],
    }
    for position, (route, requirements) in enumerate(routes.items()):
        print(f"{wanted} from {route}", flush=True)
        if position:
            installation.run("pip", "uninstall", "--quiet", "--yes", "envqa", *["envqa-interfaces"] * extras)
        installation.install(*requirements)
        check_extras(installation, t5=position == len(routes) - 1) if extras else check_base(installation)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("install", choices=("base", "extras"))
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--keep", type=Path, metavar="DIR", help="make the environment here, and leave it")
    place.add_argument("--installed", type=Path, metavar="DIR", help="install nothing, and check this environment")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    extras = arguments.install == "extras"
    with tempfile.TemporaryDirectory(prefix="envqa-install-") as scratch:
        folder = arguments.installed or arguments.keep or Path(scratch, "venv")
        installation = Installation(folder.resolve(), Path(scratch))
        if not arguments.installed:
            check_both_routes(installation, extras=extras)
        elif extras:
            check_extras(installation, t5=True)
        else:
            check_base(installation)


if __name__ == "__main__":
    main()
