"""For colcon. pip reads the pyproject.toml at the top of the repository."""

from setuptools import find_packages, setup

setup(
    name="envqa_research",
    version="0.1.0",
    description="envqa's benchmarks, data sets, evaluation and training.",
    license="Apache-2.0",
    packages=find_packages(),
    package_data={"": ["py.typed"], "envqa_research.evaluation": ["*.j2"], "envqa_research.stats": ["*.j2"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/envqa_research"]),
        ("share/envqa_research", ["package.xml"]),
    ],
    entry_points={
        "envqa.commands": [
            "collect = envqa_research.cli.collect",
            "data = envqa_research.cli.data",
            "stats = envqa_research.cli.stats",
            "questions = envqa_research.cli.questions",
            "eval = envqa_research.cli.eval",
            "score = envqa_research.cli.score",
            "train = envqa_research.cli.train",
        ]
    },
    zip_safe=False,
)
