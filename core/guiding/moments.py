"""What training paths teach a field: the moments of their contributions, by cell and by bin.

A contribution counts against the brightness of its pixel, so the same sums suit a scene of any brightness.
They are integers, so the order in which threads add to them cannot matter.
"""

from core.device import Array, Record, func, kernel
from core.device.language import cast, u64
from core.device.layout import size_of
from core.guiding.field import CHOICES, DIRECTIONS, POINTS
from core.guiding.partition import Partition

# A cell's sums: five over all its vertices, and then one for each bin of each histogram.
# Directions sum first moments. Light samples sum second moments.
WEIGHT_SQUARED, SCATTERED, SCATTERED_SQUARED, LIT, LIT_SQUARED, FIRST_DIRECTION = range(6)
FIRST_CHOICE = FIRST_DIRECTION + DIRECTIONS.bins
FIRST_POINT = FIRST_CHOICE + CHOICES.bins
SUMS_PER_CELL = FIRST_POINT + POINTS.bins
# A round's sums, and the moments of the round before. The merged ones fit in the room of the field to come.
MOMENT_BYTES_PER_CELL = SUMS_PER_CELL * size_of(u64, float)

FIXED_ONE = 2.0**16
MAX_VALUE = 2.0**22  # Of one term. With `FIXED_ONE`, a sum has room for 2²⁶ of them.


class Sums(Record):
    """The fixed-point sums of one round of training."""

    partition: Partition
    sums: Array[u64]

    @staticmethod
    def over(partition: Partition) -> "Sums":
        return Sums(partition, Array[u64].zeros(partition.cells * SUMS_PER_CELL))

    @func
    def add(self, cell: int, index: int, value: float) -> None:
        fixed = min(value, MAX_VALUE) * FIXED_ONE + 0.5
        if fixed >= 1.0:
            self.sums.atomic_add_u64(cell * SUMS_PER_CELL + index, cast(fixed, u64))


class Moments(Record):
    """The moments of all rounds of training so far."""

    partition: Partition
    totals: Array[float]

    @func
    def at(self, cell: int, index: int) -> float:
        return self.totals[cell * SUMS_PER_CELL + index]


def merged(sums: Sums, earlier: Moments | None, memory: float) -> Moments:
    """Add the share `memory` of the earlier rounds to a new one. A cell inherits from the one it was in."""
    cells = sums.partition.cells
    moments = Moments(sums.partition, Array[float].empty(cells * SUMS_PER_CELL))
    share = memory * earlier.partition.cells / cells if earlier else 0.0
    _merge(moments, sums, earlier or moments, share)
    return moments


@kernel
def _merge(moments: Moments, sums: Sums, earlier: Moments, share: float) -> None:
    for index in range(moments.partition.cells * SUMS_PER_CELL):
        total = float(sums.sums[index]) / FIXED_ONE
        if share > 0.0:
            parent = earlier.partition.cell_of(moments.partition.middle_key(index // SUMS_PER_CELL))
            total += share * earlier.at(parent, index % SUMS_PER_CELL)
        moments.totals[index] = total
