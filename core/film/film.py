"""The film, as the host sees it."""

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.device.language import u32, vec3
from core.film.develop import BLACK, CHECKS, Look, develop
from core.film.noise import relative_noise
from core.film.pixel import Pixel, Sums
from core.frame import Frame, Ranges, Recipe
from core.settings import VIEW_TRANSFORMS, RenderSettings


def film_format(settings: RenderSettings) -> tuple[tuple[int, int], bool]:
    """The arguments of `Film`. A change in any other setting keeps the film."""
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
        return relative_noise(self.pixels, self.width, self.height)

    def develop(
        self, settings: RenderSettings, denoised: Array[vec3] | None = None, backdrop: int = CHECKS
    ) -> None:
        """Fill `screen`. A pixel without samples is transparent black. Only `CLEAR` leaves others so."""
        backdrop = backdrop if len(self.sums.transparency) else BLACK
        look = Look(settings.exposure, VIEW_TRANSFORMS.index(settings.tonemap), backdrop)
        develop(self.sums, denoised or Array[vec3](0), self.screen, self.width, self.height, look)

    def screen_image(self) -> NDArray[np.uint8]:
        """On the host, as height × width × RGBA."""
        return self.screen.to_numpy().view(np.uint8).reshape(self.height, self.width, 4)
