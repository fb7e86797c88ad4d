"""Photon maps, as hash grids whose cells each keep a count and one photon (Hachisuka and Jensen 2010).

That photon is a uniform choice among those of its slot, so it times the count estimates their sum. A gather
is then one look-up, however bright the focus, and the map never depends on the order in which photons arrive.

The kernel is the cell itself. Each map's grid is shifted at random, so that the mean over samples has a tent
kernel: an averaged shifted histogram (Scott 1985).
"""

from math import log as host_log

from core.device import Array, Record, func
from core.device.language import cast, exp, floor, log, select, u32, uvec4, vec3
from core.device.math import ROUNDING, TINY, largest, length
from core.shading.sampling.sampler import hashed, to_unit_interval

# A cell's side falls with this power of the sample's number. Bias and noise then vanish at the same rate.
SHRINKING = 1 / 6
MIN_SIDE = 32 * ROUNDING  # Of the coordinates' magnitude.
LN_2 = host_log(2)
NO_SLOT = -1
UNCLAIMED_BYTE = 0x7F  # Four of them make a number above every priority.
SLOTS_PER_PHOTON = 2


def max_photons(pixels: int) -> int:
    """Give the most photons that one map may have, in an image of that many pixels."""
    return min(max(1 << pixels.bit_length(), 2**13), 2**19)


class Photon(Record):
    """A photon where it has landed. Its directions are in world space."""

    power: vec3  # In a medium, it is divided by the scattering coefficient.
    light_pdf: float  # By solid angle at its first caster, or 0 if no path can hit its light.
    wi: vec3  # Back the way it came.
    cell: u32  # Tells its cell from others with the same slot.
    normal: vec3  # The geometric normal on its side of the surface, or zero in a medium.
    group: int  # The link group of its light.
    bounces: int  # That count towards the depth, or towards the glass depth.
    glass_bounces: int  # Those of them that were at glass.
    stratum: int  # The part of the aim that it came from.
    radiance_per_power: float  # What a path would find along the same way, over `power`.


class Cell(Record):
    slot: int
    key: u32
    side: float


class CellSize(Record):
    """The side of sample 0's cells. It grows with the distance from the eye, as a pixel's footprint does."""

    at_eye: float
    per_distance: float


class PhotonMaps(Record):
    """The maps of consecutive samples. Each has a fine grid, and a coarse one for indirect light."""

    counts: Array[int]
    priorities: Array[int]  # The lowest of any photon in each slot.
    photons: Array[Photon]  # The one that has it.
    slots: int  # Of one map: a power of two, or 0 where the pilot has decided against photons.
    first_sample: int  # The number of the first map's sample.
    eye: vec3
    fine: CellSize
    coarse: CellSize
    seed: u32

    @func
    def cell(self, sample: int, position: vec3, is_coarse: bool, medium: int) -> Cell:
        """Find a point's cell in one sample's map. Surfaces and each medium have cells of their own."""
        # The side that is wanted here.
        offset = position - self.eye
        distance = length(offset)
        at_eye = select(is_coarse, self.coarse.at_eye, self.fine.at_eye)
        per_distance = select(is_coarse, self.coarse.per_distance, self.fine.per_distance)
        wanted = (at_eye + per_distance * distance) * exp(-SHRINKING * log(float(sample) + 1.0))
        wanted = max(wanted, MIN_SIDE * (largest(abs(self.eye)) + distance), TINY)

        # Round it to a level. Levels are an octave apart, and are shifted at random like the cells.
        bits = hashed(uvec4(u32(sample), self.seed, u32(is_coarse), u32(medium)))
        shift = to_unit_interval(bits)
        level = floor(log(wanted) / LN_2 - shift.w + 0.5)
        side = exp(LN_2 * (level + shift.w))
        coordinates = cast(floor(offset / side + shift.xyz), int)

        words = hashed(uvec4(cast(coordinates, u32), bits.x + u32(int(level))))
        slot = (sample - self.first_sample) * self.slots + int(words.x & u32(self.slots - 1))
        return Cell(slot, words.y, side)

    @func
    def claim(self, slot: int, priority: int) -> None:
        """Count a photon, and enter it in the draw for its slot."""
        self.counts.atomic_add(slot, 1)
        self.priorities.atomic_min(slot, priority)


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
