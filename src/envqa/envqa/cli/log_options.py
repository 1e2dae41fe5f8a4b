"""The options that settle what an action log leaves open, for `import` and `ask --from`."""

import argparse

from envqa.io.logs.settings import DATE_ORDERS, REPEATED_HOURS, TIME_UNITS, LogSettings
from envqa.io.logs.zones import named_zone


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("action logs")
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
    )
