"""The sums of samples, in scene-linear float32."""

import numpy as np
from numpy.typing import NDArray

from core.device import Array, kernel
from core.device.language import cast, u32, vec4
from core.film.view_transforms import to_display
from core.settings import VIEW_TRANSFORMS, RenderSettings


class Film:
    """Each pixel counts its own samples, so the image is valid even in the middle of a sample."""

    def __init__(self, resolution: tuple[int, int]) -> None:
        self.width, self.height = resolution
        self.sums = Array[vec4].zeros(self.width * self.height)  # Red, green, blue and the count.
        self.dropped = Array[int].zeros(1)  # Samples that were not finite.
        self._screen = Array[u32].zeros(self.width * self.height)

    def clear(self) -> None:
        self.sums.fill_bytes(0)
        self.dropped.fill_bytes(0)

    def linear(self) -> NDArray[np.float32]:
        """Height × width × RGB. A pixel without samples is black."""
        sums = self.sums.to_numpy().reshape(self.height, self.width, 4)
        return np.asarray(sums[..., :3] / np.maximum(sums[..., 3:], 1), np.float32)

    def develop(self, settings: RenderSettings, *, keep_old: bool) -> Array[u32]:
        """Opaque RGBA bytes. With `keep_old`, a pixel without samples stays as it last was, and not black."""
        transform = VIEW_TRANSFORMS.index(settings.tonemap)
        _develop(self.sums, self._screen, len(self.sums), settings.exposure, transform, keep_old)
        return self._screen

    def developed(self, settings: RenderSettings, *, keep_old: bool) -> NDArray[np.uint8]:
        """The same on the host, as height × width × RGBA."""
        pixels = self.develop(settings, keep_old=keep_old).to_numpy()
        return pixels.view(np.uint8).reshape(self.height, self.width, 4)


@kernel
def _develop(
    sums: Array[vec4], screen: Array[u32], pixels: int, exposure: float, transform: int, keep_old: bool
) -> None:
    for pixel in range(pixels):
        total = sums[pixel]
        rgba = screen[pixel]
        if total.w > 0.0 or not keep_old:
            color = to_display(total.xyz * (exposure / max(total.w, 1.0)), transform)
            red, green, blue = cast(255.0 * color + 0.5, u32)
            rgba = red | green << 8 | blue << 16
        screen[pixel] = rgba | u32(0xFF000000)
