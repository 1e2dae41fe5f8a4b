"""Fixtures for ROS, and for the public data sets, which are not part of the repository."""

import fcntl
import os
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # which pytest brings

# Mesa loads its driver with RTLD_GLOBAL, and its LLVM with it. If triton is loaded after that, as by torchvision, it
# calls into that LLVM instead of its own, and crashes. Tests both render and run models, so triton comes first.
with suppress(ModuleNotFoundError):
    import triton  # noqa: F401

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NEEDS_TORCH = pytest.mark.skipif(not find_spec("torch"), reason="there is no torch")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "envqa" / "test-data"


def pytest_collection_modifyitems(items):
    """Long tests first, so that parallel workers finish together."""
    items.sort(key=lambda item: item.path.parent.name not in ("training", "workspace", "faults", "evaluation"))


def unpacked(archive):
    """The archive's one top folder, unpacked once into a cache outside the checkout."""
    name = archive.name.removesuffix(".tar.xz")
    target = CACHE / f"{name}-{archive.stat().st_size}"
    if not target.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=CACHE))
        with tarfile.open(archive) as tar:
            tar.extractall(partial, filter="data")
        try:
            partial.rename(target)
        except OSError:  # another test run was quicker
            shutil.rmtree(partial)
    return target / name


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("ENVQA_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        reason = f"the public data sets are not in {folder}; set ENVQA_TEST_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def valid_seen(data):
    return unpacked(data / "alfred" / "valid_seen.tar.xz")


@pytest.fixture(scope="session")
def valid_unseen(data):
    return unpacked(data / "alfred" / "valid_unseen.tar.xz")


@pytest.fixture(scope="session")
def tests_seen(data):
    return unpacked(data / "alfred" / "tests_seen.tar.xz")


@pytest.fixture(scope="session")
def layouts(data):
    return unpacked(data / "alfred" / "layouts.tar.xz")


@pytest.fixture(scope="session")
def scenes(data):
    return unpacked(data / "scenes" / "ithor.tar.xz")


@pytest.fixture(scope="session")
def instructions(data):
    return data / "env-qa" / "all_instructions.json"


@pytest.fixture
def ros_domain(monkeypatch, tmp_path):
    """Confines the test's ROS processes to this machine, and to a domain that no other test run is using."""
    for domain in random.sample(range(20, 101), 81):
        with (Path(tempfile.gettempdir()) / f"envqa-test-domain-{os.getuid()}-{domain}").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
            monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
            if os.environ.get("ROS_DISTRO") == "humble":  # which knows no range
                monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
            monkeypatch.delenv("ROS_STATIC_PEERS", raising=False)  # those are sought whatever the range
            monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
            yield domain
            return
    pytest.fail("every test domain is in use")


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Makes a package with those answerers visible to this process and its children, as an installer would."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")

    def add(package, source, entry_points):
        (site / f"{package}.py").write_text(source)
        info = site / f"{package}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[envqa.answerers]\n{entry_points}\n")
        return site

    return add


@pytest.fixture
def envqa(tmp_path):
    def run(*words, given=b""):
        command = [sys.executable, "-m", "envqa", *map(str, words)]
        done = subprocess.run(command, input=given, capture_output=True, cwd=tmp_path)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


@pytest.fixture(scope="session")
def small_siglip(tmp_path_factory):
    """Untrained, since the real one takes a minute over the names' words."""
    import torch
    from transformers import AutoProcessor, SiglipConfig, SiglipModel

    from envqa_vision.loading import Models

    folder, name = tmp_path_factory.mktemp("siglip"), Models().search_model
    tower = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    SiglipModel(SiglipConfig(text_config=tower, vision_config=tower)).save_pretrained(folder)
    AutoProcessor.from_pretrained(name).save_pretrained(folder)
    return str(folder)
