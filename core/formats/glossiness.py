"""The older specular-glossiness model, as a `Material`.

Its specular colour is the reflectance at normal incidence. A dielectric of infinite index reflects everything
there, so `specular_color` scales that to exactly the colour wanted. Roughness is 1 − glossiness.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from core.scene import Texture
from core.scene.arrays import Bytes

INFINITE_IOR = 1e4


def phong_roughness(exponent: float) -> float:
    """The roughness whose highlight is as wide as a Phong exponent's, after Walter et al. (2007)."""
    alpha = math.sqrt(2 / (exponent + 2))
    return math.sqrt(alpha)


class GlossinessConverter:
    """Bakes a roughness image once for all the materials that need the same one."""

    def __init__(self) -> None:
        self._baked: dict[tuple[int, float], Bytes] = {}

    def fields(self, glossiness: float, packed: Texture | None) -> dict[str, Any]:
        """The fields of a `Material` that change. The alpha of `packed` multiplies `glossiness`."""
        fields = {"metallic": 0.0, "ior": INFINITE_IOR, "roughness": 1 - glossiness}
        if packed is None or packed.pixels[..., 3].min() == 255:
            return fields
        baked = replace(packed, pixels=self._roughness_image(glossiness, packed.pixels))
        return {**fields, "roughness": 1.0, "metallic_roughness_texture": baked}

    def _roughness_image(self, glossiness: float, packed: Bytes) -> Bytes:
        key = id(packed), glossiness
        if key not in self._baked:
            texel_of_alpha = np.full((256, 4), 255, np.uint8)
            texel_of_alpha[:, 1] = np.rint(255 - glossiness * np.arange(256))
            self._baked[key] = texel_of_alpha[packed[..., 3]]
        return self._baked[key]
