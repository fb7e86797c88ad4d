"""The resolution at which a changing view is rendered."""

import math
import statistics
from collections import deque

from ui.session.sizing import Size

SAMPLE_SECONDS = 0.02  # What one sample of the whole view should take.
MIN_PIXELS = 128 * 72  # Below this it is hard to steer, so the frame rate gives way instead,
SLOWEST_SAMPLE_SECONDS = 0.2  # though not beyond this.
TOLERANCE = 1.5  # A size is kept until it takes this many times too long, so that it does not flicker.
FRAMES_REMEMBERED = 5


class PreviewSizer:
    """Divides the window's size by a whole number, which follows the measured cost of a path."""

    def __init__(self) -> None:
        self._seconds_per_path: deque[float] = deque(maxlen=FRAMES_REMEMBERED)
        self._divisor = 1

    def record(self, paths: float, seconds: float) -> None:
        self._seconds_per_path.append(seconds / paths)

    def choose(self, window: Size) -> Size:
        """The size for the next frame. On a fast enough device, that is the window's own."""
        width, height = window
        finest, coarsest = (self._divisor_for(width * height, slack) for slack in (TOLERANCE, 1))
        self._divisor = min(max(self._divisor, finest), coarsest)
        return math.ceil(width / self._divisor), math.ceil(height / self._divisor)

    def _divisor_for(self, pixels: int, slack: float) -> int:
        """The least divisor that meets the time limits, when they are stretched by `slack`."""
        legible = math.isqrt(pixels // MIN_PIXELS)
        if not self._seconds_per_path:
            return max(legible, 1)
        # The median ignores a frame in which the machine was busy with something else.
        seconds = pixels * statistics.median(self._seconds_per_path) / slack
        fluid = math.ceil(math.sqrt(seconds / SAMPLE_SECONDS))
        bearable = math.ceil(math.sqrt(seconds / SLOWEST_SAMPLE_SECONDS))
        return max(min(fluid, legible), bearable, 1)
