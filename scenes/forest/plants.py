"""Small plants, as patches and clumps around the origin."""

from dataclasses import replace

import numpy as np

from core.scene import Material, Mesh, Texture, Wrap
from core.scene.arrays import Floats
from scenes.forest.colors import LEAVES, PETALS, Gradient, painted
from scenes.modelling.foliage import leaves
from scenes.modelling.meshes import grid, merge
from scenes.modelling.scattering import pointing, scattered
from scenes.modelling.sweeps import lathe, tube
from scenes.modelling.textures import color_texture, mix, palette_texture, texel_centres
from scenes.modelling.vectors import GOLDEN_ANGLE, UP, in_ball, unit, vectors


def grass(rng: np.random.Generator) -> Mesh:
    """Tufts in a disc of radius 1."""
    tufts, blades = 100, 24
    feet = (_in_disc(rng, tufts)[:, None] + 0.07 * _in_disc(rng, tufts, blades)).reshape(-1, 3)
    lengths = rng.lognormal(np.log(0.24), 0.3, tufts).repeat(blades) * rng.uniform(0.5, 1.2, len(feet))
    along = np.linspace(0, 1, 4)
    points = _arches(rng, feet - 0.03 * UP, lengths, (0.1, 0.9), 0.006 * (1.05 - along**2))
    shades = rng.normal(0.2, 0.12, tufts).repeat(blades)[:, None] + 0.55 * along
    return painted(grid(points), LEAVES, shades.repeat(2))


def lupins(rng: np.random.Generator) -> Mesh:
    """Spikes of flowers above rosettes of leaves."""
    count, florets, rosettes = 7, 130, 40
    feet = 0.25 * _in_disc(rng, count)
    tips = 1.7 * feet + UP * rng.uniform(0.55, 0.95, (count, 1))
    stems = tube(np.linspace(feet - 0.1 * UP, tips, 3, axis=1), 0.004, sides=3)

    rise, angles = np.linspace(0, 1, florets), GOLDEN_ANGLE * np.arange(florets)
    outwards = vectors(np.sin(angles), 0, np.cos(angles))
    stalks = tips[:, None] + (feet - tips)[:, None] * 0.36 * (1 - rise[:, None])
    flowers = leaves(rng, stalks, 0.045 - 0.03 * rise, towards=3 * outwards, facing=outwards, width=1.4)
    shades = np.tile(0.25 + 0.6 * rise, count).repeat(4)

    hubs = 0.4 * _in_disc(rng, rosettes, 1) + UP * rng.uniform(0.15, 0.45, (rosettes, 1, 1))
    fingers = leaves(rng, hubs.repeat(8, axis=1), 0.09, towards=6 * outwards[:8], facing=4 * UP, width=0.5)
    return merge(painted(stems, LEAVES, 0.5), painted(flowers, PETALS, shades), fingers)


def fern(rng: np.random.Generator) -> Mesh:
    """Its fronds are plain strips, which a `frond_material` cuts to shape."""
    count, rows = 15, 9
    lengths = rng.uniform(0.6, 1, count)
    half_widths = 0.17 * lengths[:, None] * np.ones(rows)
    points = _arches(rng, np.zeros((count, 3)), lengths, (0.45, 1.1), half_widths)
    return grid(points, uvs=vectors(np.array([0, 1]), np.linspace(0, 1, rows)[:, None]))


def frond_material(name: str, colors: Gradient) -> Material:
    """A stem up the middle of the image, with toothed leaflets that sweep towards the tip, at v = 1."""
    u, v = texel_centres(256)
    across = np.abs(2 * u - 1)
    outline = np.clip(1.75 * np.maximum(v - 0.12, 0) ** 0.35 * (1 - v) ** 0.75, 1e-3, 1)
    outwards = across / outline
    off_rib = np.abs(2 * (20 * (v - 0.06 * across) % 1) - 1)
    teeth = 0.7 + 0.3 * np.abs(np.sin(26 * across))
    is_there = (off_rib < 0.95 * teeth * (1 - outwards**3)) | (across < 0.03)
    pixels = color_texture(mix(colors[1], colors[2], np.clip(0.6 * v + 0.5 * outwards - 0.3, 0, 1))).pixels
    pixels[..., 3] = 255 * is_there
    return Material(
        name=name,
        base_color=(1, 1, 1),
        specular=0,
        alpha_mode="mask",
        base_color_texture=Texture(pixels, Wrap.CLAMP, Wrap.CLAMP),
    )


def mushrooms(rng: np.random.Generator) -> Mesh:
    """A clump, whose u runs from the feet of the stems to the crowns of the caps."""
    count = 6
    profile = [(0.08, -0.3), (0.05, 0.86), (0.42, 0.8), (0.36, 0.98), (0.2, 1.1), (0, 1.14)]
    one = lathe(profile, sides=10)
    one = painted(one, LEAVES, np.interp(one.positions[:, 1], (0, 0.8, 1.14), (0, 0.5, 1)))
    feet = 0.16 * _in_disc(rng, count)
    axes = pointing(rng, UP + 2 * feet + 0.1 * in_ball(rng, count))
    return scattered(one, feet, np.linspace(0.06, 0.15, count)[:, None], axes)


def foxfire() -> Material:
    glow = palette_texture((0.02, 0.01, 0.004), (1, 0.45, 0.08), (0.35, 0.015, 0.002))
    return replace(
        Material.diffuse((0.3, 0.08, 0.03), "foxfire"), emission=(1.5, 1.5, 1.5), emission_texture=glow
    )


def _in_disc(rng: np.random.Generator, *shape: int) -> Floats:
    """Points that are uniform in the level disc of radius 1."""
    radii, angles = np.sqrt(rng.random(shape)), rng.uniform(0, 2 * np.pi, shape)
    return vectors(radii * np.sin(angles), 0, radii * np.cos(angles))


def _arches(
    rng: np.random.Generator, feet: Floats, lengths: Floats, lean: tuple[float, float], half_widths: Floats
) -> Floats:
    """Strips × rows × 2 points. Each strip rises from its foot and bows outwards, a row for each width."""
    count = len(feet)
    along = np.linspace(0, 1, half_widths.shape[-1])[:, None]
    angles = GOLDEN_ANGLE * np.arange(count) + rng.normal(0, 0.3, count)
    outwards = vectors(np.sin(angles), 0, np.cos(angles))[:, None]
    leans = rng.uniform(*lean, (count, 1, 1))
    arch = leans * along**1.5 * outwards + along * (1.2 - 0.8 * leans * along) * UP
    ribs = feet[:, None] + lengths[:, None, None] * arch
    across = half_widths[..., None] * unit(np.cross(UP, outwards) + 0.3 * in_ball(rng, count, 1))
    return np.stack([ribs - across, ribs + across], axis=-2)
