"""Images of any format that Pillow or OpenImageIO reads, and KTX2, decoded in parallel to 8-bit RGBA."""

import io
import os
import struct
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.images import image_size, read_rgba
from core.formats.reading import read_file
from core.scene.arrays import Bytes
from core.scene.color import to_srgb
from core.scene.material import SRGB_SLOTS
from core.util.text import logger

if TYPE_CHECKING:
    from PIL.Image import Image

log = logger(__name__)

MAGENTA: Bytes = np.array([[(255, 0, 255, 255)]], np.uint8)
SLOTS_THAT_SHOW_MAGENTA = ("base_color_texture", "emission_texture")
BAND_TEXELS = 2**20  # An image is converted a band of rows at a time, so that no step copies all of it.
# Pillow starts another program for EPS, and only recognises the rest.
NOT_FOR_PILLOW = ("EPS", "WMF", "BUFR", "GRIB", "HDF5", "MPEG", "IPTC")
WRONG_FORMAT = (SyntaxError, IndexError, TypeError, struct.error)  # As Pillow's readers report it.
DECODING_ERRORS = (OSError, ValueError, EOFError, RuntimeError, *WRONG_FORMAT)

# By the `id` of the pixels, for as long as they live, and by whether they are read as a colour.
_files: dict[tuple[int, bool], Path] = {}


@dataclass(frozen=True)
class _Decoded:
    """An image's two readings. They differ only if its file holds linear floating-point values."""

    as_data: Bytes
    as_color: Bytes  # Encoded as sRGB.


@dataclass(frozen=True)
class _OpenImage:
    """An image of which only the header has been read."""

    width: int
    height: int
    decode: Callable[[], _Decoded]


class TextureImages:
    """The images that one file names, each decoded once.

    A scene is worth seeing without one of its images, so failing to read one is only a warning.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._pixels: dict[str, _Decoded | None] = {}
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

    def note_files(self, paths: Mapping[str, Path]) -> None:
        """Tell `file_of` that the images with these names are whole files."""
        for name, path in paths.items():
            if image := self._pixels[name]:
                _note_file(image, path)

    def pixels(self, name: str, slot: str) -> Bytes | None:
        """A loaded image. A missing one is magenta in a material's `slot` that shows it, and else None."""
        if (image := self._pixels[name]) is None:
            return MAGENTA if slot in SLOTS_THAT_SHOW_MAGENTA else None
        return image.as_color if slot in SRGB_SLOTS else image.as_data

    @contextmanager
    def _excused(self, name: str) -> Iterator[None]:
        try:
            yield
        except DECODING_ERRORS as error:
            cause = error if isinstance(error, SceneError) else f"not a readable image: {error}"
            log.warning("%s: %s: %s; a colour that needs it is magenta", self._file, name, cause)
            self._pixels[name] = None


def load_texture_image(path: Path, slot: str) -> Bytes:
    """Read one image that the user has asked for. Unlike one of a scene's many, it must be readable."""
    with located(path):
        try:
            opened = _open(read_file(path))
            limits.TEXTURE_SIDE.check(max(opened.width, opened.height))
            image = opened.decode()
        except SceneError:
            raise
        except DECODING_ERRORS as error:
            raise SceneError(f"not a readable image: {error}") from error
    _note_file(image, path)
    return image.as_color if slot in SRGB_SLOTS else image.as_data


def file_of(pixels: Bytes, slot: str) -> Path | None:
    """Give the file that puts just these pixels into a material's slot, if they came from one."""
    return _files.get((id(pixels), slot in SRGB_SLOTS))


def _note_file(image: _Decoded, path: Path) -> None:
    for is_color, pixels in ((False, image.as_data), (True, image.as_color)):
        _files[id(pixels), is_color] = path.absolute()
        weakref.finalize(pixels, _files.pop, (id(pixels), is_color), None)


def _require_memory(texels: int) -> None:
    """Raise if the texels do not fit. Asking costs nothing, and fails before any time goes to decoding."""
    try:
        np.empty((texels, 4), np.uint8)
    except MemoryError:
        raise SceneError(f"its images take {4 * texels / 2**20:,.0f} MB, and less memory is free") from None


def _open(data: bytes) -> _OpenImage:
    if data.startswith(b"\xabKTX 20"):
        import opengl_basisu

        texture = opengl_basisu.open(data)
        return _OpenImage(texture.width, texture.height, partial(_transcode, texture))
    if (image := _open_with_pillow(data)) and image.mode != "F":
        return _OpenImage(image.width, image.height, partial(_decode, image))
    with _as_file(data) as path:
        try:
            width, height = image_size(path)
        except SceneError:  # Its message is about the temporary file.
            raise SceneError(
                "not a readable image: its format is unknown, or its header is damaged"
            ) from None
    return _OpenImage(width, height, partial(_decode_with_openimageio, data))


def _open_with_pillow(data: bytes) -> "Image | None":
    """`Image.open` would impose Pillow's own limit, which is below a 16K texture."""
    from PIL import Image, PngImagePlugin

    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # Photoshop's metadata can pass 1 MB.
    for load_readers in (Image.preinit, Image.init):  # The common formats load first.
        load_readers()
        for name, (reader, has_signature) in Image.OPEN.items():
            with suppress(*WRONG_FORMAT, NotImplementedError):
                if name not in NOT_FOR_PILLOW and (not has_signature or has_signature(data[:16]) is True):
                    return reader(io.BytesIO(data), "")
    return None


@contextmanager
def _as_file(data: bytes) -> Iterator[Path]:
    """OpenImageIO reads only files. It finds their format by their content."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image.exr")
        path.write_bytes(data)
        yield path


def _transcode(texture: Any) -> _Decoded:
    pixels = np.asarray(texture.transcode("rgba8").data, np.uint8)
    return _Decoded(pixels, pixels)


def _decode_with_openimageio(data: bytes) -> _Decoded:
    with _as_file(data) as path:
        values, is_linear = read_rgba(path)
    values = np.nan_to_num(values).clip(0, 1)
    pixels = np.rint(255 * values).astype(np.uint8)
    if not is_linear:
        return _Decoded(pixels, pixels)
    colors = pixels.copy()
    colors[..., :3] = np.rint(255 * to_srgb(values[..., :3]))
    return _Decoded(pixels, colors)


def _decode(image: "Image") -> _Decoded:
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    rows = max(BAND_TEXELS // image.width, 1)
    with closing(image):
        for top in range(0, image.height, rows):
            bottom = min(top + rows, image.height)
            pixels[top:bottom] = _rgba(image.crop((0, top, image.width, bottom)))
    return _Decoded(pixels, pixels)


def _rgba(image: "Image") -> Bytes:
    if not image.mode.startswith("I"):
        return np.asarray(image.convert("RGBA"))
    # Pillow would clip 16-bit grey instead of scaling it.
    grey = np.asarray(image)
    level = (grey >> 8).astype(np.uint8)
    alpha = np.where(grey == image.info.get("transparency", -1), np.uint8(0), np.uint8(255))
    return np.dstack([level, level, level, alpha])
