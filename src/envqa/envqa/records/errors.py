"""Failures that the user can mend, as opposed to faults in the program."""

import re

REFUSED = 2  # the exit status for an InputError

# torch, CUDA's libraries and the system each have their own words, and most are raised as RuntimeError.
_NO_MEMORY = re.compile(r"out of memory|can(not|'t) allocate memory|bad_alloc|ALLOC_FAILED", re.IGNORECASE)


class InputError(Exception):
    """Input, or a set-up, that cannot be used. The message is one line: the file, the place and the cause."""


class StorageError(InputError):
    """The memory file, not the record, is at fault, so writing the same record later may work."""


class LockedError(StorageError):
    """Another writer has the memory file."""


class MissingExtraError(InputError):
    """An optional dependency is not installed."""

    def __init__(self, purpose: str, extra: str, cause: ImportError) -> None:
        is_absent = isinstance(cause, ModuleNotFoundError) and cause.name
        if not is_absent and (clash := numpy_clash()):
            super().__init__(f"{purpose} failed ({cause}), and {clash}")
        else:
            super().__init__(
                f"{purpose} needs the '{extra}' extra ({cause}); in the checkout, run: pip install '.[{extra}]'"
            )


class MissingPackageError(InputError):
    """Another package of the suite is not installed."""

    def __init__(self, purpose: str, package: str) -> None:
        super().__init__(
            f"{purpose} needs the package {package}, which is not installed; "
            f"in the workspace, run: colcon build --packages-up-to {package}"
        )


def numpy_clash() -> str:
    """With its cure. A virtual environment may see the system's packages, and hide the numpy that they need."""
    from importlib.metadata import distributions

    used, *hidden = [found.version for found in distributions(name="numpy")] or [""]
    old = next((version for version in hidden if version.startswith("1.")), "")
    if not old or used.startswith("1."):
        return ""
    return (
        f"numpy {used} hides the system's {old}, on which its scipy and cv_bridge are built; "
        "in the checkout, run: pip install '.[distro,camera]'"
    )


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also when a library has wrapped the failure in an error of its own."""
    if error is None:
        return False
    said = isinstance(error, RuntimeError | OSError) and _NO_MEMORY.search(str(error))
    return isinstance(error, MemoryError) or bool(said) or is_out_of_memory(error.__cause__ or error.__context__)
