"""Measures: what a query makes of the records that it selects."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from envqa.query.base import TIMES, Field, Names, Tagged, require
from envqa.query.sources import BaseSource, Poses, Signals, Source, Steps

Natural = Annotated[int, Meta(ge=0)]
Shape = Literal["truth", "number", "list"]


class BaseMeasure(Tagged, frozen=True):
    SHAPE: ClassVar[Shape] = "number"

    @property
    def shape(self) -> Shape:
        return self.SHAPE

    def check(self, source: BaseSource) -> None:
        """Raises QueryError unless such records can be measured so."""


def require_field(source: BaseSource, field: Field, name: str) -> None:
    fields = ", ".join(each for each in Field if source.has(each))
    require(source.has(field), name, f"is {field}, but these records have only {fields}")


class Records(BaseMeasure, frozen=True):
    """The records themselves, in order of time."""

    SHAPE = "list"


class Exists(BaseMeasure, frozen=True):
    """Whether there are so many."""

    SHAPE = "truth"

    at_least: Natural = 1
    at_most: Natural | None = None

    def __post_init__(self) -> None:
        require(self.at_most is None or self.at_least <= self.at_most, "at_most", "must not be below `at_least`")


class Values(BaseMeasure, frozen=True):
    """A field's different values, apart from those `besides`. With `absent`, the source's names that no record has."""

    SHAPE = "list"

    field: Field
    besides: Names | None = None
    absent: bool = False

    def check(self, source: BaseSource) -> None:
        require_field(source, self.field, "field")
        require(not self.besides or self.field not in TIMES, "besides", "takes no times; narrow the `scope` instead")
        require(
            not self.absent or source.names_of(self.field), "absent", f"needs a source that lists each {self.field}"
        )


class Count(BaseMeasure, frozen=True):
    """How many records there are, or how many `distinct` values."""

    distinct: Values | None = None

    def check(self, source: BaseSource) -> None:
        if self.distinct:
            self.distinct.check(source)


class Share(BaseMeasure, frozen=True):
    """The percentage that also match another filter: of the records, or of the time that they took."""

    matching: Source
    weight: Literal["count", "duration"] = "count"

    def check(self, source: BaseSource) -> None:
        require(type(self.matching) is type(source), "matching", "must be of the same type as `source`")
        require(self.weight == "count" or source.has(Field.END), "weight", "needs records that have an end")


class Every(BaseMeasure, frozen=True):
    """Whether they all match another filter."""

    SHAPE = "truth"

    matching: Source

    def check(self, source: BaseSource) -> None:
        Share(self.matching).check(source)


class Duration(BaseMeasure, frozen=True):
    """Seconds, over the records that have a clock and an end. One that is running counts only if it was picked."""

    stat: Literal["sum", "mean", "min", "max", "each"] = "sum"

    @property
    def shape(self) -> Shape:
        return "list" if self.stat == "each" else "number"

    def check(self, source: BaseSource) -> None:
        require(source.has(Field.END), "measure", "needs records that have an end")


class Age(BaseMeasure, frozen=True):
    """How long before `now` the latest began: in seconds, or in calendar days."""

    unit: Literal["seconds", "days"] = "seconds"


class Distance(BaseMeasure, frozen=True):
    """Metres driven: along the poses, or while the records lasted."""

    def check(self, source: BaseSource) -> None:
        require(isinstance(source, Poses) or source.has(Field.END), "measure", "needs poses, or records with an end")


class DistanceToGoal(BaseMeasure, frozen=True):
    """Metres between the latest step's goal and where that step left the robot."""

    def check(self, source: BaseSource) -> None:
        require(isinstance(source, Steps), "measure", "needs steps")


class Stat(BaseMeasure, frozen=True):
    """Of signals' readings. The mean is over time; "last" is the value at the scope's end, or `at` its moment.

    "change" is the last less the first. "rise" and "fall" add up the ways up or down, apart from noise.
    """

    of: Literal["min", "max", "mean", "first", "last", "change", "rise", "fall"] = "last"

    def check(self, source: BaseSource) -> None:
        require(isinstance(source, Signals), "measure", "needs signals")


Measure = Records | Exists | Values | Count | Share | Every | Duration | Age | Distance | DistanceToGoal | Stat
