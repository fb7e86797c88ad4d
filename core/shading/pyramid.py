"""Choosing a texel by weight, by warping a point down a pyramid of sums (Clarberg et al. 2005).

Unlike an alias table, this keeps points that are spread evenly over the unit square spread evenly.
"""

from core.device import Array, Record, func
from core.device.intrinsics import reverse_bits
from core.device.language import select, u32, vec2, vec4
from core.shading.sampler import Dice


class Pyramid(Record):
    """The levels lie in `quads` from the top, by rows. Each has half the sides of the next, rounded up."""

    quads: Array[vec4]  # The weights of the four quarters: upper left and right, lower left and right.
    levels: int

    @func
    def sample(self, width: int, height: int, u: vec2, noise: u32) -> tuple[int, int, vec2]:
        """A column and a row, and a uniform point within that texel."""
        across, down = Dice(u.x, noise), Dice(u.y, reverse_bits(noise))
        column, row, first = 0, 0, 0
        for level in range(self.levels):
            halvings = self.levels - level
            columns, rows = (width - 1 >> halvings) + 1, (height - 1 >> halvings) + 1
            quad = self.quads[first + row * columns + column]
            lower = not down.chooses(quad.x + quad.y, quad.z + quad.w)
            pair = select(lower, quad.zw, quad.xy)
            right = not across.chooses(pair.x, pair.y)
            column, row, first = 2 * column + int(right), 2 * row + int(lower), first + columns * rows
        return column, row, vec2(across.u, down.u)
