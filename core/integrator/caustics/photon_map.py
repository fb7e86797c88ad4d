"""Photon maps, as hash grids whose cells each keep a sum and one photon (after Hachisuka and Jensen 2010).

That photon is drawn from those of its cell in proportion to a weight, and the sum is that of their weights,
in integers. Together they estimate the light of all. A gather is then one look-up, however bright the focus,
and the map never depends on the order in which photons arrive.

The kernel is the cell itself. Each map's grid is shifted at random, so that the mean over samples has a tent
kernel: an averaged shifted histogram (Scott 1985).
"""

from math import log as host_log

from core.device import Array, Record, Static, func
from core.device.language import bit_cast, cast, exp, floor, log, select, static, u32, u64, uvec4, vec3
from core.device.math import ROUNDING, TINY, dot, largest, length
from core.shading.material import BLEND, Materials
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.surface import Surface

# A cell's side falls with this power of the sample's number. Bias and noise then vanish at the same rate.
SHRINKING = 1 / 6
MIN_SIDE = 32 * ROUNDING  # Of the coordinates' magnitude.
GRIDS = 5
FINEST_SHARE = 0.7  # Of the photons. Each coarser grid takes half of the rest.
GRID_OCTAVES = 2  # From the cells of one grid to those of the next.
LN_2 = host_log(2)
NO_SLOT = -1
OPAQUE_LAYER = -1
EMPTY = 0
MAX_PROBES = 256  # A map is seldom a quarter full, and nearly all of it would have to be to need more.
# A weight is about the radiance that a photon gives its cell, in fixed point. Past these limits only the
# noise suffers. The greatest leaves room for the sum of all the photons of a map.
WEIGHT_UNIT = 2.0**-20
MAX_WEIGHT = 2.0**42
SLOTS_PER_PHOTON = 2


def max_photons(pixels: int) -> int:
    """Give the most photons that one map may have, in an image of that many pixels."""
    return min(max(1 << pixels.bit_length(), 2**15), 2**19)


class Photon(Record):
    """A photon where it has landed. Its directions are in world space."""

    power: vec3  # In a medium, it is divided by the scattering coefficient.
    light_pdf: float  # By solid angle at its first caster, or 0 if no path can hit its light.
    wi: vec3  # Back the way it came.
    counts: int  # Its `bounces` in the lower half, and its `glass_bounces` in the upper.
    normal: vec3  # The geometric normal on its side of the surface, or zero in a medium.
    group: int  # The link group of its light.
    layer: int  # Of its surface, by `layer_of`.
    weight: float  # A whole number.
    stratum: int  # The part of the emission distribution that it came from.
    radiance_per_power: float  # What a path would find along the same way, over `power`.

    @func
    def bounces(self) -> int:
        """Give its bounces that count towards the depth, or towards the glass depth."""
        return self.counts & 0xFFFF

    @func
    def glass_bounces(self) -> int:
        return self.counts >> 16

    @func
    def set_bounces(self, bounces: int, glass_bounces: int) -> None:
        self.counts = glass_bounces << 16 | bounces


class Cell(Record):
    first_slot: int  # Of its map.
    home: int  # Where linear probing begins, within that.
    key: int  # A hash of its own, which is never `EMPTY`.
    side: float


