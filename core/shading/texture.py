"""Bilinear and nearest-neighbour lookups in 8-bit textures.

Tiled texels and mipmaps are no faster. Hardware textures gain a few percent, and exist on CUDA alone.
"""

from core.device import Array, Record, func
from core.device.intrinsics import scaled_bytes
from core.device.language import floor, select, static, u32, uvec4, vec2, vec3, vec4
from core.device.math import clamp, dot
from core.scene import Wrap
from core.shading.surface import Surface

NO_TEXTURE = -1
REPEAT = int(Wrap.REPEAT)
CLAMP = int(Wrap.CLAMP)


class TextureMap(Record):
    texels: Array[u32]  # RGBA, by rows from the top.
    from_srgb: Array[float]  # The linear value of each byte. Decoding comes before filtering.
    width: int
    height: int
    wrap_u: int
    wrap_v: int
    to_u: vec3  # With `to_v`, the rows of the UV transform.
    nearest: bool
    to_v: vec3
    uses_second_uvs: bool
    slot: int  # What it is for, as an index into `TEXTURE_SLOTS`.
    is_srgb: bool
    padding: vec2

    @func
    def on(self, surface: Surface) -> vec4:
        return self.at(self.coordinates(surface))

    @func
    def coordinates(self, surface: Surface) -> vec2:
        uv = vec3(select(self.uses_second_uvs, surface.second_uv, surface.uv), 1.0)
        return vec2(dot(self.to_u, uv), dot(self.to_v, uv))

    @func
    def at(self, uv: vec2) -> vec4:
        """Give the linear RGBA at `uv`, where (0, 0) is the top left corner of the image."""
        left, right, across = _neighbours(uv.x, self.width, self.wrap_u, self.nearest)
        upper, lower, down = _neighbours(uv.y, self.height, self.wrap_v, self.nearest)
        # All four texels are loaded before any is used, so that their latencies overlap.
        texels = uvec4([self.texels[y * self.width + x] for y in (upper, lower) for x in (left, right)])
        weights = vec4([y * x for y in (1.0 - down, down) for x in (1.0 - across, across)])
        color = vec4(0.0)
        for i in static(range(4)):
            color += scaled_bytes(texels[i], weights[i] * (1.0 / 255.0), 0.0)
        if self.is_srgb:
            for channel in static(range(3)):
                levels = texels >> 8 * channel & 0xFF
                color[channel] = weights.dot(vec4([self.from_srgb[levels[i]] for i in range(4)]))
        return color


@func
def _neighbours(coordinate: float, size: int, wrap: int, nearest: bool) -> tuple[int, int, float]:
    """Give the texels on either side of a coordinate, after wrapping, and the weight of the second."""
    mirrored = abs(coordinate - 2.0 * floor(0.5 * coordinate + 0.5))
    folded = select(
        wrap == REPEAT, coordinate - floor(coordinate), select(wrap == CLAMP, coordinate, mirrored)
    )
    position = clamp(folded, 0.0, 1.0) * size - 0.5
    before = int(floor(position))
    last = size - 1
    first = select(before < 0, select(wrap == REPEAT, last, 0), before)
    second = select(before >= last, select(wrap == REPEAT, 0, last), before + 1)
    return first, second, select(nearest, float(position - before >= 0.5), position - before)
