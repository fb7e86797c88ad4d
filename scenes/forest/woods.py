"""Which tree grows where."""

from dataclasses import dataclass

import numpy as np

from core.scene import SceneObject
from scenes.forest import colors
from scenes.forest.colors import Gradient, haziness, palette
from scenes.forest.planting import instances, spread, standing
from scenes.forest.trees import BIRCH, MAPLE, PINE, SPRUCE, Habit, tree
from scenes.forest.valley import WOODS_RADIUS, Valley
from scenes.modelling.noise import smoothstep
from scenes.modelling.placing import Parts, at

HAZE_STEPS = 16


@dataclass(frozen=True)
class Species:
    habit: Habit
    meshes: int
    bark: Gradient
    tints: tuple[Gradient, ...]


SPECIES = {
    "spruce": Species(SPRUCE, 3, colors.BROWN_BARK, (colors.DARK_GREEN, colors.MOSS_GREEN)),
    "pine": Species(PINE, 1, colors.RED_BARK, (colors.MOSS_GREEN,)),
    "birch": Species(BIRCH, 2, colors.WHITE_BARK, (colors.GOLD, colors.GOLD, colors.STRAW)),
    "maple": Species(MAPLE, 2, colors.BROWN_BARK, (colors.ORANGE, colors.RED, colors.GOLD, colors.GREEN)),
}

# The trees that frame the view from the glade, as (x, z, scale).
FRAME = {
    "spruce": [(33.0, -78.0, 1.3), (-31, -84, 1.25)],
    "birch": [(-5.9, -6.4, 0.7), (7.4, -10.2, 0.85), (8.4, -9.9, 0.7)],
}


def woods(rng: np.random.Generator, valley: Valley, spacing: float) -> Parts:
    """Far from the glade, trees are fewer and larger. Broadleaves keep to groves, and to the low ground."""
    x, z = spread(rng, WOODS_RADIUS, 5.6 * spacing, 16.5 * spacing)
    grows = (valley.height(x, z) > 0.3) & (valley.beyond_glade(x, z) > 2) & (valley.above_tree_line(x, z) < 0)
    x, z = x[grows], z[grows]
    distance, altitude = np.hypot(x, z), valley.height(x, z)

    size = rng.uniform(0.6, 1.15, len(x)) * (0.7 + 0.3 * smoothstep(0.3, 2, altitude))
    width = size * rng.uniform(0.9, 1.15, len(x)) * (1 + distance / 1000)
    transforms = standing(rng, valley, x, z, width, size * (1 + distance / 2400))

    is_broadleaf = 0.7 * valley.patches(x, z, 90) + rng.normal(0, 0.7, len(x)) > altitude / 160 - 0.2
    is_birch = valley.patches(x, z, 50) + rng.normal(0, 1, len(x)) > 0.3
    names = np.select(
        [is_broadleaf & is_birch, is_broadleaf, rng.random(len(x)) < 0.12],
        ["birch", "maple", "pine"],
        "spruce",
    )
    steps = np.round(HAZE_STEPS * haziness(distance) + rng.uniform(-0.4, 0.4, len(x)))

    parts = []
    for name, species in SPECIES.items():
        meshes = [tree(rng, species.habit) for _ in range(species.meshes)]
        for step in np.unique(steps):
            tints = [palette(name, tint, wood=species.bark, haze=step / HAZE_STEPS) for tint in species.tints]
            parts += instances(rng, name, meshes, tints, transforms[(names == name) & (steps == step)])
        clear = palette(name, species.tints[0], wood=species.bark)
        for index, (a, b, scale) in enumerate(FRAME.get(name, ())):
            spot = at(a, float(valley.height(np.array(a), np.array(b))), b, turn=130 * index, scale=scale)
            parts.append(SceneObject(meshes[index % len(meshes)], clear, spot, name))
    return parts
