"""Image files: scene-linear ones through OpenImageIO, and 8-bit ones through Pillow."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from core.errors import SceneError
from core.formats.atomic import write_atomically
from core.formats.reading import located, require_file
from core.scene import EnvironmentMap
from core.scene.arrays import Bytes, Floats
from core.scene.checks import LARGEST

log = logging.getLogger(__name__)

LINEAR_SUFFIXES = (".exr", ".hdr")
DISPLAY_SUFFIXES = (".png", ".jpg", ".jpeg")
MAX_PIXELS = 2**29  # A 32K panorama.
JPEG_QUALITY = 95


def load_environment_map(path: Path) -> EnvironmentMap:
    """Read a latitude-longitude panorama, and repair texels that are not a radiance."""
    pixels = read_linear_image(path)
    valid = (pixels >= 0) & (pixels <= LARGEST)
    if not valid.all():
        count = np.count_nonzero(~valid.all(axis=2))
        log.warning("%s: repaired %d negative or non-finite texels", path, count)
        # Infinity is most often a sun that overflowed 16 bits, so it stays the brightest thing there is.
        brightest = pixels.max(where=valid, initial=0)
        pixels = np.where(np.isnan(pixels), 0, pixels.clip(0, brightest))
    return EnvironmentMap(pixels, name=path.name, file=path.absolute())


def read_linear_image(path: Path) -> Floats:
    """The float32 pixels of an `.exr` or `.hdr` file, height × width × RGB."""
    import OpenImageIO

    with located(path):
        if path.suffix.lower() not in LINEAR_SUFFIXES:
            raise SceneError(f"not a scene-linear image ({' or '.join(LINEAR_SUFFIXES)})")
        require_file(path)
        file = OpenImageIO.ImageInput.open(str(path))
        if file is None:
            raise _unreadable(OpenImageIO.geterror())
        try:
            spec = file.spec()
            if spec.width * spec.height > MAX_PIXELS:
                raise SceneError(f"{spec.width}×{spec.height} is more than {MAX_PIXELS:,} pixels")
            # OpenImageIO puts R, G and B first. With fewer channels the image is grey.
            pixels = file.read_image(0, 0, 0, 3 if spec.nchannels >= 3 else 1, "float")
            if pixels is None:
                raise _unreadable(file.geterror())
        finally:
            file.close()
    return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)


def _unreadable(reason: str) -> SceneError:
    first_line = reason.strip().partition("\n")[0]
    return SceneError(f"not a readable image: {first_line}")


def write_image(
    path: Path, pixels: Floats | Bytes, description: str = "", layers: Mapping[str, Floats] | None = None
) -> None:
    """Save floating-point RGB as `.exr` or `.hdr`, or 8-bit RGB or RGBA as `.png` or `.jpg`.

    An EXR also holds the `layers`, which are RGB. An `.hdr` has no room for those or for the `description`.
    The file appears whole or not at all. A failure to write raises `OSError`.
    """
    suffix = path.suffix.lower()
    if suffix not in LINEAR_SUFFIXES + DISPLAY_SUFFIXES:
        raise SceneError(f"{path}: an image must end in {', '.join(DISPLAY_SUFFIXES + LINEAR_SUFFIXES)}")
    linear = suffix in LINEAR_SUFFIXES
    right_type = pixels.dtype.kind == "f" if linear else pixels.dtype == np.uint8
    if not right_type or pixels.shape[2:] not in ([(3,)] if linear else [(3,), (4,)]):
        raise ValueError(f"a {suffix} file cannot hold {pixels.dtype} pixels of shape {pixels.shape}")
    with write_atomically(path) as temporary:
        if linear:
            _write_linear(temporary, pixels, description, layers if layers and suffix == ".exr" else {})
        else:
            _write_display(temporary, pixels, description)


def _write_linear(path: Path, pixels: Floats | Bytes, description: str, layers: Mapping[str, Floats]) -> None:
    import OpenImageIO

    planes = np.dstack([pixels, *layers.values()]).astype(np.float32, copy=False)
    height, width, channels = planes.shape
    file = OpenImageIO.ImageOutput.create(str(path))
    if file is None:
        raise OSError(OpenImageIO.geterror())
    spec = OpenImageIO.ImageSpec(width, height, channels, "float")
    spec.channelnames = (*"RGB", *(f"{layer}.{channel}" for layer in layers for channel in "RGB"))
    spec.alpha_channel = -1
    spec.attribute("ImageDescription", description)
    written = file.open(str(path), spec) and file.write_image(planes)
    if not (file.close() and written):
        raise OSError(file.geterror())


def _write_display(path: Path, pixels: Floats | Bytes, description: str) -> None:
    from PIL import Image, PngImagePlugin

    image = Image.fromarray(pixels)
    if path.suffix.lower() == ".png":
        text = PngImagePlugin.PngInfo()
        text.add_text("Description", description)
        image.save(path, pnginfo=text)
    else:
        image.convert("RGB").save(path, quality=JPEG_QUALITY, subsampling="4:4:4", comment=description)
