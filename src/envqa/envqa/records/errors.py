"""Failures that the user can mend, as opposed to faults in the program."""


class InputError(Exception):
    """Input, or a set-up, that cannot be used. The message is one line: the file, the place and the cause."""


class StorageError(InputError):
    """The memory file, not the record, is at fault, so writing the same record later may work."""


class LockedError(StorageError):
    """Another writer has the memory file."""


class MissingExtraError(InputError):
    """An optional dependency is not installed."""

    def __init__(self, purpose: str, extra: str, cause: ImportError) -> None:
        super().__init__(
            f"{purpose} needs the '{extra}' extra ({cause}); in the checkout, run: pip install '.[{extra}]'"
        )
