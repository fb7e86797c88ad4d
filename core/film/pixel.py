"""What the film keeps of a pixel's samples, in scene-linear float32."""

from core.device import Array, Record, func
from core.device.intrinsics import as_computed
from core.device.language import maximum, select, static, vec3, vec4
from core.device.math import TINY, clamp, dot, is_finite, largest
from core.scene.arrays import LUMINANCE
from core.scene.catchers import MIN_COVERED_RADIANCE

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


class Caught(Record):
    """Those of a pixel's samples in which the camera has seen a shadow catcher."""

    full: Pixel
    bare: Pixel  # The same samples, in the scene that has only the catchers and the lights.
    behind: Pixel  # The environment that the catchers hide from them, or 0 if the film has alpha.


@func
def shown_through(full: vec3, bare: vec3, coverage: float) -> float:
    """The share of the background that shows through a catcher, as in `core/scene/catchers.py`."""
    share = 1.0 - max(largest(full - bare), 0.0) / max(largest(full), MIN_COVERED_RADIANCE * coverage, TINY)
    for channel in static(range(3)):
        ratio = min(full[channel], bare[channel]) / max(bare[channel], TINY)
        share = min(share, select(bare[channel] > full[channel], ratio, 1.0))
    return share


class Sums(Record):
    """The film's accumulators, as kernels take them."""

    pixels: Array[Pixel]
    transparency: Array[float]  # For each pixel, or empty if the background is opaque.
    dropped: Array[int]  # One element: the samples that were not finite.
    caught: Array[Caught]  # For each pixel, or empty if nothing catches shadows.
    has_alpha: bool
    catches_shadows: bool

    @func
    def alpha(self, index: int, samples: int) -> float:
        """The pixel's alpha, in which shadow catchers are opaque."""
        return clamp(1.0 - self.transparency[index] / max(samples, 1), 0.0, 1.0)

    @func
    def composed(self, index: int) -> vec4:
        """The pixel's `matte`, with the environment that shows through its shadow catchers."""
        matte = self.matte(index)
        color = matte.xyz
        if self.catches_shadows:
            color += self.behind_catchers(index, matte.w)
        return vec4(color, matte.w)

    @func
    def behind_catchers(self, index: int, alpha: float) -> vec3:
        """The environment that shows through a matte with that alpha."""
        caught = self.caught[index]
        return (1.0 - alpha) * caught.behind.total / max(caught.full.samples, 1)

    @func
    def matte(self, index: int) -> vec4:
        """The pixel's premultiplied colour and its alpha, with only what its shadow catchers have caught."""
        pixel = self.pixels[index]
        color = pixel.total
        alpha = 1.0
        if self.has_alpha:
            alpha = self.alpha(index, pixel.samples)
        if self.catches_shadows:
            caught = self.caught[index]
            share = shown_through(caught.full.total, caught.bare.total, float(caught.full.samples))
            color = maximum(color - share * caught.bare.total, 0.0)
            alpha = max(alpha - share * self._coverage(index), 0.0)
        return vec4(color / max(pixel.samples, 1), alpha)

    @func
    def with_caught_alpha(self, index: int, denoised_alpha: float) -> float:
        """Take as much of a denoised alpha as the pixel's catchers decide. All other alpha stays exact."""
        most = 1.0
        if self.has_alpha:
            most = self.alpha(index, self.pixels[index].samples)
        return clamp(denoised_alpha, max(most - self._coverage(index), 0.0), most)

    @func
    def _coverage(self, index: int) -> float:
        return float(self.caught[index].full.samples) / max(self.pixels[index].samples, 1)
