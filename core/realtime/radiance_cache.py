"""A spatially hashed radiance cache, after Binder et al. 2019 and NVIDIA's SHaRC.

A cell of a grid in world space holds the mean radiance that its surfaces reflect, over their albedo. Cells
grow with their distance from the eye, and only those that paths reach have a slot in the hash table.
`core/integrator/passes/cached_light.py` has the stages that read and train it.
"""

import math
from dataclasses import replace

from core.device import Array, Record, func
from core.device.language import (
    bit_cast,
    cast,
    floor,
    ivec4,
    maximum,
    minimum,
    select,
    static,
    u32,
    uvec4,
    vec3,
    vec4,
)
from core.device.layout import size_of
from core.device.math import TINY, facing_of, largest, length
from core.scene import Camera
from core.settings import RenderSettings
from core.shading.sampling.sampler import hashed

# Paths train the cache and end in it at these bounces. Later ones have too few paths to repay a launch.
CACHE_BOUNCES = range(1, 3)
PATHS_PER_TRAINER = 16
MIN_DEPTH = 8  # A cell mixes the light of paths that had one bounce more or less to go. Less would show that.

CELL_ANGLE = 0.04  # The most that a cell's side may be, over its distance from the eye.
MIN_CELLS_IN_VIEW = 16  # From the top of the picture to its bottom, for a long lens or an orthographic one.
MIN_RELATIVE_SIDE = 2.0**-20  # Over a cell's distance from the origin, so that floats can tell cells apart.
GRID_OFFSET = 0.37  # In cells. Walls tend to lie at round coordinates, where no border should run.
EXPONENT_BITS = 0x7F800000

SLOTS = 2**18  # Cells have an angular size, so their number does not depend on the resolution.
WAYS = 4  # The slots of a bucket, whose keys are one load.
EMPTY = 0  # In place of a key.
ABSENT = -1  # In place of a slot.

MIN_SAMPLES = 4.0  # In a cell, before a path may end there.
MAX_SAMPLES = 512.0  # Older ones fade.
MAX_IDLE_FRAMES = 64

# A frame's samples are summed in fixed point, after exposure. The product of these three fits in an integer.
FIXED_ONE = 4096.0
MAX_VALUE = 256.0
MAX_SAMPLES_PER_FRAME = 2000
MAX_EXPOSURE_RATIO = 64.0  # Beyond it, what the sums have clipped or rounded away would show.


class Cell(Record):
    """The hashes of a cell: one says where to look in the table, and the other what to look for."""

    bucket: int
    key: int


class TrainingVertex(Record):
    """A vertex of a training path, which becomes a sample of its cell once the path has ended."""

    weight: vec3  # The throughput on arrival, times the albedo.
    bucket: int
    radiance_before: vec3  # The path's contribution on arrival.
    key: int  # Or `EMPTY`, if there is no such vertex.


class CacheTable(Record):
    """The hash table. Each array has an element for every slot."""

    keys: Array[int]
    means: Array[vec4]  # Red, green, blue, and the number of samples.
    sums: Array[ivec4]  # The same for this frame alone, in fixed point.
    idle_frames: Array[int]
    exposure: float  # By which samples are scaled before they are summed.

    @staticmethod
    def empty(exposure: float) -> "CacheTable":
        return CacheTable(
            keys=Array[int].zeros(SLOTS),
            means=Array[vec4].zeros(SLOTS),
            sums=Array[ivec4].zeros(SLOTS),
            idle_frames=Array[int].zeros(SLOTS),
            exposure=exposure,
        )

    @func
    def find(self, cell: Cell) -> int:
        """The slot of a cell, or `ABSENT`."""
        keys = self.keys.viewed_as(ivec4)[cell.bucket]
        slot = ABSENT
        for way in static(range(WAYS)):
            slot = select(keys[way] == cell.key, WAYS * cell.bucket + way, slot)
        return slot

    @func
    def insert(self, cell: Cell) -> None:
        """Give a cell a slot, if its bucket has room. Of two that race for one, the loser drops a sample."""
        free = self.find(Cell(cell.bucket, EMPTY))
        if self.find(cell) == ABSENT and free != ABSENT:
            self.keys[free] = cell.key

    @func
    def mean(self, cell: Cell) -> vec4:
        """A cell's mean and its number of samples, which is 0 if it has no slot."""
        slot = self.find(cell)
        mean = vec4(0.0)
        if slot != ABSENT:
            mean = self.means[slot]
        return mean

    @func
    def add_sample(self, cell: Cell, sample: vec3) -> None:
        slot = self.find(cell)
        if slot != ABSENT:
            sums = self.sums.from_(slot).viewed_as(int)
            earlier_samples = sums.atomic_add(3, 1)
            if earlier_samples < MAX_SAMPLES_PER_FRAME:
                fixed = minimum(maximum(sample * self.exposure, 0.0), MAX_VALUE) * FIXED_ONE + 0.5
                for channel in static(range(3)):
                    sums.atomic_add(channel, int(fixed[channel]))

    @func
    def end_frame(self, slot: int) -> None:
        """Blend a slot's sums into its mean, or evict its cell if that has long had no sample."""
        sums = self.sums[slot]
        idle_frames = select(sums.w > 0, 0, self.idle_frames[slot] + 1)
        if sums.w > 0:
            old = self.means[slot]
            samples = old.w + float(min(sums.w, MAX_SAMPLES_PER_FRAME))
            added = vec3(cast(sums.xyz, float)) / (FIXED_ONE * self.exposure)
            self.means[slot] = vec4((old.xyz * old.w + added) / samples, min(samples, MAX_SAMPLES))
            self.sums[slot] = ivec4(0)
        elif idle_frames > MAX_IDLE_FRAMES:
            self.keys[slot] = EMPTY
            self.means[slot] = vec4(0.0)
            idle_frames = 0
        self.idle_frames[slot] = idle_frames


