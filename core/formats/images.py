"""Image files: scene-linear ones through OpenImageIO, and 8-bit ones through Pillow."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.errors import SceneError, located
from core.formats.atomic import stamp, write_atomically
from core.formats.image_layers import find_picture, in_display_window, to_rec709
from core.formats.reading import require_file
from core.scene import EnvironmentMap
from core.scene.arrays import Bytes, Floats
from core.scene.checks import LARGEST
from core.scene.color import from_srgb
from core.util.text import logger

if TYPE_CHECKING:
    from OpenImageIO import ImageInput, ImageSpec

log = logger(__name__)

LINEAR_SUFFIXES = (".exr", ".hdr")
RADIANCE_SUFFIXES = (*LINEAR_SUFFIXES, ".pfm")  # Those that can be read.
DISPLAY_SUFFIXES = (".png", ".jpg", ".jpeg")
PANORAMA_SUFFIXES = (*RADIANCE_SUFFIXES, *DISPLAY_SUFFIXES, ".tif", ".tiff", ".webp")
MAX_PIXELS = 2**29  # A 32K panorama.
JPEG_QUALITY = 95
DESCRIPTION = "ImageDescription"  # In an EXR it is `comments`.
OPENING_ATTEMPTS = 100  # Of a file that is replaced again and again.


def load_environment_map(path: Path) -> EnvironmentMap:
    """Read a latitude-longitude panorama."""
    return EnvironmentMap(read_radiance(path), name=path.name, file=path.absolute())


def read_radiance(path: Path) -> Floats:
    """Read an image as linear Rec.709, and repair texels that are not a radiance."""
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
    """The float32 pixels of a file in linear Rec.709, height × width × RGB. Whole numbers are sRGB."""
    with located(path):
        if path.suffix.lower() not in PANORAMA_SUFFIXES:
            raise SceneError(f"not an image that can give light ({', '.join(PANORAMA_SUFFIXES)})")
        with _opened(path) as file:
            pixels, is_linear = _read_picture(file, with_alpha=False)
    return pixels if is_linear else from_srgb(pixels)


def read_rgba(path: Path) -> tuple[Floats, bool]:
    """The pixels of a file of any format, height × width × RGBA, and whether they are linear."""
    with _opened(path) as file:
        return _read_picture(file, with_alpha=True)


def image_size(path: Path) -> tuple[int, int]:
    with _opened(path) as file:
        return file.spec().full_width, file.spec().full_height


def _read_picture(file: "ImageInput", with_alpha: bool) -> tuple[Floats, bool]:
    part, color, alpha = find_picture(file)
    spec = file.spec(part, 0)
    _check_size(spec)
    channels = [*color, alpha] if with_alpha and alpha is not None else color
    first, last = min(channels), max(channels)
    pixels = _read(file, last + 1, first, part)
    if channels != list(range(first, last + 1)):
        pixels = pixels[..., [channel - first for channel in channels]]
    is_linear = str(spec.format) in ("half", "float", "double")
    if is_linear:
        to_rec709(pixels[..., :3], spec)
    if with_alpha and alpha is None:
        pixels = np.insert(pixels, 3, 1, axis=2)
    return in_display_window(pixels, spec), is_linear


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


def open_image(path: Path) -> "ImageInput":
    """Open one version of a file, also while a render is saving others. Raises `SceneError`.

    The library asks for the size by name after it has opened the file, so it may get that of the next one.
    """
    import OpenImageIO

    config = OpenImageIO.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    for _ in range(OPENING_ATTEMPTS):
        before = stamp(path)
        file = OpenImageIO.ImageInput.open(str(path), config)
        reason = OpenImageIO.geterror()
        if stamp(path) == before:
            if file is None:
                raise _unreadable(reason)
            return file
    raise SceneError("it keeps changing while it is read")


@contextmanager
def _opened(path: Path) -> Iterator["ImageInput"]:
    require_file(path)
    with closing(open_image(path)) as file:
        _check_size(file.spec())
        yield file


def _check_size(spec: "ImageSpec") -> None:
    for width, height in ((spec.width, spec.height), (spec.full_width, spec.full_height)):
        if width * height > MAX_PIXELS:
            raise SceneError(f"{width}×{height} is more than {MAX_PIXELS:,} pixels")


def _read(file: "ImageInput", end: int, first: int = 0, part: int = 0) -> Floats:
    """Read a range of channels."""
    pixels = file.read_image(part, 0, first, end, "float")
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
