"""Materials and their textures."""

from collections.abc import Sequence

import numpy as np

from core.device import Array
from core.device.language import u32, vec3
from core.scene import Material, Texture
from core.shading.material import Materials, Parameters
from core.shading.texture import NO_TEXTURE, TextureMap

SRGB_TEXTURES = ("base_color_texture", "emission_texture")


def upload_materials(materials: Sequence[Material]) -> Materials:
    textures = _Textures()
    table = Parameters.table(len(materials))
    for name in Parameters.fields if materials else ():
        values = [getattr(material, name) for material in materials]
        if name.endswith("_texture"):
            values = [textures.index(texture, srgb=name in SRGB_TEXTURES) for texture in values]
        table[name] = values
    return Materials(Array[Parameters].of(table), Array[TextureMap].of(textures.maps))


class _Textures:
    """Uploads each image once, however many textures and materials use it."""

    def __init__(self) -> None:
        self.maps: list[TextureMap] = []
        self._indices: dict[tuple[Texture, bool], int] = {}
        self._images: dict[int, Array[u32]] = {}
        levels = np.arange(256) / 255
        self._linear = Array[float].of(levels)
        self._srgb = Array[float].of(
            np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        )

    def index(self, texture: Texture | None, *, srgb: bool) -> int:
        if texture is None:
            return NO_TEXTURE
        if (texture, srgb) not in self._indices:
            self._indices[texture, srgb] = len(self.maps)
            self.maps.append(self._map(texture, srgb))
        return self._indices[texture, srgb]

    def _map(self, texture: Texture, srgb: bool) -> TextureMap:
        pixels = texture.pixels
        if id(pixels) not in self._images:
            self._images[id(pixels)] = Array[u32].of(np.ascontiguousarray(pixels).view(np.uint32))
        return TextureMap(
            texels=self._images[id(pixels)],
            decoded=self._srgb if srgb else self._linear,
            width=pixels.shape[1],
            height=pixels.shape[0],
            wrap_u=texture.wrap_u,
            wrap_v=texture.wrap_v,
            nearest=texture.nearest,
            padding=vec3(0.0),
        )
