"""What the textured materials of tests/data/version1.json must mean."""

import numpy as np

from core.scene import Material, Wrap
from core.scene.material import TEXTURE_SLOTS

EVERYTHING = Material(
    name="everything",
    base_color=(0.6, 0.7, 0.8),
    metallic=0.11,
    roughness=0.12,
    double_sided=True,
    normal_scale=0.13,
    emission=(3, 1.5, 0),
    opacity=0.9,
    alpha_mode="mask",
    alpha_cutoff=0.14,
    ior=1.45,
    specular=0.15,
    specular_color=(2, 1, 0.5),
    transmission=0.16,
    thin_walled=True,
    attenuation_color=(0.1, 0.2, 0.3),
    attenuation_distance=4,
    clearcoat=0.17,
    clearcoat_roughness=0.18,
    clearcoat_normal_scale=0.19,
    sheen_color=(0.3, 0.2, 0.1),
    sheen_roughness=0.21,
    anisotropy=0.22,
    anisotropy_rotation=30,
    iridescence=0.23,
    iridescence_ior=1.8,
    iridescence_thickness=(200, 600),
)


def assert_textures_of_version_1(everything, satin):
    texels = [[[10, 20, 30, 255], [40, 50, 60, 51]]]
    assert [texture.pixels.tolist() for texture in everything.textures.values()] == [texels] * len(
        TEXTURE_SLOTS
    )
    full, clamped, plain = (
        everything.base_color_texture,
        everything.metallic_roughness_texture,
        everything.normal_texture,
    )
    assert [(t.wrap_u, t.wrap_v, t.nearest, t.uv_set) for t in (full, clamped, plain)] == [
        (Wrap.CLAMP, Wrap.MIRROR, True, 1),
        (Wrap.CLAMP, Wrap.CLAMP, False, 0),
        (Wrap.REPEAT, Wrap.REPEAT, False, 0),
    ]
    np.testing.assert_allclose(full.uv_transform, [(0, 3, 0.25), (-2, 0, 0.5)], atol=1e-12)
    assert (satin.base_color, satin.specular_color, satin.metallic) == ((0.4, 0.1, 0.1), (0.2, 0.3, 0.4), 0)
    assert satin.specular_color_texture.pixels is plain.pixels
    roughness = satin.roughness * satin.metallic_roughness_texture.pixels[0, :, 1] / 255
    np.testing.assert_allclose(roughness, (1 - 0.8, 1 - 0.8 * 0.2), atol=0.002)
