"""Image files: scene-linear ones through OpenImageIO, and 8-bit ones through Pillow."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.errors import SceneError, located
from core.formats.atomic import write_atomically
from core.formats.reading import require_file
from core.scene import EnvironmentMap
from core.scene.arrays import Bytes, Floats
from core.scene.checks import LARGEST
from core.util.text import logger

if TYPE_CHECKING:
    from OpenImageIO import ImageInput

log = logger(__name__)

LINEAR_SUFFIXES = (".exr", ".hdr")
RADIANCE_SUFFIXES = (*LINEAR_SUFFIXES, ".pfm")  # Those that can be read.
DISPLAY_SUFFIXES = (".png", ".jpg", ".jpeg")
MAX_PIXELS = 2**29  # A 32K panorama.
JPEG_QUALITY = 95
DESCRIPTION = "ImageDescription"  # In an EXR it is `comments`.


def load_environment_map(path: Path) -> EnvironmentMap:
    """Read a latitude-longitude panorama."""
    return EnvironmentMap(read_radiance(path), name=path.name, file=path.absolute())


def read_radiance(path: Path) -> Floats:
    """Read a scene-linear image, and repair texels that are not a radiance."""
    pixels = read_linear_image(path)
    valid = (pixels >= 0) & (pixels <= LARGEST)
    if not valid.all():
        count = np.count_nonzero(~valid.all(axis=2))
        log.warning("%s: repaired %d negative or non-finite texels", path, count)
        # Infinity is most often a sun that overflowed 16 bits, so it stays the brightest thing there is.
        brightest = pixels.max(where=valid, initial=0)
        pixels = np.where(np.isnan(pixels), 0, pixels.clip(0, brightest))
    return pixels


def read_linear_image(path: Path) -> Floats:
    """The float32 pixels of an `.exr`, `.hdr` or `.pfm` file, height × width × RGB."""
    with located(path):
        if path.suffix.lower() not in RADIANCE_SUFFIXES:
            raise SceneError(f"not a scene-linear image ({' or '.join(LINEAR_SUFFIXES)})")
        with _opened(path) as file:
            # OpenImageIO puts R, G and B first. With fewer channels the image is grey.
            pixels = _read(file, 3 if file.spec().nchannels >= 3 else 1)
    return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)


def read_channels(path: Path) -> tuple[dict[str, Floats], str]:
    """All the channels of an image by their names, and its description."""
    with _opened(path) as file:
        spec = file.spec()
        channels = np.moveaxis(_read(file, spec.nchannels), -1, 0)
        return dict(zip(spec.channelnames, channels, strict=True)), spec.get_string_attribute(DESCRIPTION)


def read_picture_description(path: Path) -> bytes:
    """The description that `write_image` gave a `.png` or `.jpg`. It is empty for any other file."""
    from PIL import Image

    try:
        with Image.open(path, formats=("PNG", "JPEG")) as picture:
            return bytes(picture.info.get("comment") or picture.info.get("Description", "").encode())
    except (OSError, ValueError, TypeError, Image.DecompressionBombError):
        return b""


@contextmanager
def _opened(path: Path) -> Iterator["ImageInput"]:
    import OpenImageIO

    require_file(path)
    file = OpenImageIO.ImageInput.open(str(path))
    if file is None:
        raise _unreadable(OpenImageIO.geterror())
    with closing(file):
        if (spec := file.spec()).width * spec.height > MAX_PIXELS:
            raise SceneError(f"{spec.width}×{spec.height} is more than {MAX_PIXELS:,} pixels")
        yield file


def _read(file: "ImageInput", channels: int) -> Floats:
    pixels = file.read_image(0, 0, 0, channels, "float")
    if pixels is None:
        raise _unreadable(file.geterror())
    return pixels


def _unreadable(reason: str) -> SceneError:
    first_line = reason.strip().partition("\n")[0]
    return SceneError(f"not a readable image: {first_line}")


def require_image_suffix(path: Path) -> None:
    if path.suffix.lower() not in LINEAR_SUFFIXES + DISPLAY_SUFFIXES:
        raise SceneError(f"{path}: an image must end in {', '.join(DISPLAY_SUFFIXES + LINEAR_SUFFIXES)}")


def write_image(path: Path, pixels: Floats | Bytes, description: str = "") -> None:
    """Save floating-point RGB as `.exr` or `.hdr`, or 8-bit RGB or RGBA as `.png` or `.jpg`.

    An `.hdr` has no room for the `description`. The file appears whole or not at all. A failure to write
    raises `OSError`.
    """
    require_image_suffix(path)
    suffix = path.suffix.lower()
    linear = suffix in LINEAR_SUFFIXES
    right_type = pixels.dtype.kind == "f" if linear else pixels.dtype == np.uint8
    if not right_type or pixels.shape[2:] not in ([(3,)] if linear else [(3,), (4,)]):
        raise ValueError(f"a {suffix} file cannot hold {pixels.dtype} pixels of shape {pixels.shape}")
    if linear:
        write_channels(path, dict(zip("RGB", np.moveaxis(pixels, -1, 0), strict=True)), description)
    else:
        with write_atomically(path) as temporary:
            _write_display(temporary, pixels, description)


def write_channels(path: Path, channels: Mapping[str, Floats], description: str) -> None:
    """Like `write_image`, with channels of any names."""
    import OpenImageIO

    planes = np.stack(list(channels.values()), axis=-1, dtype=np.float32)
    spec = OpenImageIO.ImageSpec(planes.shape[1], planes.shape[0], len(channels), "float")
    spec.channelnames = tuple(channels)
    spec.alpha_channel = -1
    spec.attribute(DESCRIPTION, description)
    with write_atomically(path) as temporary:
        file = OpenImageIO.ImageOutput.create(str(temporary))
        if file is None:
            raise OSError(OpenImageIO.geterror())
        written = file.open(str(temporary), spec) and file.write_image(planes)
        if not (file.close() and written):
            raise OSError(file.geterror())
        try:  # The library does not notice when the last of its writes fails.
            read_channels(temporary)
        except SceneError as error:
            raise OSError("only a part of it was written, as on a full disk") from error


def _write_display(path: Path, pixels: Floats | Bytes, description: str) -> None:
    from PIL import Image, PngImagePlugin

    image = Image.fromarray(pixels)
    if path.suffix.lower() == ".png":
        text = PngImagePlugin.PngInfo()
        text.add_text("Description", description)
        image.save(path, pnginfo=text)
    else:
        image.convert("RGB").save(path, quality=JPEG_QUALITY, subsampling="4:4:4", comment=description)
