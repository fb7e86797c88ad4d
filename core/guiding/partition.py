"""Cutting space into cells that each get the same share of the paths' vertices.

A vertex has a key: the axis that its surface faces, and then the Morton code of its position. A cell is an
interval of keys, so cells are small wherever paths are dense, and finding one is a binary search.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import Array, Record, func, kernel
from core.device.language import select, static, vec3
from core.device.math import TINY

AXIS_BITS = 9
# What a vertex may face, after the six ways along the axes.
NO_SURFACE, ON_FILM = 6, 7
NO_SITE = -1

GRID_SITES = 2**10  # Enough to place the grid.
KEYS_PER_CELL = 64  # Enough to balance the cells.
INNER_SHARE = 0.8  # Of the vertices, which lie in the inner half of the grid.
OFF_CENTER = 0.0137  # In radii. The vertices' median tends to lie in a wall, where no border should run.


class Site(Record):
    """A vertex, as far as its key goes. On the film, its position is in the unit square."""

    position: vec3
    facing: int  # Or `NO_SITE`.


class Grid(Record):
    """A grid over all of space, whose voxels grow with their distance from the centre."""

    center: vec3
    radius: float

    @staticmethod
    def unit() -> "Grid":
        return Grid(vec3(0.0), 1.0)

    @staticmethod
    def around(sites: NDArray[Any]) -> "Grid | None":
        in_space = np.flatnonzero((sites["facing"] != NO_SITE) & (sites["facing"] != ON_FILM))
        positions = sites["position"][in_space[:: len(in_space) // GRID_SITES + 1]].astype(float)
        if not len(positions):
            return None
        center = np.median(positions, axis=0)
        radius = max(float(np.quantile(np.abs(positions - center).max(axis=1), INNER_SHARE)), TINY)
        return Grid(vec3(*(center + OFF_CENTER * radius)), radius)

    @func
    def key(self, site: Site) -> int:
        offset = site.position - self.center
        in_unit_cube = select(
            site.facing == ON_FILM, site.position, 0.5 + 0.5 * offset / (self.radius + abs(offset))
        )
        key = site.facing << 3 * AXIS_BITS
        for axis in static(range(3)):
            bits = min(max(int(in_unit_cube[axis] * 2**AXIS_BITS), 0), 2**AXIS_BITS - 1)
            for shift, mask in static(((16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249))):
                bits = (bits | bits << shift) & mask
            key |= bits << axis
        return key


class Partition(Record):
    grid: Grid
    ends: Array[int]  # For each cell but the last, the first key beyond it.
    cells: int

    @staticmethod
    def whole(grid: Grid) -> "Partition":
        return Partition(grid, Array[int].zeros(1), 1)

    @staticmethod
    def balanced(grid: Grid, sites: Array[Site], cells: int) -> "Partition":
        """Give at most that many cells. Each ends with the largest octree node that is near its share."""
        found = Array[int].empty(len(sites))
        _find_keys(found, sites, len(sites), grid)
        keys = found.to_numpy()
        keys = keys.compress(keys >= 0)
        keys = np.sort(keys[:: len(keys) // (KEYS_PER_CELL * cells) + 1])
        if not len(keys):
            return Partition.whole(grid)
        marks = np.unique(keys[(np.arange(cells) * 2 + 1) * len(keys) // (2 * cells)])
        low, high = marks[:-1], marks[1:]
        shift = np.frexp(low ^ high)[1] - 1  # The highest bit in which they differ.
        return Partition(grid, Array[int].of(np.append(high >> shift << shift, 0)), len(marks))

    @func
    def cell_at(self, site: Site) -> int:
        return self.cell_of(self.grid.key(site))

    @func
    def cell_of(self, key: int) -> int:
        low = 0
        high = self.cells - 1
        while low < high:
            middle = low + high >> 1
            is_later = self.ends[middle] <= key
            low = select(is_later, middle + 1, low)
            high = select(is_later, high, middle)
        return low

    @func
    def middle_key(self, cell: int) -> int:
        first = 0
        if cell > 0:
            first = self.ends[cell - 1]
        return select(cell < self.cells - 1, first + self.ends[cell] >> 1, first)


@kernel
def _find_keys(keys: Array[int], sites: Array[Site], count: int, grid: Grid) -> None:
    """Write each site's key. An entry with `NO_SITE` gets a negative one."""
    for index in range(count):
        keys[index] = grid.key(sites[index])
