"""Name whatever `make` needs and this machine lacks, with the Debian or Ubuntu package that has it.

It runs before anything is installed, on whichever Python the machine has.
"""

import ctypes
import importlib.util
import os
import platform
import shutil
import sys
import sysconfig
from pathlib import Path


def has_library(name):
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def requirements():
    """Each is a description, a package, and whether it is there."""
    headers = Path(sysconfig.get_path("include")) / "Python.h"
    egl_driver = has_library("libEGL_mesa.so.0") or has_library("libEGL_nvidia.so.0")
    return [
        ("Python's venv module", "python3-venv", importlib.util.find_spec("ensurepip")),
        ("Python's headers", "python3-dev", headers.exists()),
        ("a C++ compiler", "g++", shutil.which(os.environ.get("CXX", "c++").split()[0])),
        ("the EGL library", "libegl1", has_library("libEGL.so.1")),
        ("an EGL driver", "libegl-mesa0 libgl1-mesa-dri", egl_driver),
        ("the OpenGL library", "libgl1", has_library("libGL.so.1")),
        ("GLib, which OpenCV links to", "libglib2.0-0", has_library("libglib-2.0.so.0")),
    ]


def main():
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(f"envqa needs Python 3.11 to 3.14, not {platform.python_version()}. Try: make PYTHON=python3.12")
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        sys.exit("The ROS wheels are for x86-64 Linux. Elsewhere, build with colcon on a ROS distribution.")
    missing = [(what, package) for what, package, present in requirements() if not present]
    if missing:
        for what, package in missing:
            print(f"Missing: {what} (package {package})", file=sys.stderr)
        sys.exit("Install with: sudo apt-get install " + " ".join(package for _, package in missing))


if __name__ == "__main__":
    main()
