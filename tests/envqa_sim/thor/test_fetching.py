"""`envqa data thor`, from a mirror on loopback whose build is the stand-in."""

import hashlib
import io
import random
import zipfile

import pytest
from ai2thor.build import COMMIT_ID, Build
from ai2thor.controller import Controller
from ai2thor.platform import CloudRendering

from envqa.cli.main import main
from envqa_sim.thor.builds import released_build
from envqa_sim.thor.release import Release
from tests.envqa_research.datasets.conftest import mirror  # noqa: F401
from tests.envqa_sim.thor.test_choice import choose

FIND_BUILD = Controller.find_build


@pytest.fixture
def publish(machine, mirror):  # noqa: F811
    machine.mirror_address = mirror.server_address

    def publish(platform, *, member=None, digest=None):
        name, buffer = f"thor-{platform}-{COMMIT_ID}", io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(member or name, machine.write_player(machine.home / "player").read_text())
            archive.writestr("metadata.json", '{"server_types": ["FIFO", "WSGI"]}')
            archive.writestr(f"{name}_Data/level0", random.Random(0).randbytes(400_000))
        mirror.serve(f"builds/{name}.sha256", (digest or hashlib.sha256(buffer.getvalue()).hexdigest()).encode())
        mirror.serve(f"builds/{name}.zip", buffer.getvalue())
        return machine.home / ".ai2thor" / "releases" / name

    publish.mirror = mirror
    publish.fetch = lambda *words: main(["data", "thor", "--url", mirror.url(""), *words])
    return publish


@pytest.mark.parametrize(
    ("vulkan", "display", "platform"),
    [(True, ":0", "Linux64"), (True, None, "CloudRendering"), (True, "localhost:10", "CloudRendering")],
)
def test_the_build_that_suits_is_fetched_once_and_then_plays(publish, equip, capsys, vulkan, display, platform):
    folders = {name: publish(name) for name in ("Linux64", "CloudRendering")}
    equip(vulkan=vulkan, display=display)
    assert choose("auto")[0] == "embedded"
    assert publish.fetch() == 0
    output, errors = capsys.readouterr()
    assert output == f"{folders[platform]}\n" and "100%" in errors and "Kolve" in errors and "cannot run" not in errors
    assert choose("auto") == ("unity", f"using AI2-THOR, because it is installed and started: the {platform} build "
                              f"{folders[platform] / folders[platform].name}")  # fmt: skip
    assert publish.fetch() == 0 and "already there" in capsys.readouterr().err
    assert len(publish.mirror.requests) == 2 and not list(folders[platform].parents[1].glob("tmp/*.zip*"))


def test_ai2thor_itself_finds_the_build_without_a_download(publish, equip, monkeypatch):
    folder = publish("CloudRendering")
    equip(vulkan=True)
    assert publish.fetch() == 0
    monkeypatch.setattr(Controller, "find_build", FIND_BUILD)
    monkeypatch.setattr("ai2thor.build.base_url", publish.mirror.url(""))
    build = Controller(platform=CloudRendering, download_only=True)._build
    assert (build.base_dir, build.server_types) == (str(folder), ["FIFO", "WSGI"])
    assert len(publish.mirror.requests) == 2


@pytest.mark.parametrize(
    ("words", "platform", "need"),
    [((), "Linux64", "DISPLAY is not set"), (("--platform", "CloudRendering"), "CloudRendering", "a GPU that Vulkan")],
)
def test_a_machine_that_can_run_neither_yet_fetches_one_and_is_told_what_it_needs(
    publish, equip, capsys, words, platform, need
):
    folder = publish(platform)
    equip(vulkan=False)
    for _ in range(2):
        assert publish.fetch(*words) == 0 and folder.is_dir()
        assert need in capsys.readouterr().err
    renderer, why = choose("auto")
    assert renderer == "embedded" and why.endswith("fetches another" if words else "says what it needs")


def test_a_cut_download_resumes(publish):
    folder = publish("Linux64")
    publish.mirror.faults = [None, "cut"]
    assert publish.fetch("--platform", "Linux64") == 0 and folder.is_dir()
    assert publish.mirror.requests[-1][1] > 100_000


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"digest": "0" * 64}, "published SHA-256"),
        ({"digest": "<html>Sign in</html>"}, "not a SHA-256 digest"),
        ({"member": "readme"}, "does not hold"),
    ],
)
def test_a_wrong_file_is_not_installed_and_does_not_spoil_the_next_try(publish, capsys, fault, cause):
    folder = publish("Linux64", **fault)
    assert publish.fetch("--platform", "Linux64") == 2
    assert cause in capsys.readouterr().err and not folder.exists()
    publish("Linux64")
    assert publish.fetch("--platform", "Linux64") == 0


def test_the_public_address_is_ai2thors_own_but_with_tls():
    theirs = Build("Linux64", COMMIT_ID, False)
    assert Release(released_build("Linux64"), None, print).url == "https" + theirs.url.removeprefix("http")
