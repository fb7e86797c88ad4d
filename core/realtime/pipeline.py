"""The order of the real-time kernels, and the two histories that they keep from frame to frame."""

import math
from enum import Enum, auto
from typing import TYPE_CHECKING

from core.device import Array
from core.device.language import u32, vec2, vec3, vec4
from core.device.layout import size_of
from core.film.tonemap import DisplayParams
from core.realtime.accumulation import (
    Accumulation,
    LightHistory,
    LightPixel,
    accumulate_light,
    write_denoiser_inputs,
)
from core.realtime.atrous import atrous_filter
from core.realtime.frame import Frame, Grid, Size
from core.realtime.motion import Motion
from core.realtime.resolve import ColorHistory, Confidence, paint, resolve
from core.realtime.splats import Splats

if TYPE_CHECKING:
    from core.film.oidn import FrameFilter

# The most frames that a surface's light is averaged over. More would blur what the neural filter can keep.
NEURAL_HISTORY = 5
ATROUS_HISTORY = 16
RECENT_SHARE = 0.5  # Of either, while shadows move.

# The bytes for each pixel of a frame and of the screen. An old history and a new one are held at once.
FRAME_PIXEL_BYTES = size_of(LightPixel, LightPixel, vec4, vec4, vec3)
SCREEN_PIXEL_BYTES = 2 * size_of(vec4, Confidence) + size_of(u32)

NO_LIGHT = LightHistory(Grid(0, 0), Array[LightPixel](0))
NO_COLOR = ColorHistory(Grid(0, 0), Array[vec4](0), Array[Confidence](0), 1.0)


class Reuse(Enum):
    """How much of the earlier frames a new one may use."""

    NONE = auto()
    BRIEF = auto()  # The scene is being edited: only enough to smooth its edges.
    RECENT = auto()  # An animation plays: surfaces can be followed, but the light on them changes.
    ALL = auto()


class Pipeline:
    """For each picture, `accumulate` one frame or more, and then `resolve` the last."""

    def __init__(self) -> None:
        self._light = NO_LIGHT
        self._color = NO_COLOR
        self._params = Accumulation(1.0, True, vec2(0.0))
        self._contents: tuple[bool, bool] | None = None
        self._frames = 0

    @property
    def size(self) -> Size:
        """The size of the last picture."""
        return self._color.grid.width, self._color.grid.height

    def accumulate(self, frame: Frame, motion: Motion, max_samples: float, demodulates: bool) -> None:
        self._frames += 1
        # Roberts' R2 sequence. It spans a little less than a pixel, so that a still view keeps its own.
        dither = [0.98 * ((0.5 + self._frames * step) % 1 - 0.5) for step in (0.7548777, 0.5698403)]
        contents = demodulates, frame.is_sharp  # A history that holds other light is of no use.
        can_go_on = contents == self._contents
        self._params = Accumulation(max_samples if can_go_on else 1.0, demodulates, vec2(*dither))
        new = LightHistory(frame.grid, Array[LightPixel].empty(len(frame.first_hits)))
        accumulate_light(frame, self._light, new, motion, self._params)
        self._light = new
        self._contents = contents

    def denoise(
        self, frame: Frame, splats: Splats, motion: Motion, denoiser: "FrameFilter | None"
    ) -> Array[vec3]:
        """Filter the accumulated light and `splats`, with Open Image Denoise or else with `atrous_filter`."""
        if denoiser is None:
            return atrous_filter(frame, self._light, splats, motion, self._params)
        return denoiser.run(
            lambda inputs: write_denoiser_inputs(inputs, frame, self._light, splats, self._params)
        )

    def resolve(
        self, frame: Frame, denoised: Array[vec3], motion: Motion, reuse: Reuse, size: Size, exposure: float
    ) -> None:
        pixels = math.prod(size)
        new = ColorHistory(Grid(*size), Array[vec4].empty(pixels), Array[Confidence].empty(pixels), exposure)
        old = NO_COLOR if reuse is Reuse.NONE or exposure != self._color.exposure else self._color
        resolve(frame, denoised, old, new, motion, reuse is Reuse.BRIEF)
        self._color = new

    def paint(self, splats: Splats, display: DisplayParams) -> Array[u32]:
        """Give the last picture as RGBA bytes."""
        screen = Array[u32].empty(math.prod(self.size))
        paint(screen, self._color, splats, display)
        return screen
