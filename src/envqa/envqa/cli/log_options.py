"""The options that settle what an action log leaves open, for `import` and `ask --from`."""

import argparse

from envqa.io.logs.settings import COLUMNS, DATE_ORDERS, REPEATED_HOURS, TIME_UNITS, LogSettings
from envqa.io.logs.zones import named_zone
from envqa.records import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("action logs")
    group.add_argument(
        "--column",
        action="append",
        metavar="NAME=HEADING",
        help=f"read a heading, or a dotted path into JSON, as one of {', '.join(COLUMNS)}; "
        "NAME= says that there is none (may be repeated)",
    )
    group.add_argument(
        "--timezone", metavar="ZONE", help="of times that name none: Europe/Berlin, UTC or +01:00 (default: local)"
    )
    group.add_argument("--date-order", type=str.lower, choices=DATE_ORDERS, help="how to read 03/04/2026")
    group.add_argument("--time-unit", choices=TIME_UNITS, help="of times that are numbers (default: by their size)")
    group.add_argument(
        "--repeated-hour", choices=REPEATED_HOURS, help="for times that came twice, where the rows' order does not tell"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as shift_jis (default: Unicode, else Windows-1252)")


def settings(arguments: argparse.Namespace) -> LogSettings:
    return LogSettings(
        timezone=named_zone(arguments.timezone) if arguments.timezone else None,
        date_order=arguments.date_order,
        time_unit=arguments.time_unit,
        repeated_hour=arguments.repeated_hour,
        encoding=arguments.encoding,
        columns=tuple(map(_column, arguments.column or ())),
    )


def _column(option: str) -> tuple[str, str]:
    name, equals, heading = option.partition("=")
    if not equals:
        raise InputError(f"--column takes NAME=HEADING, such as action=Job, and not {option!r:.60}")
    return name.strip().lower(), heading.strip()
