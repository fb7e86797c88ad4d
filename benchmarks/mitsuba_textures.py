"""A value and the texture that multiplies it, as one Mitsuba texture.

Images stay at 8 bits a channel, which is the least for Mitsuba to fetch. It has no product of textures, so
factors are multiplied into the texels.
"""

from functools import cache
from typing import Any

import mitsuba as mi
import numpy as np

from core.scene import Texture, Wrap
from core.scene.arrays import Bytes, Color, Floats

WRAP_MODES = {Wrap.REPEAT: "repeat", Wrap.CLAMP: "clamp", Wrap.MIRROR: "mirror"}


def rgb(color: Color) -> dict[str, Any]:
    return {"type": "rgb", "value": [float(channel) for channel in color]}


def color_map(color: Color, texture: Texture | None) -> dict[str, Any]:
    if texture is None:
        return rgb(color)
    texels = texture.pixels[..., :3]
    if min(color) < 1:
        encoded = texels / 255
        linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4) * color
        texels = _bytes(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))
    return _bitmap(texture, texels, srgb=True)


def share_map(share: float, texture: Texture | None, channel: int) -> dict[str, Any] | float:
    if texture is None:
        return float(share)
    return _bitmap(texture, _bytes(share / 255 * texture.pixels[..., channel, None]), srgb=False)


def normal_map(texture: Texture, scale: float) -> dict[str, Any]:
    texels = texture.pixels[..., :3]
    if scale != 1:  # Mitsuba normalizes, so the vectors only have to fit.
        texels = _bytes(0.5 + (texels / 255 - 0.5) * (scale, scale, 1) / max(abs(scale), 1))
    return _bitmap(texture, texels, srgb=False)


def emission_map(radiance: Color, texture: Texture | None) -> Any:
    if texture is None:
        return rgb(radiance)
    return _emission_texture_class()(mi.load_dict(color_map((1.0, 1.0, 1.0), texture)), radiance)


@cache
def _emission_texture_class() -> Any:
    """Mitsuba's classes exist only once it has a variant."""

    class EmissionTexture(mi.Texture):  # type: ignore[misc]
        """An image that claims to be uniform, so that its emitter is sampled by area.

        Otherwise Mitsuba picks a texel, and traces one more ray to find it on the mesh. That is more work,
        and wrong where UVs overlap or leave the unit square. Python runs only while the kernel is traced.
        """

        def __init__(self, image: Any, radiance: Color) -> None:
            super().__init__(mi.Properties())
            self._image, self._radiance = image, radiance

        def eval(self, interaction: Any, active: Any = True) -> Any:
            return self._image.eval(interaction, active) * mi.Color3f(*map(float, self._radiance))

        def is_spatially_varying(self) -> bool:
            return False

    return EmissionTexture


def _bitmap(texture: Texture, texels: Bytes, srgb: bool) -> dict[str, Any]:
    if texture.uv_set or texture.wrap_u != texture.wrap_v:
        raise ValueError("a texture in Mitsuba has one set of UVs, and one way to wrap")
    bitmap = mi.Bitmap(np.ascontiguousarray(texels))
    bitmap.set_srgb_gamma(srgb)
    return {
        "type": "bitmap",
        "bitmap": bitmap,
        "raw": not srgb,
        "filter_type": "nearest" if texture.nearest else "bilinear",
        "wrap_mode": WRAP_MODES[texture.wrap_u],
        "to_uv": mi.ScalarTransform3f([*map(list, texture.uv_transform), [0, 0, 1]]),
    }


def _bytes(shares: Floats) -> Bytes:
    return np.rint(255 * shares).astype(np.uint8)
