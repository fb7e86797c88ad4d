"""A renderer's images, without a trip through the host."""

import numpy as np

from core.device import Array, kernel
from core.device.dlpack import DeviceTensor
from core.device.language import u32, vec3
from core.film.pixel import Sums
from core.film.tonemap import CLEAR
from core.render.passes.aovs import trace_aovs
from core.render.passes.passes import RenderPasses
from core.render.resources import RenderResources


class DeviceImages:
    """Each method is the renderer's of that name. It gives a copy, which later rendering leaves alone."""

    def __init__(self, resources: RenderResources, passes: RenderPasses) -> None:
        self._resources = resources
        self._passes = passes

    def image(self) -> DeviceTensor:
        film = self._resources.film
        means = Array[vec3].empty(len(film.pixels))
        _take_means(film.sums, means, len(means))
        return DeviceTensor(means, (film.height, film.width, 3), np.float32)

    def denoised_image(self) -> DeviceTensor:
        denoised = self._passes.denoised()
        return self._copied(denoised.viewed_as(u32), words=3, dtype=np.float32, channels=3)

    def display_image(self) -> DeviceTensor:
        film, settings = self._resources.film, self._resources.settings
        film.tonemap(settings, self._passes.denoised() if settings.denoise else None, CLEAR)
        return self._copied(film.screen, words=1, dtype=np.uint8, channels=4)

    def aovs(self) -> dict[str, DeviceTensor]:
        return dict(trace_aovs(self._resources))

    def _copied(self, image: Array[u32], words: int, dtype: type, channels: int) -> DeviceTensor:
        film = self._resources.film
        copy = Array[u32].empty(words * len(film.pixels))
        _copy(image, copy, len(copy))
        return DeviceTensor(copy, (film.height, film.width, channels), dtype)


@kernel
def _take_means(sums: Sums, means: Array[vec3], count: int) -> None:
    for index in range(count):
        means[index] = sums.composed(index).xyz


@kernel
def _copy(source: Array[u32], target: Array[u32], count: int) -> None:
    for index in range(count):
        target[index] = source[index]
