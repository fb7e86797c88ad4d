"""Filtered lookups in 8-bit images."""

from core.device import Array, Record, func
from core.device.language import floor, select, u32, vec2, vec3
from core.device.math import clamp
from core.scene import Wrap

NO_TEXTURE = -1
CLAMP, MIRROR = int(Wrap.CLAMP), int(Wrap.MIRROR)


class TextureMap(Record):
    texels: Array[u32]  # RGBA, by rows from the top.
    decoded: Array[float]  # The linear value of each byte. Decoding comes before filtering.
    width: int
    height: int
    wrap_u: int
    wrap_v: int
    nearest: bool
    padding: vec3

    @func
    def at(self, uv: vec2) -> vec3:
        """(0, 0) is the top left corner of the image."""
        x, y = _fold(uv.x, self.wrap_u) * self.width, _fold(uv.y, self.wrap_v) * self.height
        position = select(self.nearest, floor(vec2(x, y)), vec2(x, y) - 0.5)
        corner = floor(position)
        blend = position - corner
        color = vec3(0.0)
        for neighbour in range(4):
            right, below = neighbour & 1, neighbour >> 1
            column = _inside(int(corner.x) + right, self.width, self.wrap_u)
            row = _inside(int(corner.y) + below, self.height, self.wrap_v)
            texel = self.texels[row * self.width + column]
            weight = select(right, blend.x, 1.0 - blend.x) * select(below, blend.y, 1.0 - blend.y)
            color += weight * vec3([self.decoded[(texel >> shift) & 0xFF] for shift in (0, 8, 16)])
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
