"""Showing an image without a trip through the host: CUDA writes straight into an OpenGL texture."""

from core.device.array import Array
from core.device.backend import driver
from core.device.language import u32
from core.errors import DeviceError


class SharedTexture:
    """An RGBA8 texture of the current OpenGL context, lent to CUDA until `close`.

    Raises `DeviceError` on the CPU, and if the window is on another GPU.
    """

    def __init__(self, texture_id: int) -> None:
        if driver().arch != "cuda":
            raise DeviceError("only CUDA can share a texture with OpenGL")
        from core.device.cuda_texture import RegisteredTexture

        self._texture = RegisteredTexture(texture_id)

    def write(self, pixels: Array[u32], width: int, height: int) -> None:
        """Copy an image of the texture's size into it."""
        self._texture.copy_from(pixels.address, width * pixels.element_size, height)

    def close(self) -> None:
        self._texture.unregister()
