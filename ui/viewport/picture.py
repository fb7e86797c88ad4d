"""The picture of a final render or a video, in place of the viewport's image."""

import time

import numpy as np
from imgui_bundle import ImVec2, imgui
from OpenGL import GL
from PIL import Image

from core import Renderer
from core.scene.arrays import Bytes
from ui.panels import theme

PAUSE_IN_REFRESHES = 20  # Showing the image takes a twentieth of the time at most.


class Picture:
    """The image so far, fitted into the window. Its texture goes with the OpenGL context."""

    def __init__(self) -> None:
        self._texture = int(GL.glGenTextures(1))
        self.forget()

    def forget(self) -> None:
        self._size: ImVec2 | None = None
        self._next_refresh = 0.0

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._next_refresh

    def follow(self, renderer: Renderer) -> None:
        if self.is_due:
            self.show(renderer, denoised=False)  # Denoising waits for the end.

    def show(self, renderer: Renderer, *, denoised: bool) -> None:
        start = time.perf_counter()
        renderer.film.tonemap(renderer.settings, renderer.passes.denoised() if denoised else None)
        self._upload(renderer.film.screen_image(), start)

    def show_preview(self, renderer: Renderer) -> None:
        start = time.perf_counter()
        width, height = renderer.realtime.size
        self._upload(renderer.realtime.paint().to_numpy().view(np.uint8).reshape(height, width, 4), start)

    def _upload(self, image: Bytes, start: float) -> None:
        (height, width, _), window = image.shape, imgui.get_io().display_size
        stride = max(int(max(width / max(window.x, 1), height / max(window.y, 1))), 1)
        pixels = np.asarray(Image.fromarray(image).reduce(stride))
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, axis, GL.GL_CLAMP_TO_EDGE)
        rows, columns, _ = pixels.shape
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, columns, rows, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels
        )
        end = time.perf_counter()
        self._size = ImVec2(width, height)
        self._next_refresh = end + PAUSE_IN_REFRESHES * (end - start)

    def draw(self) -> None:
        canvas = imgui.get_background_draw_list()
        window = imgui.get_io().display_size
        canvas.add_rect_filled((0, 0), window, imgui.get_color_u32(theme.BACKDROP))
        if self._size is not None:
            size = self._size * min(window.x / self._size.x, window.y / self._size.y)
            canvas.add_image(imgui.ImTextureRef(self._texture), (window - size) / 2, (window + size) / 2)
