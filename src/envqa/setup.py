"""For colcon. pip reads the pyproject.toml at the top of the repository."""

from pathlib import Path

from setuptools import find_packages, setup


def files_in(folder: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).iterdir() if path.is_file())


setup(
    name="envqa",
    version="0.1.0",
    description="Ask a ROS 2 robot what it did and saw.",
    license="Apache-2.0",
    packages=find_packages(include=["envqa", "envqa.*"]),
    package_data={
        "": ["*.json", "*.npz", "*.txt", "*.yaml", "py.typed"],
        "envqa.package_data": ["*/*"],
        "envqa.report": ["static/*"],
        "envqa.viewer": ["static/*"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/envqa"]),
        ("share/envqa", ["package.xml"]),
        ("share/envqa/config", files_in("config")),
        ("share/envqa/launch", files_in("launch")),
        # Not entry points, which would be tied to colcon's Python: these run in the active virtual environment.
        ("lib/envqa", files_in("scripts")),
    ],
    entry_points={"console_scripts": ["envqa = envqa.cli.main:main"]},
    zip_safe=False,
)
