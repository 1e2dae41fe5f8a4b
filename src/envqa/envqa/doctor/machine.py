"""What is installed. Each check uses the code that will later need the thing, and says what it found."""

import os
from collections.abc import Iterator
from functools import partial

from envqa import extensions
from envqa.answering.loading import ModelSettings
from envqa.answering.plugins import Plugin, declared_plugins
from envqa.doctor.findings import Finding, finding
from envqa.nodes.requirements import require_ros
from envqa.records import InputError
from envqa.records.errors import MissingPackageError, numpy_clash

ROS, TORCH = "ROS", "torch"


def examine(models: ModelSettings) -> Iterator[Finding]:
    yield finding(ROS, _ros)
    if clash := numpy_clash():
        yield Finding("numpy", False, clash)
    yield from contributed("simulators", models)
    yield from contributed(TORCH, models)
    for plugin in declared_plugins():
        yield finding(f"answerer {plugin.name}", partial(_plugin, plugin))


def contributed(name: str, models: ModelSettings) -> Iterator[Finding]:
    """Another package's checks. Where that package is absent, that is the one finding."""
    try:
        yield from extensions.require(extensions.CHECKS, name, "This").load()(models)
    except MissingPackageError as error:
        yield Finding(name, False, str(error))


def _ros() -> str:
    require_ros("Running the nodes")
    try:
        from envqa.nodes.listening.survey import middleware
    except ImportError as error:
        raise InputError(
            f"ROS is installed, but does not load ({error}). Use the Python that it was built for, "
            "and do not source a distribution over the 'ros' extra"
        ) from None
    return f"{os.environ.get('ROS_DISTRO') or 'from wheels'}, with {middleware()}"


def _plugin(plugin: Plugin) -> str:
    return f"{plugin.claims[0]}, given {'frames alone' if plugin.frames_only else 'the log and frames'}"
