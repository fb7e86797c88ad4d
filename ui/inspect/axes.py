"""Axes that keep still while their figures jitter."""

import math

HEADROOM = 1.25
MIN_SHARE = 0.2  # Of the axis, that the highest bar must fill.


class SteadyAxis:
    """It runs from 0 to a round number, which changes only when a bar would leave it or all are dwarfed."""

    def __init__(self) -> None:
        self._top = 1.0

    def fit(self, highest: float) -> float:
        """Returns the upper end."""
        if highest > 0 and not MIN_SHARE * self._top <= highest <= self._top:
            wanted = HEADROOM * highest
            decade = 10.0 ** math.floor(math.log10(wanted))
            self._top = next(step * decade for step in (1, 2, 5, 10) if step * decade >= wanted)
        return self._top
