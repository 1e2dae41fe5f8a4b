"""`envqa drive`"""

import argparse
import sys
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import TYPE_CHECKING

from envqa.cli import options, serving
from envqa.nodes.requirements import require_ros
from envqa.records import InputError

if TYPE_CHECKING:
    from envqa_sim.drive.take import Audience
    from envqa_sim.scripts.script import Script


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "script",
        nargs="?",
        default="generated:envqa:100",
        metavar="SCRIPT",
        help="an Env-QA instruction file, a folder of them, generated:KIND:COUNT, or none to play without "
        "instructions (default: %(default)s)",
    )
    parser.add_argument("--out", type=options.path, default="bags", metavar="DIR", help="for the bags (default: bags)")
    options.add_simulator(parser)
    parser.add_argument("--rooms", nargs="+", metavar="ROOM", help="play only in these, such as FloorPlan10 kitchen-3")
    parser.add_argument(
        "--frame-size", type=options.positive, default=300, metavar="N", help="pixels each way (default: 300)"
    )
    serving.add_arguments(parser, "any that is free")
    parser.add_argument(
        "--live",
        action=argparse.BooleanOptionalAction,
        help="publish the play on the simulator's topics; unless given, only if a simulator's recorder is running",
    )
    parser.add_argument("--namespace", default="", help="the running system's namespace")


def run(arguments: argparse.Namespace) -> int:
    from envqa.viewer.access import Access
    from envqa.viewer.server import listen, server_on
    from envqa_sim.choice import open_simulator, rooms_for_generated_scripts
    from envqa_sim.drive.commands import Load
    from envqa_sim.drive.endpoints import DriveEndpoints
    from envqa_sim.drive.session import Session

    if not 64 <= arguments.frame_size <= 2048:
        raise InputError(f"--frame-size should be from 64 to 2048, not {arguments.frame_size}")
    options.require_namespace(arguments.namespace)
    with listen(arguments.port or 0) as listener, ExitStack() as stack:
        audience = stack.enter_context(_audience(arguments))  # first, so that it finds the nodes meanwhile
        simulator, why = open_simulator(arguments.sim, arguments.scenes, arguments.frame_size, depth=True)
        stack.enter_context(closing(simulator))
        scripts = _scripts(arguments, arguments.rooms or rooms_for_generated_scripts(simulator))
        session = Session(simulator, scripts, arguments.out, audience)
        session.on_saved = lambda bag: print(f"Saved {bag}", file=sys.stderr)
        session.obey(Load(session.index))
        arguments.out.mkdir(parents=True, exist_ok=True)
        endpoints = DriveEndpoints(session)
        server = server_on(listener, endpoints, access := Access())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stopping = threading.Event()
        serving.on_ending(lambda *_: stopping.set())  # an exception could strike in the middle of writing the bag
        serving.announce(server.port, access, f"Serving until Ctrl-C, {why}", open_browser=not arguments.no_browser)
        endpoints.run(stopping)
    return 0


def _audience(arguments: argparse.Namespace) -> AbstractContextManager["Audience | None"]:
    if arguments.live is False:
        return nullcontext()
    try:
        require_ros("--live")
    except InputError:
        if arguments.live:
            raise
        return nullcontext()
    from envqa_sim.nodes.live_play import live_play

    return live_play(arguments.namespace, always=bool(arguments.live))


def _scripts(arguments: argparse.Namespace, rooms: Sequence[str] | None) -> list["Script"]:
    from envqa_sim.room_names import ROOM_KINDS
    from envqa_sim.scripts.generation.videos import VIDEO_KINDS
    from envqa_sim.scripts.instructions import InstructionScript
    from envqa_sim.scripts.loading import idle_script, load_scripts

    if arguments.script == "none":
        return [idle_script(room, arguments.seed) for room in rooms or [f"{kind}-0" for kind in ROOM_KINDS]]
    scripts = []
    for script in load_scripts(arguments.script, seed=arguments.seed, rooms=rooms):
        if isinstance(script, InputError):
            print(f"Skipped {script}", file=sys.stderr)
        elif script.deeds if isinstance(script, InstructionScript) else script.kind in VIDEO_KINDS:
            scripts.append(script)
    if not scripts:
        raise InputError(f"{arguments.script}: has no list of Env-QA's instructions, as generated:envqa:100 has")
    if not (scripts := [script for script in scripts if not arguments.rooms or script.scene in arguments.rooms]):
        raise InputError(f"{arguments.script}: none of its lists is for {' or '.join(arguments.rooms)}")
    return scripts
