"""Structs that the host and the device share."""

import dataclasses
import inspect
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Self, TypeVar, cast, dataclass_transform

import numpy as np
from numpy.typing import NDArray
from taichi.lang import impl

from core.device import layout
from core.device.language import u32

T = TypeVar("T")

# A Python value that `static()` may test: a parameter of a `func`, or a field that takes no memory.
Static = Annotated[T, "known while compiling"]


def _is_static(annotation: Any) -> bool:
    return hasattr(annotation, "__metadata__")


@dataclass_transform()
class Record:
    """A struct. A subclass lists its fields as annotations, which settles its layout for both sides.

    On the host a record is frozen, and can be a kernel's argument or an element of an `Array`.
    On the device it is a value, so assigning it copies it, but a function receives the caller's own
    record and may change its fields.
    """

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    fields: ClassVar[dict[str, Any]] = {}  # The kind of each field that is not `Static`.
    _packers: ClassVar[list[tuple[str, Callable[[Any], bytes]]]] = []
    _static_names: ClassVar[list[str]] = []
    _static_paths: ClassVar[list[str]] = []  # At any depth, with dots.
    _static_readers: ClassVar[list[Callable[[Any], Any]]] = []
    _packed: ClassVar[bytes | None] = None  # Until a record has its own.

    def __init_subclass__(cls) -> None:
        if own_fields := inspect.get_annotations(cls):
            cls.fields = cls.fields | {name: k for name, k in own_fields.items() if not _is_static(k)}
            dataclasses.dataclass(frozen=True, eq=False)(cls)
            cls._packers = [(name, layout.packer(kind)) for name, kind in cls.fields.items()]
            cls._static_names = [f.name for f in dataclasses.fields(cls) if f.name not in cls.fields]
            inner = ((name, getattr(kind, "_static_paths", ())) for name, kind in cls.fields.items())
            cls._static_paths = cls._static_names + [f"{name}.{p}" for name, paths in inner for p in paths]
            cls._static_readers = [attrgetter(path) for path in cls._static_paths]

    def __post_init__(self) -> None:
        if impl.inside_kernel():
            vars(self).update(vars(self._copy()))

    @classmethod
    def table(cls, length: int) -> NDArray[Any]:
        """Make that many zeroed records as a numpy array, to be filled by field name and uploaded."""
        return np.zeros(length, layout.dtype_of(cast(Hashable, cls)))

    @classmethod
    @cache
    def word_of(cls, field: str) -> int:
        """Give the word at which a field begins, for code that must touch no other of a stored record."""
        before = list(cls.fields.values())[: list(cls.fields).index(field)]
        return sum(layout.dtype_of(kind).itemsize for kind in before) // layout.WORD

    @classmethod
    def zero(cls) -> Self:
        """Make a record of zeros, on the device."""
        record: Self = layout.from_words(cls, repeat(layout.convert(u32, 0)))
        return record

    @classmethod
    def view(cls, values: dict[str, Any]) -> Self:
        """Make a record of these very values, not of copies."""
        record = cls.__new__(cls)
        vars(record).update(values)
        return record

    def __bytes__(self) -> bytes:
        """Pack it, and keep the result, since most of a launch's arguments have been packed before."""
        if self._packed is not None:
            return self._packed
        state = vars(self)
        packed = state["_packed"] = b"".join([pack(state[name]) for name, pack in self._packers])
        return packed

    @property
    def statics(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._static_names}

    @property
    def variant(self) -> tuple[Any, ...]:
        """The `Static` values in it, at any depth. A kernel is compiled once for each variant."""
        return tuple([read(self) for read in self._static_readers])

    def _copy(self) -> Self:
        copies = {name: layout.variable(kind, getattr(self, name)) for name, kind in self.fields.items()}
        return self.view(self.statics | copies | {"fields": self.fields})  # See `Array.fields_at`.

    def _assign(self, other: Self) -> None:
        """Taichi calls this for `self = other`."""
        for name in self.fields:
            getattr(self, name)._assign(getattr(other, name))


def only_statics(kind: Any, variant: Iterator[Any]) -> Any:
    """Make a record with the next values of a `variant` and no data, or None if it has no `Static` field."""
    if not getattr(kind, "_static_paths", ()):
        return None
    own = {name: next(variant) for name in kind._static_names}
    return kind.view(own | {name: only_statics(field, variant) for name, field in kind.fields.items()})


def _new_variable(value: Any, taichi_variable: Any = impl.expr_init) -> Any:
    return value._copy() if isinstance(value, Record) else taichi_variable(value)


# Taichi makes every new variable with this function, and offers no other way to teach it a type.
impl.expr_init = _new_variable
