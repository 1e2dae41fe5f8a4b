"""What a person plays with `envqa drive`, on the simulator node's topics."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Trigger

from envqa.io.ros.encoding import MessageEncoder
from envqa.io.ros.stream import FRAME_INTERVAL
from envqa.nodes.client import Client
from envqa.nodes.running_system import RunningSystem
from envqa.nodes.transport import prefer_large_images
from envqa.records import InputError, stamps
from envqa.records.answers import Question
from envqa.records.camera import CameraImage
from envqa_sim.episode_ids import new_episode_id
from envqa_sim.nodes.broadcast import Broadcast
from envqa_sim.player import Emission

_REPLY_SECONDS = 10.0
_DISCOVERY_SECONDS = 7.0  # a node whose first announcements were missed repeats them every 3 s


class LivePlay:
    def __init__(self, client: Client, system: RunningSystem, *, always: bool) -> None:
        self._node, self._system, self._always = client.node, system, always
        self._parameters = client.node.create_client(GetParameters, "recorder/get_parameters")
        self._flush = client.node.create_client(Trigger, "recorder/flush")
        self._conversation = secrets.token_hex(8)
        self._broadcast: Broadcast | None = None
        self._discovered_by = time.monotonic() + _DISCOVERY_SECONDS

    def is_listening(self) -> bool:
        """Unasked, it publishes only to a simulator's recorder: a real robot must not remember this play."""
        for service in (self._parameters, self._flush):
            service.wait_for_service(max(0.0, self._discovered_by - time.monotonic()))
        if not (self._always or self._recorder_is_simulated()):
            return False
        if self._broadcast is None:
            encoder = MessageEncoder(new_episode_id("drive"), compress=False)
            self._broadcast = Broadcast(self._node, encoder, stamps.SECOND / FRAME_INTERVAL, threading.Event())
        self._broadcast.wait_for_recorder(_REPLY_SECONDS if self._flush.service_is_ready() else 0)
        return True

    def send(self, emission: Emission) -> None:
        if isinstance(emission, CameraImage):  # the rest is for the bag alone: no answerer reads it
            emission = replace(emission, depth=None, mask=None, mount=None)
        if self._broadcast:
            self._broadcast.send([emission])

    def ask(self, question: str, episode: str) -> str:
        self.wait_until_delivered()
        if not _call(self._flush, Trigger.Request()):
            raise InputError("the recorder does not reply; is `envqa up` still running?")
        return self._system.ask(Question(question, episode=episode, conversation=self._conversation)).sentence

    def wait_until_delivered(self) -> None:
        if self._broadcast:
            self._broadcast.wait_until_delivered()

    def _recorder_is_simulated(self) -> bool:
        reply = _call(self._parameters, GetParameters.Request(names=["simulated"]))
        return bool(reply and reply.values and reply.values[0].bool_value)


@contextmanager
def live_play(namespace: str, *, always: bool) -> Iterator[LivePlay]:
    prefer_large_images()
    with Client(namespace) as client:
        play = LivePlay(client, system := RunningSystem(client), always=always)
        with system:
            yield play
            play.wait_until_delivered()


def _call(service: Any, request: Any) -> Any:
    """None if nothing serves it, or no reply comes."""
    if not service.service_is_ready():
        return None
    replied, future = threading.Event(), service.call_async(request)
    future.add_done_callback(lambda _: replied.set())
    replied.wait(_REPLY_SECONDS)
    return future.result()
