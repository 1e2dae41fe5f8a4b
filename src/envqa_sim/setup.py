"""For colcon. pip reads the pyproject.toml at the top of the repository."""

from setuptools import find_packages, setup

setup(
    name="envqa_sim",
    version="0.1.0",
    description="envqa's simulators, the scripts that they play, and their node.",
    license="Apache-2.0",
    packages=find_packages(),
    package_data={"": ["py.typed"], "envqa_sim.drive": ["static/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/envqa_sim"]),
        ("share/envqa_sim", ["package.xml"]),
    ],
    entry_points={
        "envqa.commands": ["drive = envqa_sim.cli.drive"],
        "envqa.programs": ["sim = envqa_sim.nodes.sim"],
        "envqa.checks": ["simulators = envqa_sim.doctor:examine"],
    },
    zip_safe=False,
)
