"""Filtered lookups in 8-bit images."""

from core.device import Array, Record, func
from core.device.language import floor, select, u32, vec2, vec3, vec4
from core.device.math import clamp, dot
from core.scene import Wrap
from core.shading.surface import Surface

NO_TEXTURE = -1
CLAMP, MIRROR = int(Wrap.CLAMP), int(Wrap.MIRROR)


class TextureMap(Record):
    texels: Array[u32]  # RGBA, by rows from the top.
    decoded: Array[float]  # The linear value of each byte of a colour. Decoding comes before filtering.
    width: int
    height: int
    wrap_u: int
    wrap_v: int
    to_u: vec3  # The two rows of the transform.
    nearest: bool
    to_v: vec3
    uses_second_uvs: bool
    slot: int  # What it is for, as an index into `TEXTURE_SLOTS`.
    padding: vec3

    @func
    def on(self, surface: Surface) -> vec4:
        return self.at(self.coordinates(surface))

    @func
    def coordinates(self, surface: Surface) -> vec2:
        uv = vec3(select(self.uses_second_uvs, surface.second_uv, surface.uv), 1.0)
        return vec2(dot(self.to_u, uv), dot(self.to_v, uv))

    @func
    def at(self, uv: vec2) -> vec4:
        """(0, 0) is the top left corner of the image."""
        x, y = _fold(uv.x, self.wrap_u) * self.width, _fold(uv.y, self.wrap_v) * self.height
        position = select(self.nearest, floor(vec2(x, y)), vec2(x, y) - 0.5)
        corner = floor(position)
        blend = position - corner
        color = vec4(0.0)
        for neighbour in range(4):
            right, below = neighbour & 1, neighbour >> 1
            column = _inside(int(corner.x) + right, self.width, self.wrap_u)
            row = _inside(int(corner.y) + below, self.height, self.wrap_v)
            texel = self.texels[row * self.width + column]
            weight = select(right, blend.x, 1.0 - blend.x) * select(below, blend.y, 1.0 - blend.y)
            rgb = vec3([self.decoded[(texel >> shift) & 0xFF] for shift in (0, 8, 16)])
            color += weight * vec4(rgb, float(texel >> 24) / 255.0)
        return color


@func
def _fold(coordinate: float, wrap: int) -> float:
    """Bring a coordinate into the image, from 0 to 1."""
    folded = coordinate - floor(coordinate)
    if wrap == CLAMP:
        folded = coordinate
    elif wrap == MIRROR:
        folded = abs(coordinate - 2.0 * floor(0.5 * coordinate + 0.5))
    return clamp(folded, 0.0, 1.0)


@func
def _inside(index: int, size: int, wrap: int) -> int:
    """The texel for an index that is at most one step outside the image."""
    if wrap != CLAMP and wrap != MIRROR:
        index = size - 1 if index < 0 else (0 if index >= size else index)
    return min(max(index, 0), size - 1)
