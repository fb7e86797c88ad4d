"""Six rows of seven balls on a flight of steps. Each row shows one side of the material model."""

from dataclasses import replace

import numpy as np

from core.scene import SPHERE, Material, SceneObject
from scenes.materials.crafted import COPPER, GOLD, hammered_copper, masonry, star_tiles, weathered_bronze
from scenes.materials.natural import marble, walnut
from scenes.modelling.meshes import box, box_mapped, merge
from scenes.modelling.noise import fractal_noise, smoothstep
from scenes.modelling.placing import Parts, at
from scenes.modelling.textures import color_texture, mix, texel_centres

PITCH, TREAD, RISER, DIAMETER = 1.25, 1.3, 0.62, 0.9
COLUMNS = 7

METALS = {
    "silver": (0.97, 0.96, 0.92),
    "titanium": (0.54, 0.50, 0.45),
    "cobalt": (0.66, 0.66, 0.63),
    "brass": (0.91, 0.78, 0.42),
    "gold": GOLD,
    "copper": COPPER,
    "blued steel": (0.16, 0.27, 0.55),
}
PIGMENTS = {
    "red": (0.75, 0.02, 0.02),
    "orange": (0.9, 0.24, 0.01),
    "yellow": (0.9, 0.65, 0.02),
    "green": (0.08, 0.5, 0.05),
    "teal": (0.01, 0.42, 0.48),
    "blue": (0.02, 0.09, 0.65),
    "violet": (0.3, 0.04, 0.55),
}


def material_rows(rng: np.random.Generator) -> Parts:
    rows = [_glasses(), _textured(rng), _plastics(), _layered(), _metals(), _roughnesses()]  # From the front.
    half_width = PITCH * COLUMNS / 2
    fronts = TREAD * (len(rows) / 2 - np.arange(len(rows)))
    tops = 0.15 + RISER * np.arange(len(rows))
    steps = merge(
        *(box((-half_width, 0, z - TREAD), (half_width, y, z)) for y, z in zip(tops, fronts, strict=True))
    )
    balls = [
        SceneObject(
            SPHERE,
            material,
            # The gap keeps the surface of the glass apart from that of the step.
            at(PITCH * (column + 0.5) - half_width, y + DIAMETER / 2 + 0.001, z - TREAD / 2, scale=DIAMETER),
            material.name,
        )
        for row, y, z in zip(rows, tops, fronts, strict=True)
        for column, material in enumerate(row)
    ]
    return [SceneObject(box_mapped(steps, PITCH / 2), _checks(), name="steps"), *balls]


def _roughnesses() -> list[Material]:
    return [Material.metal((0.9, 0.9, 0.9), r, f"roughness {r:.2f}") for r in np.linspace(0, 0.9, COLUMNS)]


def _metals() -> list[Material]:
    return [Material.metal(color, 0.2, name) for name, color in METALS.items()]


def _plastics() -> list[Material]:
    return [
        Material(name=f"{name} plastic", base_color=color, roughness=0.1 * index)
        for index, (name, color) in enumerate(PIGMENTS.items())
    ]


def _layered() -> list[Material]:
    steel, black = (0.7, 0.7, 0.72), (0.01, 0.01, 0.01)
    brushed = replace(Material.metal(steel, 0.25, "brushed steel"), anisotropy=0.9)
    return [
        Material(name="car paint", base_color=(0.6, 0.02, 0.03), metallic=1, roughness=0.45, clearcoat=1),
        Material(name="lacquer", base_color=(0.01, 0.1, 0.04), roughness=0.6, clearcoat=1),
        Material(name="velvet", base_color=(0.08, 0, 0.02), sheen_color=(1, 0.3, 0.45), sheen_roughness=0.4),
        brushed,
        replace(brushed, name="turned brass", base_color=METALS["brass"], anisotropy_rotation=90),
        replace(Material.metal((0.3, 0.3, 0.3), 0.15, "anodised"), iridescence=1, iridescence_ior=2),
        Material(name="oil film", base_color=black, roughness=0.1, iridescence=1, iridescence_ior=2.2),
    ]


def _glasses() -> list[Material]:
    clear = (1.0, 1.0, 1.0)
    return [
        Material.glass(clear, ior=1.33, name="water"),
        Material.glass(clear, name="glass"),
        Material.glass(clear, ior=2.42, name="diamond"),
        Material.glass((1.0, 0.75, 0.35), name="amber glass"),
        Material.glass((0.55, 0.85, 1.0), name="blue glass"),
        Material.glass(clear, roughness=0.15, name="satin glass"),
        Material.glass(clear, roughness=0.35, name="frosted glass"),
    ]


def _textured(rng: np.random.Generator) -> list[Material]:
    return [
        marble(rng, (0.85, 0.83, 0.78), (0.12, 0.13, 0.16)),
        walnut(rng),
        replace(masonry(rng, (0.62, 0.2, 0.1), (0.36, 0.1, 0.06)), name="brick"),
        star_tiles(),
        hammered_copper(rng),
        weathered_bronze(rng),
        _embers(rng),
    ]


def _embers(rng: np.random.Generator) -> Material:
    cracks = smoothstep(0.3, 0, np.abs(fractal_noise(rng, 256, 7, falloff=2.5)))
    glow = color_texture(mix((0, 0, 0), (1, 0.18, 0.02), cracks))
    return Material(name="embers", base_color=(0.03, 0.03, 0.03), emission=(6, 6, 6), emission_texture=glow)


def _checks() -> Material:
    """A pattern gives the glass something to bend, and the metal something to blur."""
    u, v = texel_centres(2)
    texture = color_texture(mix((0.55, 0.53, 0.49), (0.27, 0.28, 0.3), np.abs(u - v) * 2))
    return Material(
        name="checks", base_color=(1, 1, 1), specular=0, base_color_texture=replace(texture, nearest=True)
    )
