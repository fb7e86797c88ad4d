"""PNG, JPEG, WebP, KTX2, BMP and TGA images, decoded in parallel to 8-bit RGBA."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.scene.arrays import Bytes
from core.util.text import logger

if TYPE_CHECKING:
    from PIL.Image import Image

log = logger(__name__)

MAGENTA: Bytes = np.array([[(255, 0, 255, 255)]], np.uint8)
SLOTS_THAT_SHOW_MAGENTA = ("base_color_texture", "emission_texture")
BAND_TEXELS = 2**20  # An image is converted a band of rows at a time, so that no step copies all of it.


@dataclass(frozen=True)
class _OpenImage:
    """An image of which only the header has been read."""

    width: int
    height: int
    decode: Callable[[], Bytes]


class TextureImages:
    """The images that one file names, each decoded once.

    A scene is worth seeing without one of its images, so failing to read one is only a warning.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._pixels: dict[str, Bytes | None] = {}
        self._texel_count = 0

    def load(self, readers: Mapping[str, Callable[[], bytes]]) -> None:
        """Decode images. Each has a name, by which messages call it, and a function that gives its file."""
        opened: dict[str, _OpenImage] = {}
        for name, read in readers.items():
            if name not in self._pixels:
                with self._excused(name):
                    opened[name] = _open(read())
        for name, image in opened.items():
            with located(name):
                limits.TEXTURE_SIDE.check(max(image.width, image.height))
            self._texel_count += image.width * image.height
        limits.TEXELS.check(self._texel_count)
        _require_memory(sum(image.width * image.height for image in opened.values()))

        # The decoders release Python's global lock.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            decoding = {name: pool.submit(opened.pop(name).decode) for name in list(opened)}
            for name, future in decoding.items():
                with self._excused(name):
                    self._pixels[name] = future.result()

    def pixels(self, name: str, slot: str) -> Bytes | None:
        """A loaded image. A missing one is magenta in a material's `slot` that shows it, and else None."""
        pixels = self._pixels[name]
        return MAGENTA if pixels is None and slot in SLOTS_THAT_SHOW_MAGENTA else pixels

    @contextmanager
    def _excused(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, SyntaxError, EOFError) as error:  # The decoders raise all of these.
            cause = error if isinstance(error, SceneError) else f"not a readable image: {error}"
            log.warning("%s: %s: %s; a colour that needs it is magenta", self._file, name, cause)
            self._pixels[name] = None


def _require_memory(texels: int) -> None:
    """Asking for all of it at once costs nothing, and fails before any time is spent on decoding."""
    try:
        np.empty((texels, 4), np.uint8)
    except MemoryError:
        raise SceneError(f"its images take {4 * texels / 2**20:,.0f} MB, and less memory is free") from None


def _open(data: bytes) -> _OpenImage:
    if data.startswith(b"\xabKTX 20"):
        import opengl_basisu

        texture = opengl_basisu.open(data)
        return _OpenImage(
            texture.width, texture.height, lambda: np.asarray(texture.transcode("rgba8").data, np.uint8)
        )

    # `Image.open` would impose Pillow's own limit, which is below a 16K texture.
    from PIL import PngImagePlugin
    from PIL.BmpImagePlugin import BmpImageFile
    from PIL.JpegImagePlugin import JpegImageFile
    from PIL.TgaImagePlugin import TgaImageFile
    from PIL.WebPImagePlugin import WebPImageFile

    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # Photoshop's metadata can pass 1 MB.
    for signature, kind in (
        (b"\x89PNG", PngImagePlugin.PngImageFile),
        (b"\xff\xd8", JpegImageFile),
        (b"RIFF", WebPImageFile),
        (b"BM", BmpImageFile),
    ):
        if data.startswith(signature):
            image = kind(io.BytesIO(data))
            return _OpenImage(image.width, image.height, partial(_decode, image))
    try:
        targa = TgaImageFile(io.BytesIO(data))  # It alone has no signature.
    except SyntaxError:
        raise SceneError("not a PNG, JPEG, WebP, KTX2, BMP or TGA image") from None
    return _OpenImage(targa.width, targa.height, partial(_decode, targa))


def _decode(image: "Image") -> Bytes:
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    rows = max(BAND_TEXELS // image.width, 1)
    with closing(image):
        for top in range(0, image.height, rows):
            bottom = min(top + rows, image.height)
            pixels[top:bottom] = _rgba(image.crop((0, top, image.width, bottom)))
    return pixels


def _rgba(image: "Image") -> Bytes:
    if image.mode not in ("I", "I;16"):
        return np.asarray(image.convert("RGBA"))
    # Pillow would clip 16-bit grey instead of scaling it.
    grey = np.asarray(image)
    level = (grey >> 8).astype(np.uint8)
    alpha = np.where(grey == image.info.get("transparency", -1), np.uint8(0), np.uint8(255))
    return np.dstack([level, level, level, alpha])
