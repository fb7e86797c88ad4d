"""Tiles, masonry and worked metal, from patterns."""

import numpy as np

from core.scene import Material
from core.scene.arrays import Color, Floats
from scenes.modelling.noise import fractal_noise, smoothstep
from scenes.modelling.textures import color_texture, mix, normal_texture, roughness_texture, texel_centres

GOLD = (1.0, 0.71, 0.27)
COPPER = (0.95, 0.58, 0.42)
MORTAR = (0.34, 0.28, 0.21)


def paving(rng: np.random.Generator) -> Material:
    """Four by four octagons of stone, with glazed diamonds where they meet."""
    size, count = 512, 4
    u, v = texel_centres(size)
    x, y = _from_joint(count * u), _from_joint(count * v)
    outside_diamond = (x + y - 0.2) / np.sqrt(2)
    to_edge = np.where(outside_diamond < 0, -outside_diamond, np.minimum(np.minimum(x, y), outside_diamond))
    wear = fractal_noise(rng, size, 6, falloff=1.2)
    shade = rng.random((count, count))[(count * v).astype(int), (count * u).astype(int)]
    stone = mix((0.80, 0.66, 0.48), (0.62, 0.38, 0.22), smoothstep(-0.2, 1.5, shade + 0.15 * wear))
    color = mix(stone, (0.02, 0.20, 0.26), outside_diamond < 0)
    roughness = np.where(outside_diamond < 0, 0.35, 0.5 + 0.05 * wear)
    return _jointed("paving", color, roughness, smoothstep(0.004, 0.022, to_edge), 0.0001 * wear)


def chequered_marble(rng: np.random.Generator) -> Material:
    """Polished squares of cream and dark green, laid on the diagonal."""
    u, v = texel_centres(512)
    is_dark = (np.floor(2 * (u + v)) + np.floor(2 * (u - v))) % 2
    veins = smoothstep(0.3, 0, np.abs(fractal_noise(rng, 512, 4, falloff=1.8)))
    color = mix(mix((0.72, 0.66, 0.55), (0.04, 0.07, 0.06), is_dark), (0.35, 0.33, 0.28), 0.3 * veins)
    return Material(
        name="chequered marble", base_color=(1, 1, 1), roughness=0.18, base_color_texture=color_texture(color)
    )


def star_tiles() -> Material:
    """Four by four glazed eight-pointed stars, each of two squares, with crosses between them."""
    u, v = texel_centres(512)
    x, y = _from_joint(4 * u), _from_joint(4 * v)
    star = np.minimum(np.maximum(x, y), (x + y) / np.sqrt(2)) * np.sqrt(8)  # 1 on its outline.
    edges = (0.3, 0.55, 0.9, 1.1)
    glazes = [
        (0.85, 0.45, 0.05),
        (0.85, 0.8, 0.68),
        (0.015, 0.07, 0.36),
        (0.85, 0.8, 0.68),
        (0.01, 0.36, 0.38),
    ]
    color = np.array(glazes, np.float32)[np.digitize(star, edges)]
    to_edge = np.min([np.abs(star - edge) for edge in edges], axis=0)
    return _jointed("star tiles", color, 0.35, smoothstep(0, 0.035, to_edge), 0)


def mosaic(rng: np.random.Generator, light: Color, dark: Color) -> Material:
    """Sixteen by sixteen matt squares, each of its own shade, in pale grout."""
    return _squares(rng, "mosaic", 16, light, dark, grout=(0.5, 0.62, 0.64), joint=0.06)


def flagstones(rng: np.random.Generator) -> Material:
    """Four by four squares of sandstone."""
    return _squares(rng, "flagstones", 4, (0.74, 0.58, 0.42), (0.62, 0.42, 0.28), grout=MORTAR, joint=0.02)


def masonry(rng: np.random.Generator, light: Color, dark: Color) -> Material:
    """Eight courses of four blocks, each course shifted by half a block."""
    size, courses, blocks = 512, 8, 4
    u, v = texel_centres(size)
    course = (courses * v).astype(int)
    along = (blocks * u + course % 2 / 2) % blocks
    to_edge = np.minimum(_from_joint(along) / blocks, _from_joint(courses * v) / courses)
    grain = fractal_noise(rng, size, 8, falloff=1.2)
    shade = rng.random((courses, blocks))[course, along.astype(int)]
    color = mix(light, dark, smoothstep(-0.2, 1.4, shade + 0.18 * grain))
    return _jointed("masonry", color, 0.9, smoothstep(0, 0.004, to_edge), 0.0003 * grain)


def hammered_copper(rng: np.random.Generator) -> Material:
    """Each blow leaves a dish, whose height is the squared distance to its centre (Worley, 1996)."""
    u, v = texel_centres(256)
    count = 16
    offsets = rng.uniform(0.15, 0.85, (2, count, count))
    heights = np.full(u.shape, np.inf)
    for right, down in np.ndindex(3, 3):
        column, row = (count * u).astype(int) + right - 1, (count * v).astype(int) + down - 1
        x, y = offsets[:, row % count, column % count]
        heights = np.minimum(heights, (column + x - count * u) ** 2 + (row + y - count * v) ** 2)
    dents = normal_texture(0.2 * heights, size=count)
    return Material(
        name="hammered copper", base_color=COPPER, metallic=1, roughness=0.2, normal_texture=dents
    )


def weathered_bronze(rng: np.random.Generator) -> Material:
    """Polished metal under patches of verdigris, which is rough and no metal."""
    patina = smoothstep(-0.2, 0.6, fractal_noise(rng, 256, 6))
    return Material(
        name="weathered bronze",
        base_color=(1, 1, 1),
        metallic=1,
        base_color_texture=color_texture(mix((0.8, 0.5, 0.24), (0.10, 0.42, 0.35), patina)),
        metallic_roughness_texture=roughness_texture(0.3 + 0.6 * patina, metallic=1 - patina),
    )


def _from_joint(coordinate: Floats) -> Floats:
    """The distance to the nearest whole number."""
    return np.asarray(np.abs(coordinate - np.round(coordinate)))


def _squares(
    rng: np.random.Generator, name: str, count: int, light: Color, dark: Color, *, grout: Color, joint: float
) -> Material:
    """`count` by `count` matt squares. The grout covers the share `joint` of each from every edge."""
    u, v = texel_centres(512)
    shade = rng.random((count, count))[(count * v).astype(int), (count * u).astype(int)]
    face = smoothstep(0, joint, np.minimum(_from_joint(count * u), _from_joint(count * v)))
    texture = color_texture(mix(grout, mix(light, dark, shade), face))
    return Material(name=name, base_color=(1, 1, 1), specular=0, base_color_texture=texture)


def _jointed(
    name: str, color: Floats, roughness: Floats | float, face: Floats, bumps: Floats | float
) -> Material:
    """Pieces that stand proud of their mortar. `face` is 0 in a joint and 1 on a piece."""
    return Material(
        name=name,
        base_color=(1, 1, 1),
        base_color_texture=color_texture(mix(MORTAR, color, face)),
        metallic_roughness_texture=roughness_texture(1 + (roughness - 1) * face),
        normal_texture=normal_texture(0.0015 * face + bumps, size=1),
    )
