"""The sums of samples, in scene-linear float32."""

import numpy as np
from numpy.typing import NDArray

from core.device import Array, Record, func, kernel
from core.device.intrinsics import as_computed
from core.device.language import cast, select, static, u32, vec3, vec4
from core.device.math import clamp, dot, is_finite
from core.film.view_transforms import to_display
from core.frame import Frame, Ranges, Recipe
from core.scene.arrays import LUMINANCE
from core.settings import VIEW_TRANSFORMS, RenderSettings

BRIGHTEST = 1e12  # Its squares can still be added up.
DARK = 0.1  # Errors are relative to no less than this, so that black does not decide.
TILE = 8
# What shows through a transparent background.
BLACK, CHECKS, CLEAR = range(3)
CHECKS_A_COLUMN = 48


class Pixel(Record):
    total: vec3
    samples: int
    excess: vec3  # What rounding has added to `total`. Without it, a million samples drift by a percent.
    squares: float  # The sum of the samples' squared luminances.

    @func
    def add(self, color: vec3) -> bool:
        """Add a sample by Kahan's summation, unless the total would not be finite. Says whether it did."""
        total, excess = self.total, self.excess
        for channel in static(range(3)):
            step = as_computed(color[channel] - self.excess[channel])
            total[channel] = as_computed(self.total[channel] + step)
            excess[channel] = as_computed(total[channel] - self.total[channel]) - step
        finite = is_finite(total.x) and is_finite(total.y) and is_finite(total.z)
        if finite:
            self.total, self.excess, self.samples = total, excess, self.samples + 1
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
        """Of one sample's luminance."""
        return max(self.squares - self.samples * self.luminance() ** 2, 0.0) / max(self.samples - 1, 1)

    @func
    def relative_variance(self) -> float:
        return self.variance() / (self.luminance() ** 2 + DARK**2)


class Sums(Record):
    pixels: Array[Pixel]
    transparency: Array[float]  # For each pixel.
    dropped: Array[int]  # One element: the samples that were not finite.


class Film:
    """Each pixel counts its own samples, so the image is valid even in the middle of a sample."""

    def __init__(self, resolution: tuple[int, int]) -> None:
        self.width, self.height = resolution
        self.pixels = Array[Pixel].zeros(self.width * self.height)
        self.sums = Sums(self.pixels, Array[float].zeros(len(self.pixels)), Array[int].zeros(1))
        self.screen = Array[u32].empty(self.width * self.height)  # RGBA bytes.
        self.identity = object()  # Tells it from another without keeping its memory alive.

    def clear(self) -> None:
        for sums in (self.pixels, self.sums.transparency, self.sums.dropped):
            sums.fill_bytes(0)

    def frame(self, recipe: Recipe, ranges: Ranges) -> Frame:
        pixels, settings = self.pixels.to_numpy().reshape(self.height, self.width), recipe.settings
        counts = np.maximum(pixels["samples"], 1, dtype=np.float32)
        transparency = None
        if settings.transparent:
            transparency = self.sums.transparency.to_numpy().reshape(counts.shape) / counts
        return Frame(
            recipe=recipe,
            ranges=ranges,
            counts=pixels["samples"].copy(),
            color=pixels["total"] / counts[..., None],
            transparency=transparency,
            squares=pixels["squares"] / counts if settings.is_adaptive else None,
        )

    def load(self, frame: Frame) -> None:
        """Replace the samples by a frame's."""
        self.clear()
        pixels = Pixel.table(len(self.pixels)).reshape(frame.counts.shape)
        pixels["total"], pixels["samples"] = frame.color * frame.counts[..., None], frame.counts
        if frame.squares is not None:
            pixels["squares"] = frame.squares * frame.counts
        self.pixels.write(pixels)
        if frame.transparency is not None:
            self.sums.transparency.write((frame.transparency * frame.counts).astype(np.float32))

    def linear(self) -> NDArray[np.float32]:
        """Height × width × RGB. A pixel without samples is black."""
        pixels = self.pixels.to_numpy().reshape(self.height, self.width)
        return np.asarray(pixels["total"] / np.maximum(pixels["samples"], 1, dtype=np.float32)[..., None])

    def noise(self) -> float:
        """The root mean square of the pixels' relative errors, if their samples were independent."""
        sums = Array[float].empty(-(-self.width // TILE) * -(-self.height // TILE))
        _sum_squared_errors(sums, self.pixels, self.width, self.height)
        return float(np.sqrt(sums.to_numpy().sum(dtype=float) / len(self.pixels)))

    def develop(
        self, settings: RenderSettings, denoised: Array[vec3] | None = None, backdrop: int = CHECKS
    ) -> None:
        """Fill `screen`. A pixel without samples is transparent black. Only `CLEAR` leaves others so."""
        look = Look(settings.exposure, VIEW_TRANSFORMS.index(settings.tonemap), backdrop)
        _develop(self.sums, denoised or Array[vec3](0), self.screen, self.width, self.height, look)

    def screen_image(self) -> NDArray[np.uint8]:
        """On the host, as height × width × RGBA."""
        return self.screen.to_numpy().view(np.uint8).reshape(self.height, self.width, 4)


class Look(Record):
    exposure: float
    transform: int
    backdrop: int


@kernel
def _develop(
    sums: Sums, instead: Array[vec3], screen: Array[u32], width: int, height: int, look: Look
) -> None:
    """The film's colours are premultiplied by alpha, and those of a PNG are not."""
    for index in range(width * height):
        pixel, rgba = sums.pixels[index], u32(0)
        if pixel.samples > 0:
            radiance, alpha = pixel.mean(), 1.0
            if instead.address != 0:
                radiance = instead[index]
            if look.backdrop != BLACK:
                alpha = clamp(1.0 - sums.transparency[index] / pixel.samples, 0.0, 1.0)
            color = to_display(radiance * (look.exposure / max(alpha, 1 / 255)), look.transform)
            if look.backdrop == CHECKS and alpha < 1.0:
                side = max(height // CHECKS_A_COLUMN, 1)
                grey = select((index // width // side + index % width // side) % 2 == 0, 0.2, 0.27)
                color, alpha = color * alpha + grey * (1.0 - alpha), 1.0
            rgba = packed(color, alpha)
        screen[index] = rgba


@func
def packed(color: vec3, alpha: float) -> u32:
    """RGBA bytes."""
    red, green, blue, opacity = cast(255.0 * vec4(color, alpha) + 0.5, u32)
    return u32(red | green << 8 | blue << 16 | opacity << 24)


@kernel
def _sum_squared_errors(sums: Array[float], pixels: Array[Pixel], width: int, height: int) -> None:
    """Relative to the mean of a tile. A pixel's own is too noisy, and would hide its rare bright samples."""
    for tile in range((width + TILE - 1) // TILE * ((height + TILE - 1) // TILE)):
        across = (width + TILE - 1) // TILE
        left, top, squared_errors, total = tile % across * TILE, tile // across * TILE, 0.0, 0.0
        right, bottom = min(left + TILE, width), min(top + TILE, height)
        for row in range(top, bottom):
            for column in range(left, right):
                pixel = pixels[row * width + column]
                squared_errors += pixel.variance() / max(pixel.samples, 1)
                total += pixel.luminance()
        sums[tile] = squared_errors / ((total / ((right - left) * (bottom - top))) ** 2 + DARK**2)
