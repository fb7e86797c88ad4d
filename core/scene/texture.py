"""Images on surfaces."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Bytes, Floats, Vector
from core.scene.checks import ROUNDING, as_array, check_shape, check_values, extremes
from core.scene.color import to_srgb


class Wrap(IntEnum):
    REPEAT = 0
    CLAMP = 1
    MIRROR = 2


@dataclass(frozen=True, eq=False)
class Texture:
    """An image and how to sample it. (0, 0) is the top left corner, as in glTF.

    The slot that holds it says what the bytes mean: colours are sRGB, and all else is linear. Pixels may be
    given as grey, RGB or RGBA, and as floats from 0 to 1. Floats are linear in every slot, and a `Material`
    turns them into bytes.
    """

    pixels: Bytes  # Height × width × RGBA. Textures that share this array share device memory.
    wrap_u: Wrap = Wrap.REPEAT
    wrap_v: Wrap = Wrap.REPEAT
    nearest: bool = False  # Otherwise bilinear.
    uv_set: int = 0  # 0 for a mesh's `uvs`, or 1 for its `second_uvs`.
    uv_transform: tuple[Vector, Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))  # Rows, applied to (u, v, 1).

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", _rgba(self.pixels))
        if self.uv_set not in (0, 1):
            raise SceneError(f"a texture's UV set must be 0 or 1, not {self.uv_set!r}")
        check_shape("a texture's transform", np.array(self.uv_transform), 2, 3)
        check_values("a texture's transform", np.array(self.uv_transform))

    @property
    def original(self) -> "Texture":
        """The texture that `with_uv_transform` made it from, or else itself."""
        return cast(Texture, vars(self).get("_original", self))

    def with_uv_transform(self, rows: tuple[Vector, Vector]) -> "Texture":
        """Give it another transform. A renderer then knows that the image is the same, and keeps it."""
        if rows == self.uv_transform:
            return self
        moved = replace(self, uv_transform=rows)
        vars(moved)["_original"] = self.original
        return moved

    def in_bytes(self, is_color: bool) -> "Texture":
        """Give the texture as a slot holds it. Materials that share one of floats share the result too."""
        if self.pixels.dtype == np.uint8:
            return self
        return self._as_color if is_color else self._as_data

    @cached_property
    def _as_color(self) -> "Texture":
        linear = self.pixels.astype(np.float32)
        return replace(self, pixels=_quantized(np.dstack([to_srgb(linear[..., :3]), linear[..., 3]])))

    @cached_property
    def _as_data(self) -> "Texture":
        return replace(self, pixels=_quantized(self.pixels.astype(np.float32)))


def as_texture(given: Any, slot: str) -> Texture:
    """Give the texture for what was put into a material's slot: a texture, its pixels, or an image's path."""
    if isinstance(given, str | PathLike):
        from core.formats.texture_images import load_texture_image  # That module imports this one.

        given = load_texture_image(Path(given), slot)
    return given if isinstance(given, Texture) else Texture(given)


def _rgba(image: Any) -> np.ndarray:
    """Give height × width × RGBA, as bytes or floats. An array that is that already is not copied."""
    if isinstance(image, str | PathLike):
        raise SceneError("a Texture takes pixels; give a path straight to the material's slot")
    if hasattr(image, "getpalette") and image.mode != "I;16":  # One of Pillow's may hold indices, or CMYK.
        image = image.convert("RGBA")
    pixels = as_array("a texture", image)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)) or not pixels.size:
        raise SceneError(f"a texture must have the shape (height, width, 1, 3 or 4), not {pixels.shape}")
    pixels = np.atleast_3d(_bytes_or_floats(pixels))
    if pixels.shape[2] == 4:
        return pixels
    rgba = np.full((*pixels.shape[:2], 4), 255 if pixels.dtype == np.uint8 else 1, pixels.dtype)
    rgba[..., :3] = pixels
    return rgba


def _bytes_or_floats(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype in (np.uint16, np.bool_):
        return _quantized(pixels / np.float32(1 if pixels.dtype == np.bool_ else 2**16 - 1))
    is_float = pixels.dtype.kind == "f"
    for value in extremes(pixels):
        if not -ROUNDING <= value <= (1 + ROUNDING if is_float else 255):
            raise SceneError(
                f"a texture must hold floats from 0 to 1 or integers from 0 to 255, not {value!r}"
            )
    return pixels if is_float else pixels.astype(np.uint8)


def _quantized(values: Floats) -> Bytes:
    return np.asarray(np.rint(255 * values.clip(0, 1)), np.uint8)
