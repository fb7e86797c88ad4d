"""The film, as the host sees it."""

import numpy as np
from numpy.typing import NDArray

from core.checkpoint import Checkpoint, Provenance, Ranges
from core.device import Array
from core.device.language import u32, vec3
from core.film.noise import relative_noise
from core.film.pixel import Pixel, Sums
from core.film.tonemap import BLACK, CHECKERBOARD, DisplayParams, tonemap
from core.settings import RenderSettings


def film_format(settings: RenderSettings) -> tuple[tuple[int, int], bool]:
    """Give the arguments of `Film`. A change in any other setting keeps the film."""
    return settings.resolution, settings.transparent


class Film:
    """Each pixel counts its own samples, so the image is valid even in the middle of a sample."""

    def __init__(self, resolution: tuple[int, int], transparent: bool = False) -> None:
        self.format = resolution, transparent
        self.width, self.height = resolution
        self.pixels = Array[Pixel].zeros(self.width * self.height)
        transparency = Array[float].zeros(len(self.pixels) if transparent else 0)
        self.sums = Sums(self.pixels, transparency, Array[int].zeros(1))
        self.screen = Array[u32].empty(self.width * self.height)  # RGBA bytes.
        self.identity = object()  # Tells it from another without keeping its memory alive.

    def clear(self) -> None:
        for sums in (self.pixels, self.sums.transparency, self.sums.dropped):
            sums.fill_bytes(0)

    def checkpoint(self, provenance: Provenance, ranges: Ranges) -> Checkpoint:
        pixels = self.pixels.to_numpy().reshape(self.height, self.width)
        settings = provenance.settings
        counts = np.maximum(pixels["samples"], 1, dtype=np.float32)
        transparency = None
        if settings.transparent:
            transparency = self.sums.transparency.to_numpy().reshape(counts.shape) / counts
        return Checkpoint(
            provenance=provenance,
            ranges=ranges,
            counts=pixels["samples"].copy(),
            color=pixels["total"] / counts[..., None],
            transparency=transparency,
            squares=pixels["squares"] / counts if settings.is_adaptive else None,
        )

    def load(self, checkpoint: Checkpoint) -> None:
        """Replace the samples by those of a checkpoint."""
        self.clear()
        pixels = Pixel.table(len(self.pixels)).reshape(checkpoint.counts.shape)
        pixels["total"] = checkpoint.color * checkpoint.counts[..., None]
        pixels["samples"] = checkpoint.counts
        if checkpoint.squares is not None:
            pixels["squares"] = checkpoint.squares * checkpoint.counts
        self.pixels.write(pixels)
        if checkpoint.transparency is not None:
            self.sums.transparency.write((checkpoint.transparency * checkpoint.counts).astype(np.float32))

    def linear(self) -> NDArray[np.float32]:
        """Download the mean radiance, as height × width × RGB. A pixel without samples is black."""
        pixels = self.pixels.to_numpy().reshape(self.height, self.width)
        return np.asarray(pixels["total"] / np.maximum(pixels["samples"], 1, dtype=np.float32)[..., None])

    def alpha(self) -> NDArray[np.float32]:
        """Download the share of each pixel that hides the background, of a film that is transparent."""
        counts = np.maximum(self.pixels.to_numpy()["samples"], 1, dtype=np.float32)
        return np.asarray(1 - self.sums.transparency.to_numpy() / counts).reshape(self.height, self.width)

    def noise(self) -> float:
        return relative_noise(self.pixels, self.width, self.height)

    def tonemap(
        self, settings: RenderSettings, denoised: Array[vec3] | None = None, backdrop: int = CHECKERBOARD
    ) -> None:
        """Fill `screen`. A pixel without samples is transparent black.

        The others are opaque, unless the backdrop is `CLEAR`.
        """
        display = DisplayParams.of(settings, backdrop if len(self.sums.transparency) else BLACK)
        tonemap(self.sums, denoised or Array[vec3](0), self.screen, self.width, self.height, display)

    def screen_image(self) -> NDArray[np.uint8]:
        """Download `screen`, as height × width × RGBA."""
        return self.screen.to_numpy().view(np.uint8).reshape(self.height, self.width, 4)
