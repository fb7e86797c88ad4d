"""Mitsuba's own mesh format: meshes that are each a header and a zlib stream, and then a table of offsets."""

import struct
import zlib
from pathlib import Path

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.description.surfaces import indexed_mesh
from core.formats.reading import read_file
from core.scene import Mesh

SIGNATURE = 0x041C
OFFSET_TYPES = {3: "<I", 4: "<Q"}  # By version.
HAS_NORMALS, HAS_UVS, HAS_COLORS, IS_DOUBLE = 0x1, 0x2, 0x8, 0x2000
MAX_HEADER = 4096  # Its name is the only part of any length.
MAX_RATIO = 1032  # No zlib stream unpacks to more times its size.


class SerializedFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with located(path):
            self._data = read_file(path)

    def mesh(self, index: int) -> Mesh:
        with located(self._path):
            try:
                return self._read(index)
            except (struct.error, zlib.error) as error:
                raise SceneError(f"mesh {index} is damaged or cut short") from error

    def _read(self, index: int) -> Mesh:
        signature, version = struct.unpack_from("<HH", self._data)
        if signature != SIGNATURE or version not in OFFSET_TYPES:
            raise SceneError("not a serialized mesh of Mitsuba, of version 3 or 4")
        start, stop = self._extent(index, OFFSET_TYPES[version])
        packed = memoryview(self._data)[start + 4 : stop]

        # Read the header, and check its counts before unpacking the rest.
        header = zlib.decompressobj().decompress(packed, MAX_HEADER)
        [flags] = struct.unpack_from("<I", header)
        offset = header.find(b"\0", 4) + 1 if version == 4 else 4
        vertex_count, triangle_count = struct.unpack_from("<QQ", header, offset)
        offset += 16
        limits.TRIANGLES.check(triangle_count)
        real = np.dtype("<f8" if flags & IS_DOUBLE else "<f4")
        widths = [3, 3 * bool(flags & HAS_NORMALS), 2 * bool(flags & HAS_UVS), 3 * bool(flags & HAS_COLORS)]
        size = offset + vertex_count * sum(widths) * real.itemsize + triangle_count * 12
        limits.UNPACKED_BYTES.check(size)
        if (
            size > MAX_RATIO * len(packed)
            or len(data := zlib.decompressobj().decompress(packed, size)) < size
        ):
            raise SceneError(f"mesh {index} ends before its {vertex_count:,} vertices and their triangles")

        arrays = []
        for width in widths:
            arrays.append(
                np.frombuffer(data, real, vertex_count * width, offset).reshape(vertex_count, width)
            )
            offset += arrays[-1].nbytes
        positions, normals, uvs, _ = arrays
        triangles = np.frombuffer(data, "<u4", 3 * triangle_count, offset).reshape(triangle_count, 3)
        return indexed_mesh(
            positions, triangles, normals if normals.size else None, uvs if uvs.size else None
        )

    def _extent(self, index: int, offset_type: str) -> tuple[int, int]:
        """Give where a mesh starts and stops in the file."""
        [count] = struct.unpack("<I", self._data[-4:])
        width = struct.calcsize(offset_type)
        table = len(self._data) - 4 - count * width
        if table < 0 or index >= count:
            raise SceneError(f"has no mesh {index}, or is cut short")
        [start] = struct.unpack_from(offset_type, self._data, table + index * width)
        if index == count - 1:
            return start, table
        return start, struct.unpack_from(offset_type, self._data, table + (index + 1) * width)[0]
