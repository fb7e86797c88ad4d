"""From patterns to the 8-bit textures of a `Material`."""

import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from core.formats.description.patterns import (
    Image,
    Pattern,
    evaluate,
    images_in,
    typical,
    typical_color,
    varies,
)
from core.formats.description.shaders import SurfaceShader
from core.formats.description.texels import LEVELS, Texels, decoded
from core.formats.notes import Notes
from core.scene import Material, Texture
from core.scene.arrays import Bytes, Floats, as_vector
from core.scene.color import to_srgb

RGB = slice(0, 3)
RED, GREEN, BLUE, ALPHA = (slice(channel, channel + 1) for channel in range(4))
# The fields of `Material` that each of its textures multiplies, and by which channels.
SLOTS = {
    "base_color_texture": {"base_color": RGB, "opacity": ALPHA},
    "metallic_roughness_texture": {"roughness": GREEN, "metallic": BLUE},
    "emission_texture": {"emission": RGB},
    "specular_texture": {"specular": ALPHA},
    "specular_color_texture": {"specular_color": RGB},
    "transmission_texture": {"transmission": RED},
    "diffuse_transmission_texture": {"diffuse_transmission": ALPHA},
    "diffuse_transmission_color_texture": {"diffuse_transmission_color": RGB},
    "clearcoat_texture": {"clearcoat": RED},
    "clearcoat_roughness_texture": {"clearcoat_roughness": GREEN},
    "sheen_color_texture": {"sheen_color": RGB},
}
CHANNELS = {name: channels for fields in SLOTS.values() for name, channels in fields.items()}
UNBOUNDED = ("emission", "specular_color")  # All other fields end at 1.
INVERT_GREEN = np.array([0, 255, 0, 0], np.uint8)

Fields = dict[str, Any]


class Chart(NamedTuple):
    """What a material's normals depend on, of how a shape's UVs lie."""

    uv_length: float = 0.0  # The length on the surface of one unit of UV, which scales the slope of bumps.
    is_mirrored: bool = False  # The formats' bitangent ignores that, whereas Wavelight's follows the image.


class Baker:
    """Makes materials. Equal patterns share a texture, and a scaled image shares its file's pixels."""

    def __init__(self, file: Path, shaders: Iterable[SurfaceShader], notes: Notes) -> None:
        self._notes = notes
        self._texels = Texels(file, [image for shader in shaders for image in shader.images], notes)
        self._baked: dict[tuple[tuple[str, Pattern], ...], Fields] = {}
        self._normal_maps: dict[tuple[Image, bool], Texture] = {}
        self._bumps: dict[tuple[Pattern, int], Texture] = {}

    def material(self, shader: SurfaceShader, chart: Chart) -> Material:
        fields: Fields = {"double_sided": True, **shader.constants}
        fields |= {name: _constant(name, pattern) for name, pattern in shader.patterns.items()}
        for slot, names in SLOTS.items():
            varying = tuple((name, shader.pattern(name)) for name in names if varies(shader.pattern(name)))
            if varying and varying not in self._baked:
                self._baked[varying] = self._bake(slot, dict(varying))
            fields |= self._baked.get(varying, {})
        if "metallic" in shader.patterns:
            self._notes.approximate("metals with Schlick's Fresnel term and multiple scattering")
        if "opacity" in shader.patterns:
            fields["alpha_mode"] = "blend"
        return Material(**fields, **self._normals(shader, chart))

    def _bake(self, slot: str, patterns: dict[str, Pattern]) -> Fields:
        """Give a texture, and the factors of the fields that it holds."""
        frame = self._texels.finest([image for each in patterns.values() for image in images_in(each)])
        source = self._texels.of(frame)
        pixels = np.full((*source.shape[:2], 4), 255, np.uint8)
        fields: Fields = {}
        for name, pattern in patterns.items():
            if CHANNELS[name] == RGB and images_in(pattern) == [frame] and self._texels.is_8_bit_rgb(frame):
                # A function of one byte is a table.
                table, fields[name] = _encode(name, evaluate(pattern, partial(decoded, LEVELS)))
                if len(patterns) == 1 and (table == LEVELS).all():
                    pixels = source
                else:
                    pixels[..., RGB] = table[source[..., RGB], np.arange(3)]
            else:
                values = evaluate(pattern, partial(self._texels.seen_from, frame))
                pixels[..., CHANNELS[name]], fields[name] = _encode(name, values)
        return fields | {slot: _texture(pixels, frame)}

    def _normals(self, shader: SurfaceShader, chart: Chart) -> Fields:
        if (image := shader.normal_map) and self._texels.is_readable(image):
            if varies(shader.height):
                self._notes.ignore("bump maps under normal maps")
            if (image, chart.is_mirrored) not in self._normal_maps:
                pixels = self._texels.as_bytes(image)
                pixels = pixels ^ INVERT_GREEN if chart.is_mirrored else pixels
                self._normal_maps[image, chart.is_mirrored] = _texture(pixels, image)
            return {"normal_texture": self._normal_maps[image, chart.is_mirrored]}
        if not (uv_length := chart.uv_length):
            return {}
        # Surfaces within a factor of two in size share a normal map, and their normal scale does the rest.
        self._notes.approximate("bump maps as normal maps")
        exponent = round(math.log2(uv_length))
        if (shader.height, exponent) not in self._bumps:
            self._bumps[shader.height, exponent] = self._normal_map(shader.height, 2.0**exponent)
        texture = self._bumps[shader.height, exponent]
        return {"normal_texture": texture, "normal_scale": round(2.0**exponent / uv_length, 2)}

    def _normal_map(self, height: Pattern, uv_length: float) -> Texture:
        frame = self._texels.finest(images_in(height))
        heights = evaluate(height, partial(self._texels.seen_from, frame)).mean(axis=2)
        down, across = (
            (np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) * (heights.shape[axis] / 2)
            for axis in (0, 1)
        )
        slopes = np.dstack([across, down]) @ np.array(frame.layout.transform)[:, :2] / uv_length
        normals = np.dstack([-slopes[..., 0], slopes[..., 1], np.ones_like(heights)])  # The bitangent is −v.
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        return _texture(_to_bytes(np.dstack([normals / 2 + 0.5, np.ones_like(heights)])), frame)


def _constant(name: str, pattern: Pattern) -> Any:
    most = math.inf if name in UNBOUNDED else 1.0
    if CHANNELS[name] == RGB:
        return as_vector(np.clip(typical_color(pattern), 0, most))
    return min(max(typical(pattern), 0.0), most)


def _encode(name: str, values: Floats) -> tuple[Bytes, Any]:
    """Give a field's values as bytes, and the factor that restores them."""
    values = np.nan_to_num(values).clip(0, None if name in UNBOUNDED else 1)
    if CHANNELS[name] != RGB:
        values = values.mean(axis=-1, keepdims=True)
        return _to_bytes(values / (values.max() or 1)), float(values.max())
    values = np.broadcast_to(values, (*values.shape[:-1], 3))
    peaks = values.reshape(-1, 3).max(axis=0)
    return _to_bytes(to_srgb(values / np.where(peaks > 0, peaks, 1))), as_vector(peaks)


def _to_bytes(values: Floats) -> Bytes:
    return (np.nan_to_num(values) * 255 + 0.5).astype(np.uint8)


def _texture(pixels: Bytes, image: Image) -> Texture:
    layout = image.layout
    uv_set = 0 if layout.plane is None else 1
    return Texture(pixels, layout.wrap, layout.wrap, layout.nearest, uv_set, layout.transform)
