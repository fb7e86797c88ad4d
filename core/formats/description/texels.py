"""The images that a scene's patterns are made of."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.description.patterns import Image
from core.formats.images import RADIANCE_SUFFIXES, read_radiance
from core.formats.notes import Notes
from core.formats.reading import read_file
from core.formats.texture_images import MAGENTA, TextureImages
from core.scene import Wrap
from core.scene.arrays import LUMINANCE, Bytes, Floats, Integers
from core.scene.color import from_srgb

LEVELS: Bytes = np.arange(256, dtype=np.uint8)[:, None].repeat(3, axis=1)  # Each byte, as a grey.
CHECKS: Bytes = np.array([(0, 255), (255, 0)], np.uint8)[..., None].repeat(4, axis=2)


class Texels:
    """Decodes the images together. An unreadable one gets a warning, and is magenta, or as a number 1."""

    def __init__(self, file: Path, images: Sequence[Image], notes: Notes) -> None:
        self._notes = notes
        self._pixels: dict[Path | None, np.ndarray | None] = {None: CHECKS}
        paths = dict.fromkeys(image.file for image in images if image.file)
        eight_bit = [path for path in paths if path.suffix.lower() not in RADIANCE_SUFFIXES]
        decoder = TextureImages(file)
        decoder.load({str(path): partial(read_file, path) for path in eight_bit})
        self._pixels |= {path: decoder.pixels(str(path), slot="") for path in eight_bit}
        self._pixels |= {path: self._read_floats(path) for path in paths if path not in self._pixels}

    def is_readable(self, image: Image) -> bool:
        return self._pixels[image.file] is not None

    def is_8_bit_rgb(self, image: Image) -> bool:
        return image.channels == "rgb" and self.of(image).dtype == np.uint8

    def of(self, image: Image) -> np.ndarray:
        """Give the image as it is stored: RGBA bytes, or linear RGB."""
        if (pixels := self._pixels[image.file]) is not None:
            return pixels
        return MAGENTA if image.channels == "rgb" else np.full_like(MAGENTA, 255)

    def as_bytes(self, image: Image) -> Bytes:
        if (pixels := self.of(image)).dtype == np.uint8:
            return pixels
        opaque = np.dstack([pixels.clip(0, 1), np.ones(pixels.shape[:2])])
        return np.asarray(opaque * 255 + 0.5, np.uint8)

    def finest(self, images: Sequence[Image]) -> Image:
        return max(images, key=lambda image: self.of(image).size)

    def seen_from(self, frame: Image, image: Image) -> Floats:
        """Give the linear values of `image` at each texel of `frame`."""
        values = decoded(self.of(image), image)
        height, width, _ = self.of(frame).shape
        placements = {(each.layout.transform, each.layout.plane) for each in (frame, image)}
        if len(placements) > 1:
            self._notes.approximate("combined textures of different layouts, which repeat with the finest")
        elif values.shape[:2] == (height, width):
            return values
        to_frame, to_image = (np.array([*each.layout.transform, (0, 0, 1)]) for each in (frame, image))
        to_u, to_v, _ = to_image @ np.linalg.pinv(to_frame)
        u = (np.arange(width) + 0.5) / width
        v = (np.arange(height)[:, None] + 0.5) / height
        rows = _texel(to_v[0] * u + to_v[1] * v + to_v[2], values.shape[0], image.layout.wrap)
        columns = _texel(to_u[0] * u + to_u[1] * v + to_u[2], values.shape[1], image.layout.wrap)
        return np.asarray(values[rows, columns])

    def _read_floats(self, path: Path) -> Floats | None:
        try:
            pixels = read_radiance(path)
        except SceneError as error:
            self._notes.warn(f"{error}; a colour that needs it is magenta")
            return None
        with located(path):
            limits.TEXTURE_SIDE.check(max(pixels.shape[:2]))
        self._notes.approximate("floating-point textures in 8 bits")
        return pixels


def decoded(pixels: np.ndarray, image: Image) -> Floats:
    """Give the linear values that `image` takes from its pixels, in one channel or three."""
    colors = pixels[..., :3]
    if pixels.dtype == np.uint8:
        if image.channels == "mask" and pixels[..., 3].min() < 255:
            return np.asarray(pixels[..., 3:] / np.float32(255))
        levels = np.arange(256) / 255
        colors = (from_srgb(levels) if image.gamma is None else levels**image.gamma)[colors]
    if image.channels == "rgb":
        return colors
    return np.asarray(np.average(colors, -1, LUMINANCE if image.channels == "luminance" else None))[..., None]


def _texel(coordinates: Floats, size: int, wrap: Wrap) -> Integers:
    if wrap == Wrap.REPEAT:
        coordinates = coordinates % 1
    elif wrap == Wrap.MIRROR:
        coordinates = 1 - abs(coordinates % 2 - 1)
    return np.asarray((coordinates * size).astype(int).clip(0, size - 1))
