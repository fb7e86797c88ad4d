"""Rendering the frames of a sequence on this process's device.

All frames have the same seed. What stands still then has the same noise in each, and the denoiser leaves the
same of it, so nothing flickers.
"""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core.checkpoint import Provenance
from core.film.tonemap import BLACK, CLEAR
from core.formats.checkpoints import ALPHA, RAW, RGB, planes
from core.formats.metadata import describe_render
from core.render.passes.aovs import aov_channels
from core.render.preview import Quality
from core.sequence.frame_image import FrameImage
from core.sequence.sequence import Sequence

if TYPE_CHECKING:
    from core.render.renderer import Renderer

WARM_UP_FRAMES = 8  # The unseen frames before a quick one that has no history.


class FrameRenderer:
    """Renders these frames in their order, with a renderer of the sequence's scene at any time."""

    def __init__(self, sequence: Sequence, renderer: "Renderer", frames: Iterable[int]) -> None:
        self._sequence = sequence
        self._renderer = renderer
        self._waiting = iter(frames)
        self._current: int | None = None
        self._previewed: int | None = None  # The last frame that the real-time pipeline has made.

    @property
    def progress(self) -> float:
        """How much of a frame that is under way is done."""
        is_tracing = self._current is not None and not self._sequence.is_quick
        return min(self._renderer.progress / self._renderer.goal, 1.0) if is_tracing else 0.0

    def step(self) -> list[FrameImage]:
        """Trace one wave, and give the frame if that has finished it."""
        renderer, sequence = self._renderer, self._sequence
        if self._current is None:
            self._current = next(self._waiting)
            if not sequence.is_quick:
                renderer.update(scene=sequence.scene_of(self._current), settings=sequence.settings)
        if not (self._preview(self._current) if sequence.is_quick else self._trace()):
            return []

        number, self._current = self._current, None
        channels = self._linear_channels() if sequence.is_linear else self._display_channels()
        provenance = Provenance.of_picture(renderer.scene, sequence.settings)
        samples = sequence.settings.spp if sequence.is_quick else renderer.samples
        description = json.loads(describe_render(provenance, samples))
        shrinking = {str(len(renderer.scene.objects)): renderer.texture_shrinking}
        return [FrameImage(number, channels, description, shrinking)]

    def _trace(self) -> bool:
        self._renderer.step()
        return self._renderer.done

    def _preview(self, wanted: int) -> bool:
        """Make the next picture on the way to a frame, and say whether it is that one."""
        renderer, settings = self._renderer, self._sequence.settings
        if self._previewed is None or not wanted - WARM_UP_FRAMES <= self._previewed + 1 <= wanted:
            renderer.realtime.forget()
            self._previewed = wanted - WARM_UP_FRAMES - 1
        self._previewed += 1
        renderer.update(scene=self._sequence.scene_of(max(self._previewed, 0)), settings=settings)
        renderer.realtime.advance(Quality(settings.resolution, settings.spp))
        return self._previewed == wanted

    def _display_channels(self) -> dict[str, NDArray[Any]]:
        renderer, settings = self._renderer, self._sequence.settings
        has_alpha = settings.transparent and not self._sequence.is_video
        backdrop = CLEAR if has_alpha else BLACK
        if self._sequence.is_quick:
            screen = renderer.realtime.paint(backdrop)
        else:
            renderer.film.tonemap(
                settings, renderer.passes.denoised() if settings.denoise else None, backdrop
            )
            screen = renderer.film.screen
        pixels = screen.to_numpy().view(np.uint8).reshape(*settings.resolution[::-1], 4)
        return {name: pixels[..., index] for index, name in enumerate("RGBA" if has_alpha else "RGB")}

    def _linear_channels(self) -> dict[str, NDArray[Any]]:
        """They are those of a still's EXR, without what only resuming needs."""
        renderer, settings = self._renderer, self._sequence.settings
        channels = planes(RGB, np.asarray(renderer.on_device.image()))
        if settings.denoise:
            channels = planes(RGB, renderer.denoised_image()) | dict(zip(RAW, channels.values(), strict=True))
        if settings.aovs:
            channels |= aov_channels(renderer.aovs())
        if settings.has_alpha:
            channels[ALPHA] = renderer.film.alpha(renderer.passes.denoised() if settings.denoise else None)
        return channels
