"""Materials as most formats describe them, with an image for each property, and their `Material`s.

A `Material` packs its textures as glTF does. Where a file's images are laid out otherwise, they are repacked.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from core.errors import located
from core.formats.notes import Notes
from core.formats.reading import read_file
from core.formats.texture_images import TextureImages
from core.formats.validation import excerpt
from core.scene import Material, Texture, Wrap
from core.scene.arrays import Bytes, Vector
from core.scene.color import from_srgb, to_srgb

RED, GREEN, BLUE, ALPHA = range(4)
# A `bump` image may hold heights or normals, since files use one word for both.
Role = Literal["base_color", "emission", "opacity", "roughness", "metallic", "normal", "bump"]
Quad = tuple[float, float, float, float]
# For each texture of a material, the channels that the map of each role fills.
CHANNELS: dict[str, dict[Role, tuple[int, ...]]] = {
    "base_color_texture": {"base_color": (RED, GREEN, BLUE), "opacity": (ALPHA,)},
    "metallic_roughness_texture": {"roughness": (GREEN,), "metallic": (BLUE,)},
    "emission_texture": {"emission": (RED, GREEN, BLUE)},
    "normal_texture": {"normal": (RED, GREEN, BLUE)},
}


@dataclass(frozen=True)
class Map:
    """An image in one role. Its values, from 0 to 1, are multiplied by `scale`, and then `bias` is added."""

    name: str  # What messages call the image. Maps of the same name share it.
    read: Callable[[], bytes] = field(compare=False)
    channel: int | None = None  # Of a single value. By default red, or for opacity any alpha that it has.
    is_srgb: bool | None = None  # By default, only colours are.
    scale: Quad = (1.0, 1.0, 1.0, 1.0)
    bias: Quad = (0.0, 0.0, 0.0, 0.0)
    wraps: tuple[Wrap, Wrap] = (Wrap.REPEAT, Wrap.REPEAT)
    nearest: bool = False
    # Rows that apply to (u, v, 1), where v counts from the bottom of the image.
    uv_transform: tuple[Vector, Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))

    @staticmethod
    def of_file(path: Path, **fields: Any) -> "Map":
        return Map(str(path), partial(read_file, path), **fields)

    @property
    def top_down_transform(self) -> tuple[Vector, Vector]:
        """`uv_transform` as a `Texture` has it."""
        (a, b, c), (d, e, f) = self.uv_transform
        return (a, -b, b + c), (-d, e, 1 - e - f)

    def texture(self, pixels: Bytes) -> Texture:
        return Texture(pixels, *self.wraps, nearest=self.nearest, uv_transform=self.top_down_transform)


@dataclass(frozen=True, eq=False)
class Look:
    """A material whose images have not been read."""

    name: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)  # Of `Material`.
    maps: Mapping[Role, Map] = field(default_factory=dict)  # Each takes the place of its field's value.
    has_vertex_colors: bool = False  # Then they take the place of the base colour.
    may_become_glass: bool = False  # As an animation plays.


PLAIN = Look("default", {"base_color": (0.6, 0.6, 0.6), "roughness": 0.5})
PAINTED = Look("vertex colours", has_vertex_colors=True)


class Materials:
    """Makes each material of one file once. They share whatever pixels they can."""

    def __init__(self, path: Path, notes: Notes) -> None:
        self._notes = notes
        self._images = TextureImages(path)
        self._made: dict[Look, Material] = {}
        self._packed: dict[object, Bytes] = {}

    def of(self, looks: Collection[Look]) -> Mapping[Look, Material]:
        """They are asked for together, so that their images decode in parallel."""
        self._images.load({each.name: each.read for look in looks for each in look.maps.values()})
        for look in looks:
            if look not in self._made:
                with located(f"material {excerpt(look.name)}"):
                    self._made[look] = self._material(look)
        return self._made

    def _material(self, look: Look) -> Material:
        maps = {role: each for role, each in look.maps.items() if self._pixels(each, role) is not None}
        if bump := maps.pop("bump", None):
            if _holds_normals(self._pixels(bump, "bump")):
                maps.setdefault("normal", bump)
            else:
                self._notes.ignore("height maps")
        # These formats do not say which side of a face is seen, or their files cannot be trusted to.
        fields = {"name": look.name, "double_sided": True, **look.fields}
        if "base_color" in maps or look.has_vertex_colors:
            fields["base_color"] = (1.0, 1.0, 1.0)
        fields |= {role: 1.0 for role in ("opacity", "roughness", "metallic") if role in maps}
        if "opacity" in maps or fields.get("opacity", 1) < 1:
            fields.setdefault("alpha_mode", "blend")
        fields |= {slot: self._texture(maps, channels) for slot, channels in CHANNELS.items()}
        return Material(**fields)

    def _pixels(self, image: Map, role: str) -> Any:
        return self._images.pixels(image.name, f"{role}_texture")

    def _texture(self, maps: Mapping[Role, Map], channels: Mapping[Role, tuple[int, ...]]) -> Texture | None:
        """One texture, in which the map of each role fills those channels."""
        layers = {role: each for role, each in maps.items() if role in channels}
        if not layers:
            return None
        first = next(layers[role] for role in channels if role in layers)
        if len({each.uv_transform for each in layers.values()}) > 1:
            self._notes.warn(f"the maps of {' and '.join(channels)} share one placement, the first's")
        key = frozenset((role, replace(each, uv_transform=Map.uv_transform)) for role, each in layers.items())
        if key not in self._packed:
            self._packed[key] = self._pack(layers, channels)
        return first.texture(self._packed[key])

    def _pack(self, layers: Mapping[Role, Map], channels: Mapping[Role, tuple[int, ...]]) -> Bytes:
        sources = {}  # For each channel that a map fills: an image, its channel, and a table of new values.
        for role, each in layers.items():
            pixels = self._pixels(each, role)
            for target in channels[role]:
                source = target if len(channels[role]) > 1 and each.channel is None else each.channel
                if source is None:
                    source = ALPHA if role == "opacity" and pixels[..., ALPHA].min() < 255 else RED
                sources[target] = pixels, source, _table(each, role, source)

        largest: Bytes = max((pixels for pixels, _, _ in sources.values()), key=np.size)
        is_in_place = all(
            pixels is largest and source == target and (table == np.arange(256)).all()
            for target, (pixels, source, table) in sources.items()
        )
        unfilled = [target for targets in channels.values() for target in targets if target not in sources]
        if is_in_place and all(largest[..., target].min() == 255 for target in unfilled):
            return largest
        packed = np.full_like(largest, 255)
        for target, (pixels, source, table) in sources.items():
            packed[..., target] = table[_resized(pixels[..., source], largest)]
        return packed


def _table(image: Map, role: Role, channel: int) -> Bytes:
    """What each byte of a channel becomes in a `Material`, whose colours are sRGB and all else linear."""
    is_color = role in ("base_color", "emission")
    is_srgb = is_color if image.is_srgb is None else image.is_srgb
    encoded = np.arange(256) / 255
    values = from_srgb(encoded) if is_srgb and channel != ALPHA else encoded
    values = np.nan_to_num(values * image.scale[channel] + image.bias[channel]).clip(0, 1)
    return np.rint(255 * (to_srgb(values) if is_color else values)).astype(np.uint8)


def _resized(channel: Bytes, like: Bytes) -> Bytes:
    from PIL import Image

    height, width, _ = like.shape
    return np.asarray(Image.fromarray(channel).resize((width, height), Image.Resampling.BILINEAR))


def _holds_normals(pixels: Bytes) -> bool:
    """Normals mostly point along blue, whereas heights are grey."""
    red, green, blue, _ = pixels.mean(axis=(0, 1))
    return bool(blue > 1.25 * max(red, green))
