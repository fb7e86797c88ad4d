"""Six-sided crystals: a few great clusters, and crusts of small ones on the walls."""

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Color, Floats, Vector
from scenes.cavern.cave import Cave
from scenes.cavern.groups import CRYSTALS, GLOW_WORMS, all_but
from scenes.modelling.meshes import grid
from scenes.modelling.noise import fractal_noise, smoothstep
from scenes.modelling.placing import Parts
from scenes.modelling.scattering import pointing, scattered
from scenes.modelling.textures import color_texture, mix, texel_centres
from scenes.modelling.vectors import GOLDEN_ANGLE, UP, in_ball, unit, vectors

SHOULDER = 0.82  # The share of a crystal's length that is below its point.
# The colours of the root and of the point.
AMETHYST = ((0.08, 0.02, 0.9), (0.85, 0.22, 1.0))
AQUAMARINE = ((0.0, 0.12, 0.7), (0.15, 0.85, 1.0))
CITRINE = ((0.9, 0.14, 0.01), (1.0, 0.62, 0.16))
QUARTZ = Material(name="quartz", base_color=(0.5, 0.36, 0.75), roughness=0.25)


def _prism() -> Mesh:
    """It stands on the origin, 1 high and 1 in radius, with a sixth of the texture on each side."""
    u, y, radii = np.linspace(0, 1, 7), np.array([[0], [SHOULDER], [1]]), np.array([[0.8], [1], [0]])
    angles = 2 * np.pi * (u % 1)
    mesh = grid(vectors(radii * np.sin(angles), y, radii * np.cos(angles)), uvs=vectors(u, 1 - y))
    return Mesh(mesh.positions, np.vstack([mesh.triangles[:12], mesh.triangles[12::2]]), uvs=mesh.uvs)


PRISM = _prism()


def great_clusters(rng: np.random.Generator) -> Parts:
    """Amethyst in the middle of the lake, aquamarine on its banks, and citrine at its far end."""
    amethyst = _glow(rng, "amethyst", AMETHYST, 12)
    aquamarine = _glow(rng, "aquamarine", AQUAMARINE, 7)
    citrine = _glow(rng, "citrine", CITRINE, 40)
    clusters = (
        (amethyst, (3, -0.5, -1), UP, 9.0),
        (aquamarine, (-3, -0.3, 31), UP, 3.0),
        (aquamarine, (-11.5, 0.3, 0), (0.5, 1, 0), 4.6),
        (aquamarine, (13, 0.3, -3), (-0.5, 1, 0), 4.0),
        (aquamarine, (7.8, -0.2, 15), (-0.4, 1, 0), 2.6),
        (citrine, (-7, -0.3, -22), UP, 5.0),
    )
    return [_glowing(_cluster(rng, root, axis, size), glow) for glow, root, axis, size in clusters]


def glowing_crusts(rng: np.random.Generator, cave: Cave, count: int, brightness: float) -> Parts:
    kinds = (("amethyst crust", AMETHYST, (0.12, 0.34)), ("aquamarine crust", AQUAMARINE, (0.24, 0.42)))
    return [
        _glowing(_crust(rng, cave, count // len(kinds), band, 4), _glow(rng, name, colors, 3 * brightness))
        for name, colors, band in kinds
    ]


def quartz_crust(rng: np.random.Generator, cave: Cave, count: int) -> SceneObject:
    """It does not glow. The glow-worms do not light it, or they would turn its violet grey."""
    mesh = _crust(rng, cave, count, (0.14, 0.38), 2.5)
    return SceneObject(mesh, QUARTZ, name="quartz", light_mask=all_but(GLOW_WORMS))


def _glowing(mesh: Mesh, material: Material) -> SceneObject:
    return SceneObject(mesh, material, name=material.name, light_group=CRYSTALS)


def _cluster(rng: np.random.Generator, root: Vector, axis: Vector | Floats, size: float) -> Mesh:
    """Crystals fan out from the root, and are shorter the more they lean."""
    count = 45
    lean, angles = np.linspace(0.02, 1, count) ** 0.7, np.arange(count) * GOLDEN_ANGLE
    outwards = vectors(lean * np.sin(angles), 0, lean * np.cos(angles))
    lengths = size * (1.05 - 0.8 * lean) * rng.uniform(0.55, 1.15, count)
    directions = unit(np.array(axis)) + 1.3 * outwards + 0.35 * in_ball(rng, count)
    return _crystals(rng, root + 0.3 * size * outwards, directions, lengths, 0.075)


def _crust(
    rng: np.random.Generator, cave: Cave, count: int, band: tuple[float, float], contrast: float
) -> Mesh:
    u, v = cave.patches(rng, count, band, contrast)
    lengths = np.minimum(rng.lognormal(np.log(0.15), 0.55, count), 0.9)
    return _crystals(rng, cave.points(u, v), cave.normals(u, v) + 0.8 * in_ball(rng, count), lengths, 0.14)


def _crystals(
    rng: np.random.Generator, roots: Floats, directions: Floats, lengths: Floats, slenderness: float
) -> Mesh:
    radii = slenderness * lengths * rng.uniform(0.8, 1.3, len(lengths))
    return scattered(PRISM, roots, vectors(radii, lengths, radii), pointing(rng, directions))


def _glow(rng: np.random.Generator, name: str, colors: tuple[Color, Color], radiance: float) -> Material:
    """Brightest at the point, along the edges and in the flaws, with a different strength on each side."""
    size = 256
    u, v = texel_centres(size)
    sides = np.array([1, 0.15, 0.6, 0.08, 0.85, 0.28])[(6 * u).astype(int)]
    to_edge = np.minimum(np.abs(6 * u - np.round(6 * u)), 8 * np.abs(1 - SHOULDER - v))
    flaws = smoothstep(0.14, 0, np.abs(fractal_noise(rng, size, 4, falloff=2.2)))
    clouds = np.exp(0.25 * fractal_noise(rng, size, 6))
    strength = (0.02 + (1 - v) ** 3.5) * (0.55 * sides * clouds + 0.2 * flaws + smoothstep(0.09, 0, to_edge))
    return Material(
        name=name,
        base_color=(0.08, 0.08, 0.14),
        roughness=0.2,
        emission=(radiance, radiance, radiance),
        emission_texture=color_texture(mix(*colors, (1 - v) ** 2) * np.minimum(strength, 1)[..., None]),
    )
