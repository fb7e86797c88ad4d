"""The OpenGL texture through which the image reaches the screen."""

import logging

from imgui_bundle import imgui
from OpenGL import GL

from core import DeviceError, Renderer
from core.device.interop import SharedTexture

log = logging.getLogger(__name__)


class Screen:
    """Fills a texture by CUDA-GL interop where that works, and otherwise through host memory."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._texture = int(GL.glGenTextures(1))
        self._shared: SharedTexture | None = None
        self._allocate()
        if renderer.stats().arch == "cuda":
            try:
                self._shared = SharedTexture(self._texture)
                log.info("The image reaches the screen by CUDA-GL interop.")
            except DeviceError as error:
                log.info("The image reaches the screen through host memory, which is slower: %s", error)

    def refresh(self) -> None:
        """Take the renderer's image as it stands."""
        if self._size != self._renderer.settings.resolution:
            self._resize()
        if self._shared:
            self._renderer.display_to(self._shared)
        else:
            pixels = self._renderer.display_image()
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
            GL.glTexSubImage2D(
                GL.GL_TEXTURE_2D, 0, 0, 0, *self._size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels
            )

    def draw(self) -> None:
        """Cover the window with the image, behind all else."""
        texture = imgui.ImTextureRef(self._texture)
        imgui.get_background_draw_list().add_image(texture, (0, 0), imgui.get_io().display_size)

    def close(self) -> None:
        if self._shared:
            self._shared.close()
        GL.glDeleteTextures([self._texture])

    def _resize(self) -> None:
        # CUDA holds on to the texture's storage, so it must let go while that is replaced.
        shared, self._shared = self._shared, None
        if shared:
            shared.close()
        self._allocate()
        if shared:
            self._shared = SharedTexture(self._texture)

    def _allocate(self) -> None:
        self._size = self._renderer.settings.resolution
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)  # It has no mipmaps.
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *self._size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None
        )
