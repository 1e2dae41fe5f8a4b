"""For colcon. pip reads the pyproject.toml at the top of the repository."""

from setuptools import find_packages, setup

setup(
    name="envqa_vision",
    version="0.1.0",
    description="envqa's answerers that look at camera frames, with their weights.",
    license="Apache-2.0",
    packages=find_packages(),
    package_data={"": ["py.typed"], "envqa_vision.models": ["weights/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/envqa_vision"]),
        ("share/envqa_vision", ["package.xml"]),
    ],
    entry_points={
        "envqa.commands": ["index = envqa_vision.cli.index"],
        "envqa.camera_answerers": [
            "t5 = envqa_vision.factories:t5",
            "tsea = envqa_vision.factories:tsea",
            "perceived = envqa_vision.factories:perceived",
            "vlm = envqa_vision.factories:vlm",
        ],
        "envqa.programs": ["indexer = envqa_vision.indexer"],
        "envqa.checks": [
            "torch = envqa_vision.doctor.libraries:examine",
            "weights = envqa_vision.doctor.weights:examine",
        ],
    },
    zip_safe=False,
)
