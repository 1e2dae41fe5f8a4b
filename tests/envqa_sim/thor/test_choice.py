import sys
from contextlib import closing

import pytest

from envqa.records import InputError
from envqa_sim.choice import open_simulator
from envqa_sim.thor.builds import EXECUTABLE_VARIABLE


def choose(choice):
    simulator, why = open_simulator(choice, None, 64)
    with closing(simulator):
        return simulator.renderer, why


def test_without_a_build_auto_takes_the_embedded_simulator_and_thor_is_refused(machine):
    renderer, why = choose("auto")
    assert renderer == "embedded"
    assert why == (
        "using the embedded simulator, because AI2-THOR's Unity build is not installed; `envqa data thor` fetches it"
    )
    with pytest.raises(InputError, match="`envqa data thor`"):
        choose("thor")
    assert not (machine.home / ".ai2thor").exists()


def test_without_the_package_auto_names_the_extra(machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "ai2thor.build", None)
    renderer, why = choose("auto")
    assert renderer == "embedded"
    assert why.endswith("pip install '.[thor]' && envqa data thor")


def test_on_arm_the_line_names_no_command_that_would_not_help(machine, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert choose("auto")[1].endswith("because AI2-THOR needs Linux on x86_64, and this is Linux on aarch64")


@pytest.mark.parametrize(("vulkan", "platform"), [(True, "CloudRendering"), (False, "Linux64")])
def test_the_build_suits_the_machine(machine, equip, vulkan, platform):
    executables = {name: machine.install(name) for name in ("CloudRendering", "Linux64")}
    equip(vulkan=vulkan, display=":7")
    renderer, why = choose("auto")
    assert renderer == "unity"
    assert why.endswith(f"the {platform} build {executables[platform]}")
    assert ("ChangeQuality" in [command["action"] for command in machine.commands()]) == vulkan
    assert machine.journal("launch")[0]["display"] == ":7"


def test_x_is_tried_when_cloud_rendering_dies(machine, equip):
    machine.install("CloudRendering", fault="exit@launch")
    machine.install("Linux64")
    equip(vulkan=True, display=":7")
    assert "the Linux64 build" in choose("thor")[1]
    assert len(machine.journal("launch")) == 2


def test_the_x_build_needs_no_vulkan_tools_to_run_beside_cuda(machine, equip, monkeypatch):
    machine.install("Linux64")
    equip(vulkan=False, display=":7")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert choose("thor")[0] == "unity"


@pytest.mark.parametrize(("display", "cause"), [(None, "DISPLAY is not set"), (":7", "no GLX")])
def test_builds_that_cannot_run_are_not_started(machine, equip, display, cause):
    machine.install("CloudRendering")
    machine.install("Linux64")
    equip(vulkan=False, display=display, display_faults=["no GLX"])
    renderer, why = choose("auto")
    assert renderer == "embedded"
    assert "libvulkan1" in why and cause in why
    assert machine.journal("launch") == []


def test_a_build_that_dies_gives_way_with_its_last_words(machine, equip):
    machine.install("CloudRendering", fault="exit@launch")
    equip(vulkan=True)
    renderer, why = choose("auto")
    assert renderer == "embedded"
    assert "did not start" in why and "No supported renderers found" in why and "\n" not in why


def test_other_builds_are_not_deleted(machine):
    others = [machine.install(f"Old{number}") for number in range(5)]
    machine.name_player()
    assert choose("thor")[0] == "unity"
    assert all(executable.exists() for executable in others)


@pytest.mark.parametrize(("mode", "cause"), [(0o644, "not an executable file"), (0o755, "did not start.*format")])
def test_a_named_file_that_is_no_player_is_refused(machine, monkeypatch, mode, cause):
    file = machine.home / "build.zip"
    file.write_bytes(b"PK")
    file.chmod(mode)
    monkeypatch.setenv(EXECUTABLE_VARIABLE, str(file))
    with pytest.raises(InputError, match=cause):
        choose("thor")


def test_asking_for_the_embedded_simulator_leaves_unity_alone(machine):
    machine.name_player()
    assert choose("embedded") == ("embedded", "using the embedded simulator, as asked")
    assert machine.journal("launch") == []


def test_an_unknown_simulator_is_refused():
    with pytest.raises(InputError, match="auto, thor, embedded"):
        open_simulator("gazebo", None)
