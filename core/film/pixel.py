"""What the film keeps of a pixel's samples, in scene-linear float32."""

from core.device import Array, Record, func
from core.device.intrinsics import as_computed
from core.device.language import static, vec3
from core.device.math import clamp, dot, is_finite
from core.scene.arrays import LUMINANCE

BRIGHTEST = 1e12  # A cap on luminance, so that its squares can still be summed.
DARK = 0.1  # Errors are relative to no less than this, so that black does not decide.


class Pixel(Record):
    total: vec3
    samples: int
    # Kahan's: what rounding has added to `total`. Without it, a million samples drift by 1%.
    compensation: vec3
    squares: float  # The sum of the samples' squared luminances.

    @func
    def add(self, color: vec3) -> bool:
        """Changes the pixel by one sample, unless the total would not be finite. Returns whether it did.

        It uses Kahan's compensated summation.
        """
        total = self.total
        compensation = self.compensation
        for channel in static(range(3)):
            step = as_computed(color[channel] - self.compensation[channel])
            total[channel] = as_computed(self.total[channel] + step)
            compensation[channel] = as_computed(total[channel] - self.total[channel]) - step
        finite = is_finite(total.x) and is_finite(total.y) and is_finite(total.z)
        if finite:
            self.total = total
            self.compensation = compensation
            self.samples = self.samples + 1
            self.squares += min(dot(color, vec3(LUMINANCE)), BRIGHTEST) ** 2
        return finite

    @func
    def mean(self) -> vec3:
        return self.total / max(self.samples, 1)

    @func
    def luminance(self) -> float:
        return min(dot(self.mean(), vec3(LUMINANCE)), BRIGHTEST)

    @func
    def variance(self) -> float:
        """Estimate the variance of one sample's luminance."""
        return max(self.squares - self.samples * self.luminance() ** 2, 0.0) / max(self.samples - 1, 1)

    @func
    def relative_variance(self, dark: float) -> float:
        return self.variance() / (self.luminance() ** 2 + dark**2)


class Sums(Record):
    """The film's accumulators, as kernels take them."""

    pixels: Array[Pixel]
    transparency: Array[float]  # For each pixel, or empty if the background is opaque.
    dropped: Array[int]  # One element: the samples that were not finite.

    @func
    def alpha(self, index: int, samples: int) -> float:
        return clamp(1.0 - self.transparency[index] / max(samples, 1), 0.0, 1.0)
