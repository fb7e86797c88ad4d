"""A vaulted nave along Z, between two storeys of arcades. Its windows are open to the night."""

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from scenes.materials.crafted import chequered_marble, masonry
from scenes.materials.natural import limestone, mottled
from scenes.modelling.meshes import box, box_mapped, grid, merge, moved, repeated
from scenes.modelling.placing import Parts, around, at, placed
from scenes.modelling.stonework import arch_stones, arched_wall, balustrade, column, column_blocks
from scenes.modelling.sweeps import arc, tube
from scenes.modelling.vectors import vectors

BAY = 4.0  # From column to column, and from the columns to the wall behind them.
BAYS = 10
HALF_WIDTH, HALF_LENGTH = 5.0, BAY * BAYS / 2  # Of the nave. The first is the radius of the vault, too.
SPRING, ARCH_RADIUS = 3.0, 1.65
GALLERY = 5.4  # The height of the upper floor.
CORNICE = 8.8  # The height at which the vault starts.


def bays() -> list[Floats]:
    """For each bay on each side, the transform that puts its arch along X, facing the nave at +Z."""
    middles = np.linspace(BAY / 2 - HALF_LENGTH, HALF_LENGTH - BAY / 2, BAYS)
    return [side @ at(x, 0, -HALF_WIDTH) for side in around(2, 90) for x in middles]


def building(rng: np.random.Generator) -> Parts:
    stone, blocks = limestone(rng), masonry(rng, (0.46, 0.42, 0.38), (0.27, 0.23, 0.21))
    side = HALF_WIDTH + BAY + 0.2
    floor = box((-side, -0.2, -HALF_LENGTH - 0.3), (side, 0, HALF_LENGTH + 0.3))
    return [
        SceneObject(box_mapped(floor, 3.2), chequered_marble(rng), name="floor"),
        *placed(_lower_arcade(stone, blocks) + _upper_arcade(stone, blocks), bays()),
        *_vault(mottled(rng, "ultramarine", (0.07, 0.15, 0.48), (0.04, 0.08, 0.3)), stone),
        *placed(_end_wall(stone, blocks), [end @ at(z=-HALF_LENGTH) for end in around(2)]),
    ]


def _flat(mesh: Mesh, material: Material, name: str) -> SceneObject:
    return SceneObject(box_mapped(mesh, BAY), material, name=name)


def _lower_arcade(stone: Material, blocks: Material) -> Parts:
    half = BAY / 2
    pillar = [
        SceneObject(column(SPRING), stone, name="column"),
        _flat(column_blocks(SPRING), stone, "column"),
    ]
    walls = merge(
        arched_wall(BAY, GALLERY - 0.25, 0.6, ARCH_RADIUS, SPRING, foot=SPRING),
        box((-half, 0, -BAY - 0.2), (half, GALLERY - 0.25, -BAY + 0.2)),
    )
    trim = merge(
        *arch_stones(ARCH_RADIUS - 0.02, SPRING, width=0.3, depth=0.7),
        box((-half, GALLERY - 0.25, -BAY - 0.2), (half, GALLERY, 0.5)),
    )
    return [
        *placed(pillar, [at(-half, scale=(1.5, 1, 1.5))]),
        _flat(walls, blocks, "wall"),
        _flat(trim, stone, "trim"),
    ]


def _upper_arcade(stone: Material, blocks: Material) -> Parts:
    """Two arches to a bay, behind a balustrade, with a window at their back."""
    half, spring, top = BAY / 2, 2.0, CORNICE - GALLERY - 0.2
    halves = [at(-half / 2), at(half / 2)]
    walls = merge(
        repeated(arched_wall(half, top, 0.44, 0.78, spring, foot=spring), halves),
        moved(arched_wall(BAY, top, 0.4, 0.8, 1.8), at(z=-BAY)),
    )
    trim = merge(
        moved(balustrade(BAY), at(z=0.3, scale=(0.91, 1, 1))),
        moved(balustrade(1.9), at(z=-BAY)),
        repeated(column_blocks(spring), [at(-half), at()]),
        box((-half, top, -BAY - 0.2), (half, top + 0.2, 0.4)),
    )
    parts = [
        SceneObject(repeated(column(spring), [at(-half), at()]), stone, name="column"),
        _flat(walls, blocks, "wall"),
        _flat(trim, stone, "trim"),
    ]
    return placed(parts, [at(y=GALLERY)])


def _vault(paint: Material, stone: Material) -> Parts:
    x, y = arc(HALF_WIDTH, 0, 180, 33, CORNICE).T
    shell = grid(vectors(x, y, [[HALF_LENGTH], [-HALF_LENGTH]]))
    rib = merge(*arch_stones(HALF_WIDTH - 0.3, CORNICE, width=0.35, depth=0.4))
    ribs = repeated(rib, (at(z=z) for z in np.linspace(BAY - HALF_LENGTH, HALF_LENGTH - BAY, BAYS - 1)))
    return [_flat(shell, paint, "vault"), _flat(ribs, stone, "ribs")]


def _end_wall(stone: Material, blocks: Material) -> Parts:
    """It has a window almost as large as the nave, with a wheel of tracery in its head."""
    radius, sill, side = 3.8, 2.2, HALF_WIDTH + BAY + 0.2
    wall = merge(
        arched_wall(2 * side, CORNICE + HALF_WIDTH + 0.2, 0.6, radius, CORNICE, foot=sill),
        box((-side, 0, -0.3), (side, sill, 0.3)),
    )
    spokes = np.stack([arc(reach, 0, 180, 11, CORNICE) for reach in (1.3, radius)], axis=1)
    tracery = merge(
        tube(vectors(spokes[..., 0], spokes[..., 1], 0), 0.07, sides=4),
        tube(vectors(np.linspace(-radius, radius, 7)[:, None], [sill, CORNICE], 0), 0.08, sides=4),
        tube(vectors([-radius, radius], [[GALLERY], [CORNICE]], 0), 0.1, sides=4),
        *(tube(vectors(*arc(reach, 0, 180, 25, CORNICE).T, 0), 0.08, sides=4) for reach in (1.3, 2.55)),
        *arch_stones(radius - 0.03, CORNICE, width=0.45, depth=0.8),
    )
    return [_flat(wall, blocks, "end wall"), _flat(tracery, stone, "tracery")]
