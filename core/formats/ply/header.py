"""The text at the start of a PLY file, which declares its tables."""

import codecs
import re
from dataclasses import dataclass, field

import numpy as np

from core.errors import SceneError, located
from core.formats.validation import excerpt

BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {
    **{"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"},
    **{"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"},
    **{"int64": "q", "uint64": "Q", "float": "f", "double": "d", "float32": "f", "float64": "d"},
}
FIRST_LINE = re.compile(rb"\s*ply[ \t]*(\r\n|\n|\r)", re.IGNORECASE)


@dataclass(frozen=True)
class Property:
    type: str  # As `struct` and numpy spell it.
    count_type: str | None = None  # Only a list has one.

    @property
    def white(self) -> int:
        """The value that stands for 1 in a colour."""
        return 1 if np.dtype(self.type).kind == "f" else 65_535 if self.type == "H" else 255


@dataclass(frozen=True)
class Element:
    count: int
    properties: dict[str, Property] = field(default_factory=dict)


class Header:
    def __init__(self, data: bytes) -> None:
        start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        if not (first := FIRST_LINE.match(data, start)):
            raise SceneError("not a PLY file: its first line must be `ply`" if data else "the file is empty")
        # Binary data may start with what looks like the second half of a line's end.
        line_end = rb"\r" if first[1] == b"\r" else rb"\r?\n"
        if not (last := re.search(rb"[\r\n][ \t]*end_header[ \t]*(%s|\Z)" % line_end, data)):
            raise SceneError("the header has no end_header")
        self.length = last.end()
        self.format = ""
        self.comments: list[str] = []
        self.elements: dict[str, Element] = {}
        lines = data[first.end() : last.start() + 1].splitlines()
        self.line_count = len(lines) + 2
        for number, line in enumerate(lines, start=2):
            with located(f"line {number}"):
                self._read_line(line.decode(errors="backslashreplace"))
        if not self.format:
            raise SceneError("the header states no format")

    def _read_line(self, line: str) -> None:
        match line.split():
            case ["format", name, _] if name in BYTE_ORDERS:
                self.format = name
            case ["element", name, count] if re.fullmatch("[0-9]{1,18}", count) and name not in self.elements:
                self.elements[name] = Element(int(count))
            case ["property", "list", count, kind, name] if count in TYPES and kind in TYPES:
                self._add(name, Property(TYPES[kind], TYPES[count]))
            case ["property", kind, name] if kind in TYPES:
                self._add(name, Property(TYPES[kind]))
            case ["format" | "element" | "property", *_]:
                raise SceneError(f"{excerpt(line.strip())} is not a valid declaration")
            case _:  # Some programs leave out the word `comment`.
                self.comments.append(line.strip().removeprefix("comment").strip())

    def _add(self, name: str, declared: Property) -> None:
        if not self.elements:
            raise SceneError("a property comes before any element")
        properties = next(reversed(self.elements.values())).properties
        if name in properties:
            raise SceneError(f"the property {excerpt(name)} is declared twice")
        properties[name] = declared
