"""The passes that a renderer keeps up beside its image, and the pictures that are made of them."""

import math
from typing import Any, TypeVar

import numpy as np

from core.device import Array
from core.device.language import u32, vec3
from core.errors import SceneError
from core.film.denoiser import Denoiser
from core.realtime.frame import Grid
from core.render.passes.kinds import AUXILIARY, COSTS, IDS, VIEW_PASSES
from core.render.passes.painting import Scale, ViewSources, paint_outline, paint_view
from core.render.passes.render_pass import PassKind, RenderPass
from core.render.passes.views import VIEWS, Legend
from core.render.resources import RenderResources
from core.scene.change import Change

T = TypeVar("T")


class RenderPasses:
    """A pass takes memory only while something needs it, and is filled step by step, like the image."""

    def __init__(self, resources: RenderResources) -> None:
        self.view = "image"
        self.legend = Legend(0, 1)
        self.denoiser: Denoiser | None = None
        self.image_paths = 0  # That the film has. No pass takes more samples than that.
        self.film_shows_scene = True  # If not, auxiliary features would mislead the denoiser, and stay blank.
        self._resources = resources
        self._outlined: frozenset[int] = frozenset()
        self._outline_flags: Array[int] | None = None
        self._passes: dict[PassKind[Any], RenderPass[Any]] = {}

    def __getitem__(self, kind: PassKind[T]) -> RenderPass[T]:
        """A pass that was needed at the last `allocate`."""
        return self._passes[kind]

    def follow(self, change: Change) -> None:
        """Let each pass decide what the change leaves of it."""
        for render_pass in self._passes.values():
            render_pass.follow(change)
        if change.restarts_image:
            self._forget_image()

    def restart(self) -> None:
        for render_pass in self._passes.values():
            render_pass.restart()
        self._forget_image()

    def show(self, view: str, legend: Legend, outlined: frozenset[int]) -> None:
        """Choose which of `VIEWS` `paint` gives, and the objects that `outline` draws around."""
        if outlined != self._outlined:
            self._outline_flags = None
        self.view = view
        self.legend = legend
        self._outlined = outlined

    def allocate(self) -> None:
        """Allocate the passes that are needed now, and free the rest. Raises `OutOfDeviceMemoryError`."""
        resolution, denoises = self._resources.settings.resolution, self._resources.settings.denoise
        needed = self._needed()
        self._passes = {kind: self._passes[kind] for kind in needed if kind in self._passes}
        if self.denoiser and not denoises:
            self.denoiser.close()
            self.denoiser = None
        if self.denoiser:
            self.denoiser.fit(resolution)

        unplanned = (kind for kind in needed if not (denoises and kind is AUXILIARY))  # The plan has that.
        self._resources.reserve("passes", sum(kind.bytes_at(resolution) for kind in unplanned))
        self._passes = {kind: self._passes.get(kind) or RenderPass(kind, self._resources) for kind in needed}
        for render_pass in self._passes.values():
            render_pass.allocate()
        if denoises and not self.denoiser:
            self.denoiser = Denoiser()

    # Filling them.

    @property
    def progress(self) -> float:
        """The samples of all passes together."""
        return sum(render_pass.progress for render_pass in self._passes.values())

    @property
    def done(self) -> bool:
        """Whether all passes have caught up with the image."""
        return self._lagging() is None

    def step(self, samples: float = 1) -> None:
        """Trace a wave for a pass that lags."""
        if render_pass := self._lagging():
            render_pass.step(samples)

    # Denoising.

    @property
    def denoiser_bytes(self) -> int:
        return self.denoiser.library_bytes if self.denoiser else 0

    def denoise_in_background(self, *, is_final: bool) -> None:
        """Take a finished image, and start another when the samples have doubled. Call this often."""
        if self.denoiser and not self.denoiser.is_busy:
            self.denoiser.collect()
            last = self.denoiser.paths
            if self.done and self.image_paths >= (last + 1 if is_final else max(2 * last, self._pixels)):
                self.denoiser.start(self._resources.film, self[AUXILIARY].pixels, self.image_paths)

    def denoised(self) -> Array[vec3]:
        """Denoise all the samples so far, and wait for the result. This needs the setting `denoise`."""
        self.allocate()
        if not self.denoiser:
            raise SceneError("a denoised image needs the setting denoise")
        while self.film_shows_scene and not self.done:
            self.step()
        return self.denoiser.finish(self._resources.film, self[AUXILIARY].pixels, self.image_paths)

    # Showing them.

    def paint(self) -> Array[u32]:
        """The chosen view as RGBA bytes. The image is the last that was denoised, if there is one."""
        film, settings = self._resources.film, self._resources.settings
        self.allocate()
        if self.view == "image":
            film.tonemap(settings, self.denoiser.image if self.denoiser else None)
        else:
            name = VIEWS[self.view].render_pass
            sources = ViewSources.of(film, self[VIEW_PASSES[name]].pixels if name else None)
            scale = Scale(self.legend.low, self.legend.high, self.legend.logarithmic)
            paint_view(film.screen, sources, self._pixels, list(VIEWS).index(self.view), scale)
        return film.screen

    @property
    def has_outline(self) -> bool:
        """Whether objects are outlined, and the whole of their outline is known for the present view."""
        return bool(self._outlined) and IDS in self._passes and self[IDS].progress >= 1

    def outline(self, screen: Array[u32], size: tuple[int, int]) -> None:
        """Draw the outline, if there is one, into a picture of this view at any size."""
        if self.has_outline:
            grid = Grid(*self._resources.settings.resolution)
            paint_outline(screen, Grid(*size), self[IDS].pixels, grid, self._selection())

    def costs_at(self, index: int) -> tuple[float, float] | None:
        """A pixel's segments and tests a path, while a view counts them."""
        if COSTS not in self._passes:
            return None
        [(rays, nodes, primitives, paths)] = self[COSTS].pixels.part(index, 1).to_numpy().tolist()
        return (rays / paths, (nodes + primitives) / paths) if paths else None

    @property
    def _pixels(self) -> int:
        return math.prod(self._resources.settings.resolution)

    def _needed(self) -> list[PassKind[Any]]:
        names = {VIEWS[self.view].render_pass}
        if self._resources.settings.denoise:
            names.add("auxiliary")
        if self._outlined:
            names.add("ids")
        return [kind for name, kind in VIEW_PASSES.items() if name in names]

    def _lagging(self) -> RenderPass[Any] | None:
        samples = max(self.image_paths // self._pixels, 1)
        behind = (
            each for each in self._passes.values() if each.progress < min(each.kind.max_samples, samples)
        )
        return next(behind, None)

    def _forget_image(self) -> None:
        self.image_paths = 0
        self.film_shows_scene = True
        self._outline_flags = None
        if self.denoiser:
            self.denoiser.forget()
            self.denoiser.fit(self._resources.settings.resolution)

    def _selection(self) -> Array[int]:
        """A flag for each object, and for each bulb, that says whether it is outlined."""
        if self._outline_flags is None:
            scene = self._resources.scene
            flags = np.zeros(len(scene.objects) + len(scene.lights) + 1, np.int32)
            flags[[index for index in self._outlined if index < len(scene.objects)]] = 1
            self._outline_flags = Array[int].of(flags)
        return self._outline_flags
