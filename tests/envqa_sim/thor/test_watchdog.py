import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from envqa_sim.interface import SimulatorError
from envqa_sim.thor.simulator import ThorSimulator


def assert_starts_afresh(thor, machine):
    assert machine.survivors() == []
    machine.fail("")
    thor.reset("FloorPlan10")
    assert thor.step("MoveAhead")["agent"]["position"]["z"] == 0.25


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("exit@Pass", r"exited with status 1; .*AI2-THOR/Player\.log says 'No supported renderers found, exiting'"),
        ("crash@Pass", "was killed by signal 9"),
        ("garble@Pass", "reply made no sense"),
    ],
)
def test_a_player_lost_in_a_step_is_noticed_without_a_time_out(thor, machine, fault, cause):
    machine.fail(fault)
    thor.reset("FloorPlan10")
    with pytest.raises(SimulatorError, match=f"lost during Pass: the player.*{cause}"):
        thor.step("Pass")
    assert_starts_afresh(thor, machine)


@pytest.mark.parametrize("fault", ["exit@launch", "crash@greeting", "exit@GetScenesInBuild", "exit@Reset"])
def test_a_player_that_dies_while_starting_is_noticed_without_a_time_out(thor, machine, fault):
    machine.fail(fault)
    with pytest.raises(SimulatorError, match=r"did not start: the player (exited|was killed)"):
        thor.reset("FloorPlan10")
    assert_starts_afresh(thor, machine)


def test_an_earlier_players_log_is_not_blamed(thor, machine):
    for fault, cause in [("exit", r"Player\.log says"), ("unlinked", r"unity\.log says 'error while loading shared")]:
        machine.fail(f"{fault}@launch")
        with pytest.raises(SimulatorError, match=cause):
            thor.start()


def test_a_player_that_hangs_before_opening_its_pipe_times_out(machine):
    machine.name_player()
    machine.fail("hang@launch")
    with pytest.raises(SimulatorError, match=r"did not start: the player hung.* 0\.5 s"):
        ThorSimulator(start_timeout=0.5).start()


@pytest.mark.parametrize("fault", ["hang@GetInteractablePoses", "deafen@Pass"])
def test_a_player_that_stops_answering_or_reading_times_out(machine, fault):
    machine.name_player()
    machine.fail(fault)
    with closing(ThorSimulator(64, step_timeout=2)) as thor:
        thor.reset("FloorPlan10")
        thor.step("Pass")
        with pytest.raises(SimulatorError, match="lost during GetInteractablePoses: the player hung"):
            thor.step("GetInteractablePoses", objectId="more than a pipe holds " * 10_000)
        assert_starts_afresh(thor, machine)


def test_a_player_that_died_between_episodes_is_replaced(thor, machine):
    thor.reset("FloorPlan10")
    os.kill(machine.journal("launch")[0]["pid"], signal.SIGKILL)
    assert_starts_afresh(thor, machine)


def test_ctrl_c_in_a_step_ends_the_player(thor, machine):
    machine.fail("interrupt@Pass")
    thor.reset("FloorPlan10")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores the signal
    try:
        with pytest.raises(KeyboardInterrupt):
            thor.step("Pass")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert_starts_afresh(thor, machine)


def test_a_hung_player_does_not_outlive_an_owner_that_is_killed(machine):
    machine.name_player()
    machine.fail("hang@launch")
    code = "from envqa_sim.thor.simulator import ThorSimulator; ThorSimulator().start()"
    with subprocess.Popen([sys.executable, "-c", code], env={**os.environ, "TMPDIR": str(machine.home)}) as owner:
        while len(machine.journal("pid")) < 2 and owner.poll() is None:
            time.sleep(0.02)
        owner.kill()
    assert len(machine.journal("pid")) == 2
    assert machine.survivors() == []


def test_restarts_leak_no_descriptors(thor):
    counts = []
    for _ in range(3):
        thor.start()
        thor.close()
        counts.append(len(list(Path("/proc/self/fd").iterdir())))
    assert counts[-1] <= counts[0]
