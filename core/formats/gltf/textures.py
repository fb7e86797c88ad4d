"""Textures: images decoded to 8-bit RGBA, with their samplers."""

import io
from typing import Any

import numpy as np

from core.errors import SceneError
from core.formats.gltf.container import read_uri
from core.formats.gltf.document import Document, look_up
from core.scene import Texture, Wrap
from core.scene.arrays import Bytes

WRAPS = {10497: Wrap.REPEAT, 33071: Wrap.CLAMP, 33648: Wrap.MIRROR}
NEAREST = 9728
IMAGE_FORMATS = ("PNG", "JPEG")


class Textures:
    """The textures of one file. Each image is decoded once, and its textures share the pixels."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._textures: dict[int, Texture | None] = {}
        self._images: dict[int, Bytes | None] = {}

    def get(self, info: Any) -> Texture | None:
        """The texture that a material's `pygltflib.TextureInfo` refers to, if it has a readable image."""
        if info is None:
            return None
        if info.texCoord:
            self._document.ignore("UV sets after the first")
        if info.index not in self._textures:
            self._textures[info.index] = self._read_texture(info.index)
        return self._textures[info.index]

    def _read_texture(self, index: int) -> Texture | None:
        texture = self._document.decode("textures", index)
        if texture.source is None:  # Its image is in a format that only an extension provides.
            self._document.ignore("textures without a PNG or JPEG image")
            return None
        if texture.source not in self._images:
            self._images[texture.source] = self._read_image(texture.source)
        pixels = self._images[texture.source]
        if pixels is None:
            return None
        if texture.sampler is None:
            return Texture(pixels)
        sampler = self._document.decode("samplers", texture.sampler)
        if sampler.wrapS not in WRAPS or sampler.wrapT not in WRAPS:
            raise SceneError(f"samplers[{texture.sampler}]: wrapS and wrapT must be among {list(WRAPS)}")
        # Only the magnification filter matters: a pixel's many samples do the minification.
        return Texture(
            pixels, WRAPS[sampler.wrapS], WRAPS[sampler.wrapT], nearest=sampler.magFilter == NEAREST
        )

    def _read_image(self, index: int) -> Bytes | None:
        """A model is worth seeing without one of its images, so failing to read one is only a warning."""
        image = look_up("images", self._document.root.images, index)
        try:
            if image.uri:
                return _decode_image(read_uri(image.uri, self._document.path))
            if image.buffer_view is None:
                raise SceneError("it has neither a uri nor a bufferView")
            return _decode_image(bytes(self._document.view_bytes(image.buffer_view)))
        except SceneError as error:
            self._document.warn(f"images[{index}] is left out: {error}")
            return None


def _decode_image(data: bytes) -> Bytes:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
            if image.mode == "I;16":  # Converting 16-bit grey would clip it instead of scaling it.
                return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
            return np.asarray(image.convert("RGBA"))
    except UnidentifiedImageError as error:
        raise SceneError("not a PNG or JPEG image") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SceneError(f"not a readable image: {error}") from error
