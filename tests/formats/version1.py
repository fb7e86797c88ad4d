"""What the longer entries of tests/data/version1.json must mean.

That file is frozen: a new key may be added to it, and nothing in it may be changed.
"""

from dataclasses import replace
from math import inf

import numpy as np

from core.scene import CUBE, Camera, Material, Medium, Wrap
from core.scene.material import TEXTURE_SLOTS
from core.settings import RenderSettings

ASSETS = ("pyramid.gltf", "texels.png", "ramp.vol")
GRID_GENERATORS = {"haze": lambda seed: np.full((1, 2, 3), float(seed))}

CAMERAS = (
    Camera(name="door", eye=(4, 1, 0), look_at=(0, 1, 0), fov_y=60, lens="thin", aperture=0.1, focus=3),
    Camera(eye=(0, 9, 0), look_at=(0, 0, 0), up=(0, 0, -1), view_height=12, aspect=1),
    Camera(
        eye=(0, 1, 9),
        look_at=(0, 1, 0),
        lens="thin",
        focal_length=85,
        sensor_height=20.25,
        f_number=1.8,
        blades=7,
        blade_rotation=10,
        units_per_meter=2,
    ),
)

SETTINGS = RenderSettings(
    resolution=(320, 200),
    spp=64,
    depth=5,
    seed=9,
    nee=False,
    roulette=False,
    sort=True,
    compact=False,
    antialias=False,
    cull_back_faces=True,
    env_nee=False,
    env_compensation=False,
    light_picking="power",
    sampler="independent",
    clamp=50,
    denoise=True,
    noise_threshold=0.02,
    transparent=True,
    aovs=True,
    bvh="ploc++",
    instancing="never",
    tonemap="aces",
    exposure=1.5,
    scheduler="wavefront",
    sort_key="ray",
    pupil_sampling=False,
)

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
    diffuse_transmission=0.24,
    diffuse_transmission_color=(0.7, 0.8, 0.1),
    subsurface=0.25,
    subsurface_radius=(0.4, 0.2, 0.1),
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


def assert_overrides_of_version_1(everything, paint, glossy, worn, bare):
    assert glossy.material == replace(paint, name="gloss", roughness=0.05)
    assert worn.material == replace(Material.emitter((4, 2, 1), "worn lamp"), opacity=0.5)
    assert bare.material == replace(
        everything, name="bare", base_color_texture=None, attenuation_distance=inf
    )
    assert [(part.light_group, part.light_mask) for part in (glossy, worn)] == [(3, 9), (2, 3)]
    assert glossy.transform.tolist() == [[1, 0.5, 0, 4], [0, 1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]]
    assert bare.transform.tolist() == [[2, 0, 0, 0], [0, 1, 0, 3], [0.5, 0, 1, -4], [0, 0, 0, 1]]
    assert bare.shape is CUBE


def assert_media_of_version_1(haze, fire, opal, tea, water, wax):
    assert haze == Medium(sigma_s=(0.01, 0.01, 0.01), g=0.6, grid=haze.grid)
    assert haze.grid.values.tolist() == [[[4] * 3] * 2]
    ramp, white = fire.medium.grid, (1, 1, 1)
    assert ramp.values.ravel().tolist() == list(range(24))
    flames = Medium(
        sigma_a=(0.1, 0.2, 0.3), sigma_s=(1, 2, 3), g=-0.3, emission=(6, 3, 1.5), density=0.5, grid=ramp
    )
    assert fire == Material.volume(flames, "fire")
    milk = Medium(sigma_s=(2, 3, 5), grid=ramp)
    assert opal == replace(Material.glass(white, name="opal"), dispersion=0.5, medium=milk)
    assert tea == replace(
        Material.glass(white, name="tea"), dispersion=0.36, medium=Medium(sigma_a=(1, 2, 4))
    )
    assert water == replace(Material.glass(white, name="water"), dispersion=0.25)
    assert wax == Material.wax((0.9, 0.8, 0.6), (0.3, 0.2, 0.1), "wax")
