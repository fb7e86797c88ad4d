"""The materials that cast caustics: those with a specular lobe, which is a delta lobe or nearly one."""

import numpy as np

from core.scene.arrays import Bytes
from core.scene.material import SPECULAR_ALPHA, Material
from core.scene.texture import Texture

# A roughness map must be smooth in this share of its texels. Paths still find the light of a few stray ones.
MIN_SMOOTH_SHARE = 0.02
TEXELS_ACROSS = 64  # That are looked at.


def casts_caustics(material: Material) -> bool:
    if material.unlit or material.surfaceless:
        return False
    scatters = material.metallic > 0 or material.specular > 0 or material.is_solid_glass
    is_smooth = _is_specular(material.roughness, material.metallic_roughness_texture)
    has_smooth_coat = material.clearcoat > 0 and _is_specular(
        material.clearcoat_roughness, material.clearcoat_roughness_texture
    )
    return (scatters and is_smooth) or has_smooth_coat


def some_texels(texture: Texture) -> Bytes:
    """Give rows of RGBA from all over a texture."""
    height, width, _ = texture.pixels.shape
    return texture.pixels[:: -(-height // TEXELS_ACROSS), :: -(-width // TEXELS_ACROSS)].reshape(-1, 4)


def _is_specular(roughness: float, texture: Texture | None) -> bool:
    if texture and roughness**2 > SPECULAR_ALPHA:
        roughness *= np.quantile(some_texels(texture)[:, 1], MIN_SMOOTH_SHARE) / 255
    return bool(roughness**2 <= SPECULAR_ALPHA)
