"""Declaring a parameter of a material or a medium.

Its check, its key in scene files and its widget in the window all follow from that one declaration.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from core.errors import SceneError
from core.scene.checks import (
    LARGEST,
    check_number,
    check_positive,
    settle_color,
    settle_number,
    settle_scalar,
    settle_vector,
)

Range = tuple[float, float]


class Kind:
    """The values that a parameter can take. This base allows any, as suits a part that checks itself."""

    def settle(self, part: object, name: str, noun: str) -> None:
        """Raise `SceneError` for a bad value in the part's field. This may change the field: see `checks`."""


@dataclass(frozen=True)
class Switch(Kind):
    """True or false."""


@dataclass(frozen=True)
class Choice(Kind):
    """One of a few words."""

    words: tuple[str, ...]

    def settle(self, part: object, name: str, noun: str) -> None:
        if (word := getattr(part, name)) not in self.words:
            raise SceneError(f"{noun} must be one of {', '.join(self.words)}, not {word!r}")


@dataclass(frozen=True)
class Real(Kind):
    """A number with no natural upper limit."""

    low: float = -LARGEST

    def settle(self, part: object, name: str, noun: str) -> None:
        check_number(noun, settle_scalar(part, name, noun), self.low)


@dataclass(frozen=True)
class Bounded(Kind):
    """A number in a closed range. One that only rounding has put outside becomes the nearest end."""

    low: float
    high: float

    def settle(self, part: object, name: str, noun: str) -> None:
        settle_number(part, name, noun, self.low, self.high)


@dataclass(frozen=True)
class Positive(Kind):
    """A number above 0."""

    def settle(self, part: object, name: str, noun: str) -> None:
        check_positive(noun, settle_scalar(part, name, noun))


@dataclass(frozen=True)
class Distance(Kind):
    """A length above 0, which may be infinite."""

    def settle(self, part: object, name: str, noun: str) -> None:
        if (distance := settle_scalar(part, name, noun)) != math.inf:
            check_positive(noun, distance)


@dataclass(frozen=True)
class Pair(Kind):
    """Two numbers in a closed range."""

    low: float
    high: float

    def settle(self, part: object, name: str, noun: str) -> None:
        settle_vector(part, name, noun, length=2)
        for number in getattr(part, name):
            check_number(noun, number, self.low, self.high)


@dataclass(frozen=True)
class Rgb(Kind):
    """Three channels, none below 0. A material clamps an albedo to 1. A coefficient is per unit of length."""

    quantity: Literal["albedo", "tint", "radiance", "length", "coefficient"]

    def settle(self, part: object, name: str, noun: str) -> None:
        settle_color(part, name, noun)


SWITCH = Switch()
SHARE = Bounded(0, 1)
ALBEDO = Rgb("albedo")


@dataclass(frozen=True)
class Slider:
    """How the window offers a number whose whole range would make a poor slider."""

    span: Range
    limits: Range | None = None  # Of a typed number. Without them, those of its kind, or else the span.
    form: str = "%.3f"


@dataclass(frozen=True)
class Parameter:
    default: Any
    kind: Kind
    label: str
    help: str
    group: str = ""  # The heading that the window folds it under.
    noun: str = ""  # What errors call it, if not by its field's name.
    slider: Slider | None = None
    enables: bool = False  # Whether any value but the default puts its group to use.
    is_shown: Callable[[Any], object] = lambda part: True  # Whether the window offers it for that part.


def parameter(default: Any, kind: Kind, label: str, help: str, **details: Any) -> Any:
    """A field of a dataclass. `details` are the other fields of `Parameter`."""
    return field(default=default, metadata={"parameter": Parameter(default, kind, label, help, **details)})


def parameters_of(owner: type) -> dict[str, Parameter]:
    """Those that a dataclass declares, by the names of their fields and in their order."""
    return {f.name: f.metadata["parameter"] for f in fields(owner) if "parameter" in f.metadata}


def settle_parameters(part: object, parameters: Mapping[str, Parameter]) -> None:
    for name, declared in parameters.items():
        declared.kind.settle(part, name, declared.noun or name)