class PhotonMaps(Record):
    """The maps of consecutive samples.

    Each has several grids, and a photon lands in just one. The finest is for what the camera sees sharply,
    and the others for paths that have spread out.
    """

    keys: Array[int]
    weights: Array[u64]  # The sum of each slot.
    tickets: Array[u64]  # The lowest that any photon has drawn for it.
    photons: Array[Photon]  # The one that has drawn that.
    slots: int  # Of one map: a power of two, or 0 where the pilot has decided against photons.
    first_sample: int  # The number of the first map's sample.
    eye: vec3
    # The side of sample 0's finest cells, which grow with the distance as a pixel's footprint does.
    side_at_eye: float
    side_per_distance: float
    shrinking: float  # `SHRINKING`, or 0 where all maps have the cells of sample 0.
    photons_per_gather: float  # As in `Bounce`.
    seed: u32

    @func
    def grid_for(self, position: vec3, footprint: float) -> int:
        """Choose the coarsest grid whose cells are no wider than a path's footprint, or else the finest."""
        ratio = max(footprint / self.finest_side(position), 1.0)
        return min(int(log(ratio) / (LN_2 * GRID_OCTAVES)), GRIDS - 1)

    @func
    def cell(self, sample: int, position: vec3, grid: int, medium: int) -> Cell:
        """Find a point's cell in one sample's map. Surfaces and each medium have cells of their own."""
        # The side that is wanted here, in octaves.
        offset = position - self.eye
        wanted = log(self.finest_side(position)) - self.shrinking * log(float(sample) + 1.0)
        least = log(max(MIN_SIDE * largest(abs(self.eye) + abs(offset)), TINY))
        octaves = max(wanted, least) / LN_2 + GRID_OCTAVES * grid

        # Round it to a whole one. The octaves are shifted at random, like the cells.
        bits = hashed(uvec4(u32(sample), self.seed, u32(grid), u32(medium)))
        shift = to_unit_interval(bits)
        octave = floor(octaves - shift.w + 0.5)
        side = exp(LN_2 * (octave + shift.w))
        coordinates = cast(floor(offset / side + shift.xyz), int)

        words = hashed(uvec4(cast(coordinates, u32), bits.x + u32(int(octave))))
        return Cell((sample - self.first_sample) * self.slots, int(words.x >> 2), int(words.y) | 1, side)

    @func
    def find(self, cell: Cell, inserts: Static[bool]) -> int:
        """Give a cell's slot, or `NO_SLOT`. Which one it has depends on chance, but not what that holds."""
        found = NO_SLOT
        for probe in range(MAX_PROBES):
            slot = cell.first_slot + (cell.home + probe & self.slots - 1)
            key = self.keys[slot]
            if inserts and key == EMPTY:
                key = self.keys.atomic_set_if_zero(slot, cell.key)
            if key == cell.key or (inserts and key == EMPTY):
                found = slot
            if key == cell.key or key == EMPTY:
                break
        return found

    @func
    def finest_side(self, position: vec3) -> float:
        return max(self.side_at_eye + self.side_per_distance * length(position - self.eye), TINY)

    @func
    def claim(self, slot: int, weight: float, u: float, number: u32) -> u64:
        """Enter a photon in the draw for its slot, and return its ticket. Its `number` breaks ties.

        The first of several exponential waits ends in proportion to its rate (Efraimidis and Spirakis 2006).
        """
        wait = abs(log(1.0 - u)) / weight
        ticket: u64 = cast(bit_cast(wait, u32), u64) << 32 | cast(number, u64)
        self.weights.atomic_add_u64(slot, cast(weight, u64))
        self.tickets.atomic_min_u64(slot, ticket)
        return ticket


@func
def side_of(surface: Surface, direction: vec3) -> int:
    """Number the side of an object that a direction leaves from."""
    return 2 * surface.object + int(dot(direction, surface.normal) > 0.0)


@func
def layer_of(surface: Surface, direction: vec3, materials: Materials) -> int:
    """Tell apart the surfaces in one cell that the same light can land on, one after the other.

    Opaque ones shade each other, and share their photons, so that tiles show no seams.
    """
    material = materials.parameters[surface.material]
    is_see_through = material.transmission > 0.0 or material.alpha_mode == BLEND
    return select(is_see_through, side_of(surface, direction), OPAQUE_LAYER)


@func
def weight_of(radiance: float) -> float:
    return floor(min(radiance / WEIGHT_UNIT, MAX_WEIGHT)) + 1.0


@func
def choose_grid(u: float) -> tuple[int, float]:
    """Choose a photon's grid, and return it with its probability. Larger cells need fewer photons."""
    grid = 0
    probability = FINEST_SHARE
    beyond = 1.0 - FINEST_SHARE
    for coarser in static(range(1, GRIDS)):
        if u < beyond:
            grid = coarser
            probability = select(coarser < GRIDS - 1, 0.5 * beyond, beyond)
        beyond *= 0.5
    return grid, probability


@func
def mean_section(normal: vec3) -> float:
    """Give the area of a plane within the unit cell around a point of it, as a mean over the grid's shifts.

    That is the tent kernel's integral over the plane, from 0.94 to 1. It is a box spline's value at 0.
    """
    sizes = abs(normal)
    a = largest(sizes)
    c = max(min(sizes.x, sizes.y, sizes.z), ROUNDING)
    b = max(sizes.x + sizes.y + sizes.z - a - c, c)
    ratio = c / b
    overhang = max(b + c - a, 0.0)
    mean_offset = b / 3.0 + c * ratio * (1.0 / 6.0 - ratio / 30.0)
    return (a - mean_offset + overhang * (overhang * overhang / (b * c)) ** 2 / 60.0) / (a * a)
