"""`tf2_msgs` for machines without a ROS distribution. No wheel has it, so it is built as `envqa_interfaces` is."""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from measurements.speed.telemetry_bags import CACHE

_INTERFACES = Path(__file__).parents[2] / "src" / "envqa_interfaces"


def environment() -> dict[str, str]:
    """The variables that let a new process import it."""
    if find_spec("tf2_msgs"):
        return {}
    prefix = CACHE / f"tf2_msgs-{sys.implementation.cache_tag}"
    if not prefix.exists():
        _build(prefix)
    packages = sysconfig.get_path("platlib", vars={"platbase": prefix})
    folders = {"PYTHONPATH": packages, "LD_LIBRARY_PATH": str(prefix / "lib")}
    return {name: os.pathsep.join(filter(None, (folder, os.environ.get(name)))) for name, folder in folders.items()}


def _build(prefix: Path) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as draft:
        source = Path(draft, "source")
        (source / "msg").mkdir(parents=True)
        (source / "msg" / "TFMessage.msg").write_text("geometry_msgs/TransformStamped[] transforms\n")
        for name in ("CMakeLists.txt", "package.xml", "pyproject.toml"):
            text = re.sub("envqa.interfaces", "tf2_msgs", (_INTERFACES / name).read_text())
            (source / name).write_text(re.sub(r"( +(msg|srv)/.*\n)+", "  msg/TFMessage.msg\n", text))
        install = "-m pip install --quiet --no-build-isolation --no-deps --no-index --ignore-installed --prefix"
        tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run([sys.executable, *install.split(), f"{draft}/built", source], check=True, env=os.environ | tools)
        Path(draft, "built").rename(prefix)
