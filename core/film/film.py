"""The sums of samples, in scene-linear float32."""

import numpy as np
from numpy.typing import NDArray

from core.device import Array, Record, func, kernel
from core.device.intrinsics import as_computed
from core.device.language import cast, static, u32, vec3
from core.device.math import is_finite
from core.film.view_transforms import to_display
from core.settings import VIEW_TRANSFORMS, RenderSettings


class Pixel(Record):
    total: vec3
    samples: int
    excess: vec3  # What rounding has added to `total`. Without it, a million samples drift by a percent.
    padding: float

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
        return finite


class Film:
    """Each pixel counts its own samples, so the image is valid even in the middle of a sample."""

    def __init__(self, resolution: tuple[int, int]) -> None:
        self.width, self.height = resolution
        self.pixels = Array[Pixel].zeros(self.width * self.height)
        self.dropped = Array[int].zeros(1)  # Samples that were not finite.
        self._screen = Array[u32].empty(self.width * self.height)

    def clear(self) -> None:
        self.pixels.fill_bytes(0)
        self.dropped.fill_bytes(0)

    def linear(self) -> NDArray[np.float32]:
        """Height × width × RGB. A pixel without samples is black."""
        pixels = self.pixels.to_numpy().reshape(self.height, self.width)
        return np.asarray(pixels["total"] / np.maximum(pixels["samples"], 1, dtype=np.float32)[..., None])

    def develop(self, settings: RenderSettings) -> Array[u32]:
        """RGBA bytes. A pixel without samples is transparent black, and all others are opaque."""
        transform = VIEW_TRANSFORMS.index(settings.tonemap)
        _develop(self.pixels, self._screen, len(self.pixels), settings.exposure, transform)
        return self._screen

    def developed(self, settings: RenderSettings) -> NDArray[np.uint8]:
        """The same on the host, as height × width × RGBA."""
        return self.develop(settings).to_numpy().view(np.uint8).reshape(self.height, self.width, 4)


@kernel
def _develop(pixels: Array[Pixel], screen: Array[u32], count: int, exposure: float, transform: int) -> None:
    for index in range(count):
        pixel = pixels[index]
        rgba = u32(0)
        if pixel.samples > 0:
            color = to_display(pixel.total * (exposure / pixel.samples), transform)
            red, green, blue = cast(255.0 * color + 0.5, u32)
            rgba = red | green << 8 | blue << 16 | u32(0xFF000000)
        screen[index] = rgba
