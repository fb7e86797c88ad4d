"""The body of a PLY file, as a column for each property of each element.

Text is first turned into an array of doubles, which is then read like a binary file.
"""

import struct
from array import array
from dataclasses import dataclass

import numpy as np

from core.errors import SceneError, located
from core.formats.ply.header import BYTE_ORDERS, Element, Header, Property
from core.formats.polygons.triangulation import runs
from core.formats.text_lines import blocks_of_lines
from core.formats.validation import excerpt
from core.scene.arrays import Integers


@dataclass(frozen=True)
class Table:
    columns: dict[str, np.ndarray]  # A list's column has the items of one row after another.
    lengths: dict[str, Integers]  # For each list, how many items each row has.


def read_tables(data: bytes, header: Header) -> dict[str, Table]:
    is_text = header.format == "ascii"
    body = _numbers(data[header.length :], header) if is_text else memoryview(data)[header.length :]
    reader = _Reader(body, BYTE_ORDERS[header.format])
    tables = {}
    for name, element in header.elements.items():
        with located(f"element {excerpt(name)}"):
            tables[name] = reader.table(_in_doubles(element) if is_text else element)
    if is_text and reader.offset < len(body):
        raise SceneError(f"has {(len(body) - reader.offset) // 8:,} more numbers than its header declares")
    return tables


def _numbers(text: bytes, header: Header) -> memoryview:
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    blocks = [lines.values(float) for lines in blocks_of_lines(text, header.line_count + 1)]
    return np.concatenate([np.empty(0), *blocks]).view(np.uint8).data


def _in_doubles(element: Element) -> Element:
    properties = {name: Property("d", each.count_type and "d") for name, each in element.properties.items()}
    return Element(element.count, properties)


class _Reader:
    def __init__(self, body: memoryview, byte_order: str) -> None:
        self._body = body
        self._order = byte_order
        self.offset = 0

    def table(self, element: Element) -> Table:
        """Read the next element."""
        least = sum(np.dtype(each.count_type or each.type).itemsize for each in element.properties.values())
        if element.count * least > len(self._body) - self.offset:
            raise SceneError(f"the file is too short for the {element.count:,} that its header declares")
        if not element.count * least:
            return Table({}, {})
        return self._even_rows(element) or self._uneven_rows(element)

    def _even_rows(self, element: Element) -> Table | None:
        """Most often all rows are laid out like the first, and then each column is a view of the file."""
        starts, lengths, end = self._walk(element, 1)
        stride = end - self.offset
        if element.count * stride > len(self._body) - self.offset:
            return None

        def column(kind: str, start: int, width: int) -> np.ndarray:
            dtype = np.dtype(self._order + kind)
            return np.ndarray((element.count, width), dtype, self._body, start, (stride, dtype.itemsize))

        table = Table({}, {})
        for (name, each), [start], [length] in zip(element.properties.items(), starts, lengths, strict=True):
            if each.count_type:
                if (column(each.count_type, start - np.dtype(each.count_type).itemsize, 1) != length).any():
                    return None
                table.lengths[name] = np.full(element.count, length, np.int32)
            table.columns[name] = column(each.type, start, length).reshape(-1)
        self.offset += element.count * stride
        return table

    def _uneven_rows(self, element: Element) -> Table:
        all_starts, all_lengths, self.offset = self._walk(element, element.count)
        table = Table({}, {})
        for (name, each), starts, lengths in zip(
            element.properties.items(), all_starts, all_lengths, strict=True
        ):
            dtype = np.dtype(self._order + each.type)
            at_any_byte = np.ndarray(max(len(self._body) - dtype.itemsize + 1, 0), dtype, self._body, 0, (1,))
            places = starts.repeat(lengths) + runs(np.zeros_like(lengths), lengths) * dtype.itemsize
            table.columns[name] = at_any_byte[places]
            if each.count_type:
                table.lengths[name] = lengths
        return table

    def _walk(self, element: Element, rows: int) -> tuple[Integers, Integers, int]:
        """Give where the values start and how many there are, both properties × rows, and the rows' end."""
        layout = [
            (each.count_type and struct.Struct(self._order + each.count_type), np.dtype(each.type).itemsize)
            for each in element.properties.values()
        ]
        body, offset = self._body, self.offset
        starts, lengths = array("q"), array("q")
        for row in range(rows):
            for counter, size in layout:
                length = 1
                if counter and offset + counter.size <= len(body):
                    [length] = counter.unpack_from(body, offset)
                if counter:
                    offset += counter.size
                if not 0 <= length * size <= len(body) - offset or length % 1:
                    raise SceneError(
                        f"row {row + 1:,} has a list of a wrong length, or the file is cut short"
                    )
                starts.append(offset)
                lengths.append(int(length))
                offset += int(length) * size
        return np.reshape(starts, (rows, -1)).T, np.reshape(lengths, (rows, -1)).T, offset
