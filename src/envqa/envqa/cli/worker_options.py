"""The options that say where the work on many episodes or bags is done."""

import argparse

from envqa.cli.options import positive


def add_workers(parser: argparse.ArgumentParser, work: str) -> None:
    parser.add_argument(
        "--workers", type=positive, metavar="N", help=f"processes that {work} (default: 1; on a cluster, all that fit)"
    )
    parser.add_argument("--cluster", metavar="HOST:PORT", help="run the workers on the Ray cluster with this head")
