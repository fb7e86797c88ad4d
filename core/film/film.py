"""The film, as the host sees it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.checkpoint import Checkpoint, Provenance, Ranges
from core.checkpoint.checkpoint import CaughtLight
from core.device import Array
from core.device.language import u32, vec3
from core.film.noise import relative_noise
from core.film.pixel import Caught, Pixel, Sums
from core.film.tonemap import BLACK, CHECKERBOARD, DisplayParams, tonemap
from core.settings import RenderSettings


def film_format(settings: RenderSettings) -> tuple[tuple[int, int], bool]:
    """Give the arguments of `Film`. A change in any other setting keeps the film."""
    return settings.resolution, settings.has_alpha


class Film:
    """Each pixel counts its own samples, so the image is valid even in the middle of a sample."""

    def __init__(self, resolution: tuple[int, int], transparent: bool = False) -> None:
        self.format = resolution, transparent
        self.width, self.height = resolution
        self.pixels = Array[Pixel].zeros(self.width * self.height)
        transparency = Array[float].zeros(len(self.pixels) if transparent else 0)
        self.sums = Sums(
            self.pixels, transparency, Array[int].zeros(1), Array[Caught].zeros(0), transparent, False
        )
        self.screen = Array[u32].empty(self.width * self.height)  # RGBA bytes.
        self.identity = object()  # Tells it from another without keeping its memory alive.

    @property
    def catches_shadows(self) -> bool:
        return self.sums.catches_shadows

    def clear(self, catches_shadows: bool = False) -> None:
        if catches_shadows != self.catches_shadows:
            caught = Array[Caught].zeros(len(self.pixels) * catches_shadows)
            self.sums = replace(self.sums, caught=caught, catches_shadows=catches_shadows)
        for sums in (self.pixels, self.sums.transparency, self.sums.dropped, self.sums.caught):
            sums.fill_bytes(0)

    def checkpoint(self, provenance: Provenance, ranges: Ranges) -> Checkpoint:
        pixels = self.pixels.to_numpy().reshape(self.height, self.width)
        settings = provenance.settings
        counts = np.maximum(pixels["samples"], 1, dtype=np.float32)
        transparency = None
        if settings.has_alpha:
            transparency = self.sums.transparency.to_numpy().reshape(counts.shape) / counts
        return Checkpoint(
            provenance=provenance,
            ranges=ranges,
            counts=pixels["samples"].copy(),
            color=pixels["total"] / counts[..., None],
            transparency=transparency,
            caught=self._caught(counts),
            squares=pixels["squares"] / counts if settings.is_adaptive else None,
        )

    def load(self, checkpoint: Checkpoint) -> None:
        """Replace the samples by those of a checkpoint."""
        self.clear(catches_shadows=checkpoint.caught is not None)
        pixels = Pixel.table(len(self.pixels)).reshape(checkpoint.counts.shape)
        pixels["total"] = checkpoint.color * checkpoint.counts[..., None]
        pixels["samples"] = checkpoint.counts
        if checkpoint.squares is not None:
            pixels["squares"] = checkpoint.squares * checkpoint.counts
        self.pixels.write(pixels)
        if checkpoint.transparency is not None:
            self.sums.transparency.write((checkpoint.transparency * checkpoint.counts).astype(np.float32))
        if caught := checkpoint.caught:
            table = Caught.table(len(self.pixels)).reshape(checkpoint.counts.shape)
            for name in Caught.fields:
                table[name]["total"] = getattr(caught, name) * checkpoint.counts[..., None]
            table["full"]["samples"] = np.rint(caught.coverage * checkpoint.counts)
            self.sums.caught.write(table)

    def linear(self) -> NDArray[np.float32]:
        """Download the mean radiance, as height × width × RGB. A pixel without samples is black."""
        pixels = self.pixels.to_numpy().reshape(self.height, self.width)
        counts = np.maximum(pixels["samples"], 1, dtype=np.float32)
        color = np.asarray(pixels["total"] / counts[..., None])
        caught = self._caught(counts)
        return caught.composed(color).astype(np.float32) if caught else color

    def downloaded(self, denoised: Array[vec3]) -> NDArray[np.float32]:
        """Download a denoiser's result, as height × width × RGB. A fourth channel is a catcher's alpha."""
        color, *alpha = denoised.to_numpy().reshape(-1, self.height, self.width, 3)
        return np.dstack([color, *(image[..., 0] for image in alpha)])

    def alpha(self, denoised: Array[vec3] | None = None) -> NDArray[np.float32]:
        """Download the share of each pixel that hides the background, of a film that is transparent."""
        counts = np.maximum(self.pixels.to_numpy()["samples"], 1, dtype=np.float32)
        alpha = np.asarray(1 - self.sums.transparency.to_numpy() / counts).reshape(self.height, self.width)
        if caught := self._caught(counts.reshape(alpha.shape)):
            return caught.alpha(alpha, self.downloaded(denoised) if denoised else None).astype(np.float32)
        return alpha

    def noise(self) -> float:
        return relative_noise(self.pixels, self.width, self.height)

    def tonemap(
        self, settings: RenderSettings, denoised: Array[vec3] | None = None, backdrop: int = CHECKERBOARD
    ) -> None:
        """Fill `screen`. A pixel without samples is transparent black.

        The others are opaque, unless the backdrop is `CLEAR`.
        """
        display = DisplayParams.of(settings, backdrop)
        if not self.sums.has_alpha:
            display = replace(display, backdrop=BLACK)
        tonemap(self.sums, denoised or Array[vec3](0), self.screen, self.width, self.height, display)

    def screen_image(self) -> NDArray[np.uint8]:
        """Download `screen`, as height × width × RGBA."""
        return self.screen.to_numpy().view(np.uint8).reshape(self.height, self.width, 4)

    def _caught(self, counts: NDArray[np.float32]) -> CaughtLight | None:
        if not self.catches_shadows:
            return None
        table = self.sums.caught.to_numpy().reshape(counts.shape)
        return CaughtLight(
            full=table["full"]["total"] / counts[..., None],
            bare=table["bare"]["total"] / counts[..., None],
            behind=table["behind"]["total"] / counts[..., None],
            coverage=table["full"]["samples"].astype(np.float32) / counts,
        )
