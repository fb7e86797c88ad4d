"""Random numbers as a pure function of pixel, sample, dimension and seed.

No state travels with a path, so the order in which paths are traced cannot change the image.
"""

from core.device import Record, func
from core.device.language import cast, floor, select, static, u32, uvec4, vec4
from core.device.math import TINY
from core.shading.sampling.sobol import INDEX_BITS, sobol_point

# Of the 24 bits of a `ReusedSample`. The others are drawn anew after each choice, as rounding spoils them.
KEPT_BITS = 12


class Sampler(Record):
    pixel: u32
    sample: u32
    seed: u32
    sobol: bool  # Whether a pixel's samples are a low-discrepancy sequence, or are independent.

    @func
    def bits(self, dimension: u32) -> uvec4:
        """Draw four random words. Each pixel, dimension and run of 2¹⁶ samples has its own scramble."""
        run = select(self.sobol, self.sample >> INDEX_BITS, self.sample)
        words = hashed(uvec4(self.pixel, run, dimension, self.seed))
        if self.sobol:
            words = sobol_point(self.sample & u32(2**INDEX_BITS - 1), words)
        return words

    @func
    def uniform(self, dimension: u32) -> vec4:
        return to_unit_interval(self.bits(dimension))

    @func
    def key(self, dimension: u32) -> u32:
        """Draw a word that is independent from sample to sample, for further hashing."""
        return hashed(uvec4(self.pixel, self.sample, dimension, self.seed)).x


class RandomStream(Record):
    """An endless stream of numbers, for a random walk. Each four are the hash of the four before."""

    bits: uvec4

    @func
    def next(self) -> vec4:
        """Draw four uniform numbers, which advances the stream."""
        u = to_unit_interval(self.bits)
        self.bits = hashed(self.bits)
        return u


class ReusedSample(Record):
    """One uniform number that makes a chain of discrete choices, and is rescaled to [0, 1) after each.

    Neighbouring numbers make the same first choices, so stratified samples stay stratified.
    """

    u: float
    noise: u32  # Refills the digits that the choices use up.

    @func
    def takes(self, probability: float) -> bool:
        """Return true with that probability. Changes the sample, so that it is uniform again."""
        taken = self.u < probability
        offset = select(taken, self.u, self.u - probability)
        rest = offset / max(select(taken, probability, 1.0 - probability), TINY)

        # Keep the leading bits, and refill the others from a linear congruential generator.
        self.noise = self.noise * u32(747796405) + u32(2891336453)
        kept = min(floor(rest * 2.0**KEPT_BITS), 2.0**KEPT_BITS - 1.0)
        self.u = kept * 2.0**-KEPT_BITS + float(self.noise >> 8 + KEPT_BITS) * 2.0**-24
        return taken

    @func
    def chooses(self, first: float, second: float) -> bool:
        """Choose between two weights in proportion, as `takes` does. Returns whether the first has won."""
        return self.takes(share(first, second))


@func
def share(first: float, second: float) -> float:
    """Give first / (first + second). It is exactly 1 if `second` is 0, which a fast division may not give."""
    return select(second > 0.0, first / max(first + second, TINY), 1.0)


@func
def hashed(key: uvec4) -> uvec4:
    """Hash four words into four, by pcg4d (Jarzynski and Olano 2020)."""
    v = key * u32(1664525) + u32(1013904223)
    for is_last in static((False, True)):
        v.x += v.y * v.w
        v.y += v.z * v.x
        v.z += v.x * v.y
        v.w += v.y * v.z
        if static(not is_last):
            v ^= v >> 16
    return v


@func
def to_unit_interval(bits: uvec4) -> vec4:
    """Turn words into floats in [0, 1)."""
    return vec4(cast(bits >> 8, float)) * 2.0**-24
