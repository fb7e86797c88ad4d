"""The OpenGL textures through which the image reaches the screen."""

import logging
import time
from functools import cache

from imgui_bundle import imgui
from OpenGL import GL

from core import DeviceError, Renderer
from core.device.interop import SharedTexture
from ui.panels.image_area import image_area
from ui.session.sizing import Size

log = logging.getLogger(__name__)

# A CPU takes longer to tone map a large image than a frame should last, so new samples are shown only as
# often as leaves this many times as long for tracing them.
PAUSE_IN_REFRESHES = 5


class Screen:
    """Shows a renderer's image. While that has pixels without a sample, the last whole one shows through."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        share = renderer.stats().arch == "cuda" and _interop_works()
        self._front, self._back = _Layer(share), _Layer(share)
        self._revision: object = None  # Of what the front layer holds.
        self._progress = 0.0
        self._next_refresh = 0.0

    def refresh(self, revision: object, *, final: bool) -> None:
        """Follow the renderer: at once for a new `revision` or the `final` sample, and else now and then."""
        start, progress = time.perf_counter(), self._renderer.progress
        grown = (progress, self._renderer.settings.resolution) != (self._progress, self._front.size)
        if revision != self._revision or (grown and (final or start >= self._next_refresh)):
            if progress < 1 <= self._progress:
                self._front, self._back = self._back, self._front
            self._front.fill(self._renderer)
            self._revision, self._progress = revision, progress
            end = time.perf_counter()
            self._next_refresh = end + PAUSE_IN_REFRESHES * (end - start)

    def draw(self, left: float = 0.0) -> None:
        """Cover the window with the image, behind all else, from that share of its width on."""
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        if self._progress < 1:
            self._back.draw(left)
        self._front.draw(left)

    def close(self) -> None:
        self._front.close()
        self._back.close()


class _Layer:
    """A texture, filled by CUDA-GL interop with `share`, and otherwise through host memory."""

    def __init__(self, share: bool) -> None:
        self._share = share
        self._texture = int(GL.glGenTextures(1))
        self._shared: SharedTexture | None = None
        self._allocate((1, 1))
        self._upload(bytes(4))

    def fill(self, renderer: Renderer) -> None:
        if self.size != renderer.settings.resolution:
            try:
                self._allocate(renderer.settings.resolution)
            except DeviceError as error:
                log.warning("At this size the image reaches the screen through host memory: %s", error)
        pixels = renderer.passes.paint()
        if self._shared:
            self._shared.write(pixels, *self.size)
        else:
            self._upload(renderer.film.screen_image())

    def draw(self, left: float) -> None:
        texture, at = imgui.ImTextureRef(self._texture), image_area().point_at
        imgui.get_background_draw_list().add_image(texture, at(left, 0), at(1, 1), (left, 0))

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
