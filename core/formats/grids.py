"""Density grids: numpy's `.npy`, and Mitsuba's `.vol`. Each is a header and then the voxels."""

import math
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.lib import format as npy

from core.errors import SceneError, located
from core.formats.reading import require_file
from core.scene import DensityGrid
from core.scene.arrays import Floats
from core.scene.medium import check_voxel_count

# The signature, version and encoding; the voxels along x, y and z; the channels; and a box, which is skipped.
VOL_HEADER = struct.Struct("<3sBi3ii24x")
VOL_VERSION, VOL_FLOAT32 = 3, 1


@dataclass(frozen=True)
class _Layout:
    shape: tuple[int, ...]  # The voxels along z, y and x.
    dtype: np.dtype[Any]
    order: Literal["C", "F"] = "C"


def load_grid(path: Path) -> DensityGrid:
    """A grid that is too large or cut short is refused before any voxel is read."""
    with located(path):
        read_header = HEADER_READERS.get(path.suffix.lower())
        if read_header is None:
            raise SceneError(f"a density grid must be a {' or '.join(GRID_SUFFIXES)} file")
        require_file(path)
        with path.open("rb") as file:
            return DensityGrid(_read_voxels(file, read_header(file)), file=path.absolute())


def _read_npy_header(file: BinaryIO) -> _Layout:
    try:
        major, _ = npy.read_magic(file)
        read = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        shape, is_fortran, dtype = read(file)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:  # The header is a Python expression.
        raise SceneError("header: not that of a .npy file, as numpy.save writes it") from error
    if dtype.kind not in "biuf":
        raise SceneError(f"header: densities must be real numbers, not {dtype.name}")
    if len(shape) < 3 or shape[3:] not in ((), (1,)):
        raise SceneError(f"header: the shape must be (z, y, x) or (z, y, x, 1), not {shape}")
    return _Layout(shape[:3], dtype, "F" if is_fortran else "C")


def _read_vol_header(file: BinaryIO) -> _Layout:
    header = file.read(VOL_HEADER.size)
    if not header.startswith(b"VOL"):
        raise SceneError('header: not that of a Mitsuba volume, which starts with "VOL"')
    if len(header) < VOL_HEADER.size:
        raise SceneError(f"header: the file ends after {len(header)} of its {VOL_HEADER.size} bytes")
    _, version, encoding, x, y, z, channels = VOL_HEADER.unpack(header)
    if version != VOL_VERSION:
        raise SceneError(f"header: the version must be {VOL_VERSION}, not {version}")
    if encoding != VOL_FLOAT32:
        raise SceneError(f"header: the encoding must be {VOL_FLOAT32}, which is float32, not {encoding}")
    if channels != 1:
        raise SceneError(f"header: a density has 1 channel, not {channels}")
    return _Layout((z, y, x), np.dtype("<f4"))


def _read_voxels(file: BinaryIO, layout: _Layout) -> Floats:
    (z, y, x), count = layout.shape, math.prod(layout.shape)
    with located("header"):
        if min(layout.shape) < 1:
            raise SceneError(f"a grid needs a voxel along each axis, and this is {x}×{y}×{z}")
        check_voxel_count(count)
    present = (os.fstat(file.fileno()).st_size - file.tell()) // layout.dtype.itemsize
    if present < count:
        raise SceneError(f"the file ends after {present:,} of its {count:,} voxels")
    values = np.fromfile(file, layout.dtype, count).reshape(layout.shape, order=layout.order)
    with np.errstate(over="ignore", invalid="ignore"):  # The grid refuses such a value, and says where it is.
        return np.ascontiguousarray(values, np.float32)


HEADER_READERS = {".npy": _read_npy_header, ".vol": _read_vol_header}
GRID_SUFFIXES = tuple(HEADER_READERS)
