"""Earlier formats: a writer brings the file up to date, and a reader sees it as if that had been done."""

import sqlite3
from collections.abc import Callable

from envqa.store.schema import APPLICATION_ID, FORMAT_VERSION, MIGRATIONS, PAGE_SIZE


def migrate(connection: sqlite3.Connection, version: Callable[[], int]) -> None:
    """In one transaction, within which the file's `version` is read again."""
    if not version():
        connection.execute(f"PRAGMA page_size = {PAGE_SIZE}")
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # lets the file shrink without being rewritten
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        had = version()
        for script in (script for number, script in MIGRATIONS.items() if number > had):
            _run(connection, script)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def show_as_current(connection: sqlite3.Connection) -> None:
    """Through temporary views, which hold only for as long as the file keeps its format."""


def _run(connection: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";\n"):  # executescript() would commit, and give up the lock
        connection.execute(statement)
