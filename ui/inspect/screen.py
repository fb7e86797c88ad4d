"""The OpenGL textures through which the image reaches the screen."""

import logging
import math
import time
from functools import cache

from imgui_bundle import imgui
from OpenGL import GL

from core import DeviceError, Renderer
from core.device import Array
from core.device.interop import SharedTexture
from core.device.language import u32
from ui.panels.image_area import image_area
from ui.session.sizing import Size

log = logging.getLogger(__name__)

# A CPU takes longer to tone map a large image than a frame should last, so new samples are shown only as
# often as leaves this many times as long for tracing them.
PAUSE_IN_REFRESHES = 5
FADE_SECONDS = 0.35
FLIGHT = "flight"  # The source of the real-time picture. A film's is the paths that were denoised.


class Screen:
    """Shows a renderer's pictures in two layers, the new over the old.

    The old shows through where the new has no sample yet, and while a better picture fades in. The outline
    has a third layer, so that no old picture can hold a stale one.
    """

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        share = renderer.stats().arch == "cuda" and _interop_works()
        self._front = _Layer(share)
        self._back = _Layer(share)
        self._outline = _Layer(share)
        self._outline_of: tuple[object, ...] = ()  # A revision, and the sizes of the film and of the layer.
        self._shows_outline = False
        self._revision: object = None  # Of what the front layer holds.
        self._source: object = None
        self._progress = 0.0
        self._next_refresh = 0.0
        self._is_behind = False
        self._fade_start = -math.inf

    @property
    def is_fading(self) -> bool:
        """Whether a picture is fading in, or waiting for its turn to."""
        return self._opacity < 1 or self._is_behind

    def show_flight(self, revision: object) -> None:
        """Show the renderer's real-time picture, unless that revision of it is there."""
        if revision != self._revision:
            realtime = self._renderer.realtime
            self._front.fill(realtime.paint(), realtime.size)
            self._revision = revision
            self._source = FLIGHT
            self._progress = 1.0
            self._is_behind = False
            self._fade_start = -math.inf

    def show_film(self, revision: object, *, final: bool) -> None:
        """Follow the film: at once for a new `revision` or the `final` sample, and else now and then."""
        renderer = self._renderer
        start = time.perf_counter()
        progress = renderer.progress
        denoiser = renderer.passes.denoiser
        source = denoiser.paths if denoiser and renderer.passes.view == "image" else 0  # 0 for raw samples.
        grown = (progress, renderer.settings.resolution) != (self._progress, self._front.size) and not source
        is_due = revision != self._revision or (grown and (final or start >= self._next_refresh))

        improves = (
            source != self._source and (source or self._source is FLIGHT) and progress >= 1 <= self._progress
        )
        self._is_behind = bool(improves) and self._opacity < 1 and not is_due
        if self._is_behind or not (is_due or source != self._source):
            return

        if improves or progress < 1 <= self._progress:
            self._front, self._back = self._back, self._front
        self._front.fill(renderer.passes.paint(), renderer.settings.resolution)
        self._revision = revision
        self._source = source
        self._progress = progress
        end = time.perf_counter()
        self._next_refresh = end + PAUSE_IN_REFRESHES * (end - start)
        if improves or progress < 1:
            self._fade_start = end if improves else -math.inf

    def show_outline(self, revision: object) -> None:
        """Show the outline of that `revision` of the scene and the selection, or none until it is known."""
        renderer, size = self._renderer, self._front.size
        wanted = revision, renderer.settings.resolution, size
        if renderer.passes.has_outline and wanted != self._outline_of:
            pixels = Array[u32].zeros(math.prod(size))
            renderer.passes.outline(pixels, size)
            self._outline.fill(pixels, size)
            self._outline_of = wanted
        self._shows_outline = revision in self._outline_of[:1]

    def draw(self, left: float = 0.0) -> None:
        """Draw the image behind all else, from that share of its width on."""
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        opacity = self._opacity
        if self._progress < 1 or opacity < 1:
            self._back.draw(left, 1.0)
        self._front.draw(left, opacity)
        if self._shows_outline:
            self._outline.draw(left, 1.0)

    def close(self) -> None:
        self._front.close()
        self._back.close()
        self._outline.close()

    @property
    def _opacity(self) -> float:
        return min((time.perf_counter() - self._fade_start) / FADE_SECONDS, 1.0)


class _Layer:
    """A texture, filled by CUDA-GL interop with `share`, and otherwise through host memory."""

    def __init__(self, share: bool) -> None:
        self._share = share
        self._texture = int(GL.glGenTextures(1))
        self._shared: SharedTexture | None = None
        self._allocate((1, 1))
        self._upload(bytes(4))

    def fill(self, pixels: Array[u32], size: Size) -> None:
        if self.size != size:
            try:
                self._allocate(size)
            except DeviceError as error:
                log.warning("At this size the image reaches the screen through host memory: %s", error)
        if self._shared:
            self._shared.write(pixels, *size)
        else:
            self._upload(pixels.to_numpy().view("u1"))

    def draw(self, left: float, opacity: float) -> None:
        texture = imgui.ImTextureRef(self._texture)
        at = image_area().point_at
        tint = imgui.get_color_u32(imgui.ImVec4(1, 1, 1, opacity))
        imgui.get_background_draw_list().add_image(texture, at(left, 0), at(1, 1), (left, 0), (1, 1), tint)

    def close(self) -> None:
        self._unshare()
        GL.glDeleteTextures([self._texture])

    def _allocate(self, size: Size) -> None:
        self._unshare()  # CUDA holds on to the texture's storage, so it must let go while that is replaced.
        self.size = size
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)  # It has no mipmaps.
        for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, axis, GL.GL_CLAMP_TO_EDGE)
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None)
        if self._share:
            self._shared = SharedTexture(self._texture)

    def _upload(self, pixels: object) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)

    def _unshare(self) -> None:
        if self._shared:
            self._shared.close()
            self._shared = None


@cache
def _interop_works() -> bool:
    """It does not if another GPU drives the window."""
    try:
        _Layer(share=True).close()
    except DeviceError as error:
        log.info("The image reaches the screen through host memory, which is slower: %s", error)
        return False
    log.info("The image reaches the screen by CUDA-GL interop.")
    return True
