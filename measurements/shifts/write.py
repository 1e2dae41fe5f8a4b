"""Writes each shift's bag as FOLDER/NAME, and its robot file as FOLDER/NAME.yaml.

python -m measurements.shifts.write FOLDER [NAME ...]
"""

import argparse
from pathlib import Path

from measurements.shifts import field, hospital, warehouse
from measurements.shifts.bags import write_bag, write_robot_file

SHIFTS = {"warehouse": warehouse.make, "field": field.make, "hospital": hospital.make}


def write(name: str, folder: Path) -> None:
    shift = SHIFTS[name]()
    write_bag(shift, folder / name)
    write_robot_file(shift, folder / f"{name}.yaml")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="name", help=f"of {', '.join(SHIFTS)}; without one, all")
    arguments = parser.parse_args()
    names = list(dict.fromkeys(arguments.names or SHIFTS))
    for name in names:
        if name not in SHIFTS:
            parser.error(f"there is no shift called {name}")
        if (arguments.folder / name).exists():
            parser.error(f"{arguments.folder / name} exists already")
    for name in names:
        write(name, arguments.folder)
        print(arguments.folder / name)


if __name__ == "__main__":
    main()
