"""The axes of plots, which end at round numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

HEADROOM = 1.25
MIN_SHARE = 0.2  # Of the axis, that the highest bar must fill.
MAX_TICKS = 8


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Sequence[float]
    logarithmic: bool = False

    @staticmethod
    def from_zero(label: str, highest: float) -> "Axis":
        step = next(value for value in _round_numbers(highest / MAX_TICKS) if value * MAX_TICKS >= highest)
        ticks = [index * step for index in range(math.ceil(highest / step) + 1)]
        return Axis(label, 0, ticks[-1], ticks)

    @staticmethod
    def counting(label: str, last: int) -> "Axis":
        """It has room for a bar at each number from 1 to `last`."""
        ticks = [float(number) for number in range(1, last + 1, -(-last // MAX_TICKS))]
        return Axis(label, 0.5, last + 0.5, ticks)

    @staticmethod
    def around(label: str, values: Sequence[float]) -> "Axis":
        """It is logarithmic, so the values must be positive."""
        low = max(value for value in _round_numbers(min(values) / 2) if value < min(values))
        ticks = [low]
        while ticks[-1] <= max(values):
            ticks.append(next(value for value in _round_numbers(ticks[-1]) if value > 1.5 * ticks[-1]))
        decades = [tick for tick in ticks if f"{tick:e}".startswith("1")]
        return Axis(label, low, ticks[-1], ticks if len(ticks) <= MAX_TICKS + 2 else decades, True)

    def share(self, value: float) -> float:
        """Give the place of a value, from 0 at the low end to 1 at the high one."""
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


class SteadyAxis:
    """It runs from 0 to a round number, which changes only when a bar would leave it or all are dwarfed."""

    def __init__(self) -> None:
        self._top = 1.0

    def fit(self, highest: float) -> float:
        """Returns the upper end."""
        if highest > 0 and not MIN_SHARE * self._top <= highest <= self._top:
            wanted = HEADROOM * highest
            self._top = next(value for value in _round_numbers(wanted) if value >= wanted)
        return self._top


def _round_numbers(value: float) -> list[float]:
    """List those of the decade that holds the value, with both its ends."""
    decade = 10.0 ** math.floor(math.log10(value))
    return [step * decade for step in (1, 2, 5, 10)]
