"""What can be seen of a render beside its image. None of it touches the film's samples."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from core.device import Array
from core.device.language import u32, vec3
from core.errors import SceneError
from core.film.denoiser import Denoiser
from core.film.gbuffer import Costs, GBufferPixel, Layer
from core.integrator.passes.traversal_stats import Tally
from core.integrator.profiler import Profiler
from core.render.passes.painting import Layers, Scale, paint_outline, paint_view
from core.render.passes.views import VIEWS, Legend
from core.render.resources import RenderResources
from core.upload.camera import upload_camera
from core.upload.real_lens import Purpose

# The pixels of each layer, and the samples beyond which it gains nothing.
LAYERS: dict[str, tuple[Any, int]] = {
    "identities": (Array[GBufferPixel], 1),
    "guides": (Array[GBufferPixel], 64),
    "costs": (Array[Costs], 64),
}
PURPOSES: dict[str, Purpose] = {"identities": "identities", "guides": "guides", "costs": "image"}


class RenderPasses:
    """A layer takes memory only while something needs it, and is filled step by step, like the image."""

    def __init__(self, resources: RenderResources) -> None:
        self.view, self.legend = "image", Legend(0, 1)
        self.denoiser: Denoiser | None = None
        self._resources = resources
        self._outlined: frozenset[int] = frozenset()
        self._layers: dict[str, Layer[Any]] = {}
        self.restart()

    def restart(self) -> None:
        """The image has begun again."""
        self.image_paths = 0
        self._flags: Array[int] | None = None
        size = self._resources.settings.resolution
        if self.denoiser:
            self.denoiser.forget()
            self.denoiser.fit(size)
        self._layers = {name: layer for name, layer in self._layers.items() if layer.resolution == size}
        for layer in self._layers.values():
            layer.clear()

    def make_room(self) -> None:
        """For a second renderer."""
        self._resources.free_queues()

    @property
    def denoiser_bytes(self) -> int:
        return self.denoiser.library_bytes if self.denoiser else 0

    def recount(self) -> None:
        """The trees have changed, though the image has not."""
        self._layers.pop("costs", None)

    def show(self, view: str, legend: Legend, outlined: frozenset[int]) -> None:
        """Choose what `paint` gives: one of `VIEWS`, with an outline around some objects."""
        if outlined != self._outlined:
            self._flags = None
        self.view, self.legend, self._outlined = view, legend, outlined

    def keep_layers(self) -> None:
        """Allocate those that are needed now, and free the rest. Raises `OutOfDeviceMemoryError`."""
        size, denoises = self._resources.settings.resolution, self._resources.settings.denoise
        needed = {VIEWS[self.view].layer, denoises and "guides", self._outlined and "identities"}
        wanted = {name: layout for name, layout in LAYERS.items() if name in needed}
        self._layers = {name: layer for name, layer in self._layers.items() if name in wanted}
        if self.denoiser and not denoises:
            self.denoiser.close()
            self.denoiser = None
        if self.denoiser:
            self.denoiser.fit(size)

        unplanned = (pixels for name, (pixels, _) in wanted.items() if not (denoises and name == "guides"))
        self._resources.lend(self._pixels * sum(pixels.element_size for pixels in unplanned))
        for name, (pixels, max_samples) in wanted.items():
            if name not in self._layers:
                self._layers[name] = Layer(size, pixels.zeros(self._pixels), max_samples)
        if denoises and not self.denoiser:
            self.denoiser = Denoiser()

    @property
    def progress(self) -> float:
        """The samples of all layers together."""
        return sum(layer.progress for layer in self._layers.values())

    @property
    def done(self) -> bool:
        """Whether the layers have caught up with the image."""
        return self._lagging() is None

    def step(self, samples: float = 1) -> None:
        """Trace a wave for a layer that lags."""
        if not (name := self._lagging()):
            return
        resources, layer, settings = self._resources, self._layers[name], self._resources.settings
        if name == "identities":
            settings = replace(settings, antialias=False)
        wave, camera = resources.plan(layer.paths, min(samples, 1)), resources.scene.camera
        lens = upload_camera(camera, settings, PURPOSES[name])
        view = wave, resources.uploaded.world, lens, settings
        if name == "costs":
            resources.wavefront.trace(*view, None, Profiler(False), Tally(layer.pixels))
        else:
            resources.wavefront.look(*view, layer.pixels, "guides" if name == "guides" else "anything")
        layer.paths += wave.paths

    def denoise_in_background(self, *, is_final: bool) -> None:
        """Call it often. It takes a finished image, and starts another when the samples have doubled."""
        if self.denoiser and not self.denoiser.is_busy:
            self.denoiser.collect()
            last = self.denoiser.paths
            if self.done and self.image_paths >= (last + 1 if is_final else max(2 * last, self._pixels)):
                self.denoiser.start(self._resources.film, self._layers["guides"].pixels, self.image_paths)

    def denoised(self) -> Array[vec3]:
        """Of all the samples so far. It waits, and needs the setting `denoise`."""
        self.keep_layers()
        if not self.denoiser:
            raise SceneError("a denoised image needs the setting denoise")
        while not self.done:
            self.step()
        return self.denoiser.finish(self._resources.film, self._layers["guides"].pixels, self.image_paths)

    def paint(self) -> Array[u32]:
        """The chosen view as RGBA bytes. The image is the last that was denoised, if there is one."""
        film, settings = self._resources.film, self._resources.settings
        self.keep_layers()
        if self.view == "image":
            film.tonemap(settings, self.denoiser.image if self.denoiser else None)
        else:
            layers = Layers.of(film, self._layers.get(VIEWS[self.view].layer or ""))
            scale = Scale(self.legend.low, self.legend.high, self.legend.logarithmic)
            paint_view(film.screen, layers, self._pixels, list(VIEWS).index(self.view), scale)
        if self._outlined:
            sights = self._layers["identities"].pixels
            paint_outline(film.screen, sights, self._selection(), *settings.resolution)
        return film.screen

    def costs_at(self, index: int) -> tuple[float, float] | None:
        """A pixel's segments and tests a path, while a view counts them."""
        if "costs" not in self._layers:
            return None
        [(rays, nodes, primitives, paths)] = self._layers["costs"].pixels.part(index, 1).to_numpy().tolist()
        return (rays / paths, (nodes + primitives) / paths) if paths else None

    @property
    def _pixels(self) -> int:
        return math.prod(self._resources.settings.resolution)

    def _lagging(self) -> str | None:
        samples, layers = max(self.image_paths // self._pixels, 1), self._layers
        behind = (
            n for n in LAYERS if n in layers and layers[n].progress < min(layers[n].max_samples, samples)
        )
        return next(behind, None)

    def _selection(self) -> Array[int]:
        if self._flags is None:
            scene = self._resources.scene
            flags = np.zeros(len(scene.objects) + len(scene.lights) + 1, np.int32)
            flags[[index for index in self._outlined if index < len(scene.objects)]] = 1
            self._flags = Array[int].of(flags)
        return self._flags
