"""What the three nodes have in common: described parameters, diagnostics and a clean stop."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from envqa.nodes import peers
from envqa.nodes.transport import prefer_large_images
from envqa.records import InputError
from envqa.records.errors import REFUSED
from envqa.store import default_memory_path

Value = TypeVar("Value", str, float, int, bool)
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
Health = tuple[bytes, str, dict[str, object]]  # level, message and values

CRASHED = 1


class EnvqaNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._peers = peers.Peers(self.get_fully_qualified_name())
        self.create_subscription(DiagnosticArray, "/diagnostics", self._hear_diagnostics, 50, raw=True)
        self.every(1.0, lambda: self.report(self.health()))

    def health(self) -> Health:
        raise NotImplementedError

    def stop(self) -> None:
        """Called once spinning has ended, while the node can still publish."""

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """In real time, which goes on when a simulated clock is paused or has not started."""
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def setting(self, name: str, default: Value, description: str, limits: tuple[Value, Value] | None = None) -> Value:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        if limits and isinstance(default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=limits[0], to_value=limits[1])]
        elif limits:
            descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
        try:
            value: Value = self.declare_parameter(name, default, descriptor).value
        except ParameterException as error:
            raise InputError(f"parameter '{name}': {' '.join(map(str, error.args))}") from None
        return value

    def memory_setting(self) -> Path:
        path = self.setting("memory", "", "The memory file; empty: envqa/NAMESPACE/memory.db in ROS_HOME (~/.ros)")
        simulated = self.setting("simulated", False, "The robot is a simulator, whose default memory is sim.db")
        return Path(path).expanduser() if path else default_memory_path(self.get_namespace(), simulated=simulated)

    def report(self, health: Health) -> None:
        level, message, values = health
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        report = DiagnosticArray()
        report.header.stamp = self.get_clock().now().to_msg()
        name = f"{peers.PREFIX}{self.get_fully_qualified_name()}"
        own = DiagnosticStatus(level=level, name=name, message=message, values=pairs)
        report.status = [own, *self._peers.missing()]
        self._diagnostics.publish(report)

    def _hear_diagnostics(self, data: bytes) -> None:
        """The whole robot reports here, and most of it is not worth decoding."""
        if peers.PREFIX.encode() in data:
            with suppress(RuntimeError, UnicodeDecodeError):
                for status in deserialize_message(data, DiagnosticArray).status:
                    self._peers.hear(status)


def run(node_type: Callable[[], EnvqaNode]) -> None:
    """Spin a node until SIGINT or SIGTERM, and end the process."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    prefer_large_images()
    # rclpy's own handlers would shut the context down before a node could publish its last messages.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    status = 0
    try:
        _spin(node_type(), stopping)
    except InputError as error:
        rclpy.logging.get_logger("envqa").fatal(str(error))
        status = REFUSED
    except Exception:
        traceback.print_exc()
        status = CRASHED
    rclpy.shutdown()
    sys.stdout.flush()
    os._exit(status)  # a model may be thinking or loading, and torch aborts if Python exits under it


def _spin(node: EnvqaNode, stopping: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not stopping.is_set():
            executor.spin_once(timeout_sec=0.1)
        node.report((DiagnosticStatus.STALE, peers.STOPPED, {}))
    except Exception as error:
        node.report((ERROR, f"{type(error).__name__}: {error}", {}))
        raise
    finally:
        node.stop()
        node.destroy_node()