class CacheGrid(Record):
    """How space is cut into cells for one view. Their sides are powers of two, so most outlast a move."""

    eye: vec3
    angle: float  # The side that a cell should have, over its distance from the eye.
    min_side: float

    @staticmethod
    def of(camera: Camera) -> "CacheGrid":
        share_of_view = 2 * camera.half_height / MIN_CELLS_IN_VIEW
        if camera.view_height:
            return CacheGrid(vec3(*camera.eye), 0.0, share_of_view)
        return CacheGrid(vec3(*camera.eye), min(CELL_ANGLE, share_of_view), TINY)

    @func
    def side_at(self, position: vec3) -> float:
        wanted = max(length(position - self.eye) * self.angle, self.min_side)
        wanted = max(wanted, largest(abs(position)) * MIN_RELATIVE_SIDE)
        power_of_two = bit_cast(wanted, int) & EXPONENT_BITS
        return float(bit_cast(power_of_two, float))

    @func
    def cell_at(self, position: vec3, normal: vec3, light_mask: u32) -> Cell:
        """Hash a point's cell. Surfaces share one only if they face the same way and have the same lights."""
        side = self.side_at(position)
        place = cast(cast(floor(position / side + GRID_OFFSET), int), u32)
        kind = hashed(uvec4(bit_cast(side, u32), u32(facing_of(normal)), light_mask, u32(0))).x
        words = hashed(uvec4(place.x, place.y, place.z, kind))
        return Cell(int(words.x >> 8) & (SLOTS // WAYS - 1), int(words.y >> 1) | 1)


class RadianceCache(Record):
    cells: CacheTable
    grid: CacheGrid
    vertices: Array[TrainingVertex]  # For each training path of a wave, one at each of `CACHE_BOUNCES`.

    @property
    def is_on(self) -> bool:
        return self is not NO_CACHE

    def carried_over(self, camera: Camera, settings: RenderSettings, exposure: float) -> "RadianceCache":
        """The cache of the next picture, which keeps what this one has learnt. `NO_CACHE` starts afresh."""
        if settings.depth < MIN_DEPTH:
            return NO_CACHE
        cache = replace(self, grid=CacheGrid.of(camera))
        ratio = exposure / self.cells.exposure
        if not self.is_on or max(ratio, 1 / ratio) > MAX_EXPOSURE_RATIO:
            cache = replace(cache, cells=CacheTable.empty(exposure))
        vertices = training_vertices(math.prod(settings.resolution))
        if not self.is_on or len(self.vertices) != vertices:
            cache = replace(cache, vertices=Array[TrainingVertex].zeros(vertices))
        return cache


def training_vertices(paths: int) -> int:
    return math.ceil(paths / PATHS_PER_TRAINER) * len(CACHE_BOUNCES)


def cache_bytes(pixels: int) -> int:
    return SLOTS * size_of(int, vec4, ivec4, int) + training_vertices(pixels) * size_of(TrainingVertex)


NO_CACHE = RadianceCache(
    CacheTable(Array[int](0), Array[vec4](0), Array[ivec4](0), Array[int](0), 1.0),
    CacheGrid(vec3(0.0), 0.0, 0.0),
    Array[TrainingVertex](0),
)
