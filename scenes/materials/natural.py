"""Stone, plaster, wood and water, from noise."""

import numpy as np

from core.scene import Material
from core.scene.arrays import Color
from scenes.modelling.noise import fractal_noise, smoothstep
from scenes.modelling.textures import color_texture, mix, normal_texture, texel_centres


def mottled(rng: np.random.Generator, name: str, light: Color, dark: Color) -> Material:
    """A matt surface that weather has stained unevenly: limestone, plaster or clay."""
    stains = smoothstep(-2, 2.5, fractal_noise(rng, 256, 3, falloff=1.2))
    texture = color_texture(mix(light, dark, stains))
    return Material(name=name, base_color=(1, 1, 1), specular=0, base_color_texture=texture)


def limestone(rng: np.random.Generator) -> Material:
    return mottled(rng, "limestone", (0.84, 0.72, 0.54), (0.66, 0.51, 0.34))


def terracotta(rng: np.random.Generator) -> Material:
    return mottled(rng, "terracotta", (0.66, 0.25, 0.10), (0.36, 0.11, 0.05))


def marble(rng: np.random.Generator, ground: Color, vein: Color) -> Material:
    """Veins are stripes, bent by noise (Perlin, 1985)."""
    u, v = texel_centres(512)
    stripes = np.abs(np.sin(2 * np.pi * (u + 2 * v) + 1.3 * fractal_noise(rng, 512, 2, falloff=1.9)))
    texture = color_texture(mix(ground, vein, (1 - stripes) ** 3))
    return Material(name="marble", base_color=(1, 1, 1), roughness=0.12, base_color_texture=texture)


def walnut(rng: np.random.Generator) -> Material:
    """Varnished, with the grain along u."""
    _, v = texel_centres(512)
    rings = (14 * v + 0.7 * fractal_noise(rng, 512, 3, falloff=3, stretch=3)) % 1
    fibres = fractal_noise(rng, 512, 60, stretch=24)
    darkness = smoothstep(-0.3, 1.2, rings**2 + 0.2 * fibres)
    texture = color_texture(mix((0.36, 0.16, 0.06), (0.09, 0.03, 0.012), darkness))
    return Material(name="walnut", base_color=(1, 1, 1), roughness=0.25, base_color_texture=texture)


def water(rng: np.random.Generator) -> Material:
    """A deep pool, for a texture 4 m across. It is opaque, since shadow rays could not reach a bed."""
    ripples = normal_texture(0.0012 * fractal_noise(rng, 256, 9, falloff=4), size=4)
    return Material(
        name="water", base_color=(0.004, 0.06, 0.06), roughness=0, ior=1.7, normal_texture=ripples
    )
