"""A shape, a material or another thing of a scene, as its file states it: a type and named parameters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

import numpy as np

from core.errors import SceneError, located
from core.formats.notes import Notes
from core.formats.validation import excerpt
from core.scene.arrays import Floats, Integers, Vector
from core.scene.checks import LARGEST, is_within

MAX_REFERENCE_DEPTH = 32
Source = TypeVar("Source", bound="Entity")
Made = TypeVar("Made")


class Value(NamedTuple):
    kind: str  # As the file spells it, such as "float" or "rgb".
    data: Any  # Numbers are an array, and words a list.


class Entity:
    """Notes which of its parameters are read, so that none is dropped silently."""

    def __init__(self, category: str, type_name: str, place: str, values: dict[str, Value]) -> None:
        self.category = category
        self.type = type_name
        self.place = place  # Where it stands, for errors.
        self.values = values
        self._read: set[str] = set()

    def __str__(self) -> str:
        return f"{self.category} {excerpt(self.type)}"

    def __contains__(self, name: str) -> bool:
        return name in self.values

    @contextmanager
    def reading(self, notes: Notes) -> Iterator[None]:
        """Give errors its place, and afterwards report the parameters that nothing asked for."""
        with located(self.place):
            yield
        notes.ignore(*(f"{excerpt(name)} of {self}" for name in self.values.keys() - self._read))

    def skip(self, *names: str) -> None:
        """Pass over parameters that do not change the picture, or that a remark has covered."""
        self._read.update(names)

    def drop(self, notes: Notes) -> None:
        """Leave out all of it, since its type is not supported."""
        notes.ignore(str(self))
        self.skip(*self.values)

    def take(self, name: str) -> Value | None:
        self._read.add(name)
        return self.values.get(name)

    def rows(self, name: str, width: int) -> Floats | None:
        if (value := self.take(name)) is None:
            return None
        if not isinstance(value.data, np.ndarray):
            self.refuse(name, "hold numbers")
        if value.data.size == 0 or value.data.size % width:
            self.refuse(name, f"hold a multiple of {width} numbers, not {value.data.size:,}")
        return np.asarray(value.data.reshape(-1, width))

    def required_rows(self, name: str, width: int) -> Floats:
        if (rows := self.rows(name, width)) is None:
            self.refuse(name, "be given")
        return rows

    def indices(self, name: str, width: int) -> Integers:
        rows = self.required_rows(name, width)
        if not ((indices := rows.astype(np.int32)) == rows).all():
            self.refuse(name, "hold whole numbers below 2³¹")
        return indices

    def numbers(self, name: str, default: Sequence[float]) -> Floats:
        """Give as many numbers as the default has."""
        if (rows := self.rows(name, 1)) is None:
            return np.array(default, float)
        if len(rows) != len(default):
            self.refuse(name, f"hold {len(default)} number{'s' * (len(default) > 1)}, not {len(rows):,}")
        return rows[:, 0]

    def vector(self, name: str, default: Vector) -> Floats:
        return self.numbers(name, default)

    def number(self, name: str, default: float) -> float:
        return float(self.numbers(name, [default])[0])

    def positive(self, name: str, default: float) -> float:
        if (number := self.number(name, default)) < 1 / LARGEST:
            self.refuse(name, f"be above 0, not {number:g}")
        return number

    def integer(self, name: str, default: int, least: int = 0) -> int:
        number = self.number(name, default)
        if not number.is_integer() or number < least:
            self.refuse(name, f"be a whole number of at least {least}, not {number:g}")
        return int(number)

    def words(self, name: str) -> list[str]:
        if (value := self.take(name)) is None:
            return []
        if not isinstance(value.data, list):
            self.refuse(name, "be text")
        return value.data

    def text(self, name: str, default: str | None = None) -> str:
        """Give one string, which is required if it has no default."""
        words = self.words(name)
        if not words and default is not None:
            return default
        if len(words) != 1:
            self.refuse(name, "be one string" if words else "be given")
        return words[0]

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """Give one of the choices, by default the first."""
        if (word := self.text(name, choices[0])) not in choices:
            self.refuse(name, f"be one of {', '.join(choices)}, not {excerpt(word)}")
        return word

    def flag(self, name: str, default: bool = False) -> bool:
        if (word := self.text(name, str(default)).lower()) not in ("true", "false"):
            self.refuse(name, f"be true or false, not {excerpt(word)}")
        return word == "true"

    def refuse(self, name: str, requirement: str) -> NoReturn:
        raise SceneError(f"{excerpt(name)} of {self} must {requirement}")


class Translations(Generic[Source, Made]):
    """Translates each entity once, at its first use. Entities may refer to each other, but not in a ring."""

    def __init__(self, translate: Callable[[Source], Made], notes: Notes) -> None:
        self._translate = translate
        self._notes = notes
        self._made: dict[Source, Made] = {}
        self._unfinished: list[Source] = []

    def __getitem__(self, entity: Source) -> Made:
        if entity not in self._made:
            if entity in self._unfinished:
                raise SceneError(f"{entity} refers to itself")
            if len(self._unfinished) == MAX_REFERENCE_DEPTH:
                raise SceneError(f"references may nest {MAX_REFERENCE_DEPTH} deep")
            self._unfinished.append(entity)
            with entity.reading(self._notes):
                self._made[entity] = self._translate(entity)
            self._unfinished.pop()
        return self._made[entity]


def parse_numbers(words: Sequence[str]) -> Floats:
    try:
        numbers = np.array(words, float)
        if numbers.size == 0 or is_within(numbers):
            return numbers
    except ValueError:
        pass
    wrong = next(word for word in words if not is_number(word))
    raise SceneError(f"expected a number up to {LARGEST:g}, such as -1.5, but found {excerpt(wrong)}")


def is_number(word: str) -> bool:
    try:
        return abs(float(word)) <= LARGEST
    except ValueError:
        return False
