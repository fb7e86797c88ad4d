"""What covers the glade and lines the shore."""

import numpy as np
from numpy.typing import NDArray

from core.scene.arrays import Floats
from scenes.forest import colors, plants
from scenes.forest.colors import palette
from scenes.forest.ground import boulder, granite
from scenes.forest.planting import instances, spread, standing
from scenes.forest.trees import SHRUB, tree
from scenes.forest.valley import Valley
from scenes.modelling.placing import Parts
from scenes.modelling.sweeps import arc

# What is set out for the view from the glade, as (x, z, radius) and (x, z).
BOULDERS = np.array(
    [
        (1.9, -5.9, 0.8),
        (3.3, -7.4, 0.7),
        (-2.6, -6.6, 0.5),
        (-5.5, -12, 1),
        (-4.1, -11.8, 0.6),
        (3.4, -14, 0.8),
    ]
)
MUSHROOMS = np.array([(1.1, -5.2), (1.3, -4.8), (0.85, -4.3), (-0.7, -4.4), (-0.9, -4.9)])


def meadow(rng: np.random.Generator, valley: Valley, spacing: float) -> Parts:
    """Grass, of which the same patches make reeds where they stand in the shallows."""
    meshes = [plants.grass(rng) for _ in range(2)]
    green, dry = palette("grass", colors.GREEN), palette("reeds", colors.STRAW)
    fading = palette("fading grass", (*colors.GREEN[:2], colors.STRAW[2]))

    x, z = spread(rng, 90, 1.15 * spacing, 3 * spacing)
    grows = (valley.height(x, z) > 0.12) & (valley.beyond_glade(x, z) < 8)
    x, z = x[grows], z[grows]
    distance = np.hypot(x, z)
    height = np.exp(0.25 * valley.patches(x, z, 3)) * (0.55 + distance / 40)
    patches = standing(rng, valley, x, z, 0.95 + distance / 60, height, hugging=True)

    x, z = spread(rng, 200, 1.3 * spacing, 3 * spacing)
    grows = (np.abs(valley.height(x, z)) < 0.15) & (valley.patches(x, z, 9) > 0) & (np.hypot(x, z) > 20)
    x, z = x[grows], z[grows]
    reeds = standing(rng, valley, x, z, 1 + np.hypot(x, z) / 150, rng.uniform(2.5, 4.5, len(x)))
    return instances(rng, "grass", meshes, [green, fading], patches) + instances(
        rng, "reeds", meshes, [dry], reeds
    )


def ferns(rng: np.random.Generator, valley: Valley, spacing: float) -> Parts:
    x, z = spread(rng, 45, 0.65 * spacing, 2.2 * spacing)
    grows = (valley.height(x, z) > 0.25) & (valley.patches(x, z, 1.2) > -0.4) & _is_beside_view(x, z)
    size = rng.uniform(0.6, 1.05, grows.sum())
    green = plants.frond_material("fern", colors.GREEN)
    fronds = [green, green, green, plants.frond_material("withered fern", colors.ORANGE)]
    transforms = standing(rng, valley, x[grows], z[grows], size, size)
    return instances(rng, "fern", [plants.fern(rng) for _ in range(2)], fronds, transforms)


def flowers(rng: np.random.Generator, valley: Valley, spacing: float) -> Parts:
    x, z = spread(rng, 70, 1.1 * spacing, 4 * spacing)
    is_open = (valley.height(x, z) > 0.25) & (valley.beyond_glade(x, z) < 0)
    grows = is_open & (valley.patches(x, z, 1.2) < 0.2) & _is_beside_view(x, z)
    size = rng.uniform(0.75, 1.15, grows.sum())
    violet, pink = (palette("lupins", colors.GREEN, petals=petals) for petals in (colors.VIOLET, colors.PINK))
    transforms = standing(rng, valley, x[grows], z[grows], size, size)
    return instances(rng, "lupins", [plants.lupins(rng)], [violet, violet, pink], transforms)


def shrubs(rng: np.random.Generator, valley: Valley, spacing: float) -> Parts:
    """They close the edge of the woods, towards the lake and the glade."""
    x, z = spread(rng, 320, 2.8 * spacing, 5 * spacing)
    altitude, beyond = valley.height(x, z), valley.beyond_glade(x, z)
    grows = (altitude > 0.15) & (beyond > 0) & ((altitude < 0.8) | (beyond < 4))
    x, z = x[grows], z[grows]
    size = rng.uniform(0.6, 1.3, len(x)) * (1 + np.hypot(x, z) / 200)
    tints = [palette("shrub", tint) for tint in (colors.GREEN, colors.STRAW, colors.MOSS_GREEN, colors.RED)]
    return instances(rng, "shrub", [tree(rng, SHRUB)], tints, standing(rng, valley, x, z, size, size))


def boulders(rng: np.random.Generator, valley: Valley, spacing: float) -> Parts:
    x, z = spread(rng, 200, 0.8 * spacing, 6 * spacing)
    on_shore = np.abs(valley.height(x, z)) < 0.14
    x, z = x[on_shore], z[on_shore]
    radii = rng.lognormal(np.log(0.25), 0.4, len(x)) * (1 + np.hypot(x, z) / 60)
    x, z, radii = np.hstack([(x, z, radii), BOULDERS.T])
    transforms = standing(rng, valley, x, z, radii, radii * rng.uniform(0.6, 0.9, len(x)))
    return instances(rng, "boulder", [boulder(rng) for _ in range(2)], [granite(rng)], transforms)


def mushrooms(rng: np.random.Generator, valley: Valley) -> Parts:
    """A few clumps by the boulders, and a fairy ring further back in the glade."""
    ring = (-9, 8) + arc(3.5, 0, 352, 48) * rng.uniform(0.9, 1.1, (48, 1))
    x, z = np.vstack([MUSHROOMS, ring]).T
    size = rng.uniform(0.9, 1.4, len(x))
    transforms = standing(rng, valley, x, z, size, size)
    return instances(rng, "mushrooms", [plants.mushrooms(rng)], [plants.foxfire()], transforms)


def _is_beside_view(x: Floats, z: Floats) -> NDArray[np.bool_]:
    """Tall plants leave a lane open, from the origin down to the water."""
    return np.asarray((np.abs(x - 0.3) > 0.7 - 0.17 * z) | (z > 1))
