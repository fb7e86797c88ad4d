"""A dark stone hall along Z. Its high windows face −X, and their bars cut the sunlight into shafts."""

import numpy as np

from core.scene import Mesh, SceneObject
from scenes.garden.lanterns import IRON, hanging_lantern
from scenes.materials.crafted import masonry, paving
from scenes.materials.natural import mottled, walnut
from scenes.modelling.meshes import box, box_mapped, merge, moved, repeated
from scenes.modelling.placing import Parts, at, placed
from scenes.modelling.stonework import arch_stones, arched_wall, column, column_blocks

HALF_WIDTH, HALF_LENGTH, HEIGHT, WALL = 5.0, 12.0, 10.0, 0.3
BAY = 4.0
BAYS = np.arange(BAY / 2 - HALF_LENGTH, HALF_LENGTH, BAY)  # The middle of each.
RIBS = BAYS[1:] - BAY / 2
SILL, WINDOW_SPRING, WINDOW_RADIUS = 5.8, 7.4, 0.6
RIB_SPRING, RIB_RADIUS = 4.6, 4.3


def chapel(rng: np.random.Generator) -> Parts:
    blocks = masonry(rng, (0.3, 0.29, 0.28), (0.16, 0.15, 0.15))
    stone = mottled(rng, "sandstone", (0.5, 0.46, 0.4), (0.34, 0.3, 0.26))
    floor = box((-HALF_WIDTH, -WALL, -HALF_LENGTH), (HALF_WIDTH, 0, HALF_LENGTH))
    bars = repeated(_window_bars(), (at(-HALF_WIDTH, 0, z, turn=90) for z in BAYS))
    pews = repeated(_pew(), (at(x, 0, z) for x in (-2.4, 2.4) for z in np.arange(-5, 5, 1.3)))
    lamps = [at(x, HEIGHT, BAYS[0]) for x in (-2.4, 2.4)]
    return [
        SceneObject(box_mapped(_walls(), 4), blocks, name="walls"),
        SceneObject(box_mapped(floor, 3), paving(rng), name="floor"),
        SceneObject(box_mapped(_dressings(), 3), stone, name="arches"),
        SceneObject(_columns(), stone, name="columns"),
        SceneObject(bars, IRON, name="window bars"),
        SceneObject(box_mapped(pews, 1), walnut(rng), name="pews"),
        *placed(hanging_lantern(6.2), lamps),
    ]


def _walls() -> Mesh:
    x, z = HALF_WIDTH + WALL / 2, HALF_LENGTH + WALL / 2
    window = arched_wall(BAY, HEIGHT, WALL, WINDOW_RADIUS, WINDOW_SPRING, foot=SILL)
    bay = merge(window, box((-BAY / 2, 0, -WALL / 2), (BAY / 2, SILL, WALL / 2)))
    rib = arched_wall(2 * HALF_WIDTH, HEIGHT, 0.5, RIB_RADIUS, RIB_SPRING, foot=RIB_SPRING)
    return merge(
        repeated(bay, (at(-HALF_WIDTH, 0, middle, turn=90) for middle in BAYS)),
        repeated(rib, (at(z=place) for place in RIBS)),
        repeated(box((-x, 0, -WALL / 2), (x, HEIGHT, WALL / 2)), (at(z=-HALF_LENGTH), at(z=HALF_LENGTH))),
        box((x - WALL, 0, -z), (x, HEIGHT, z)),
        box((-x, HEIGHT, -z), (x, HEIGHT + WALL, z)),
    )


def _dressings() -> Mesh:
    """The stones of the arches, and the steps and the table at the far end."""
    arch = merge(*arch_stones(RIB_RADIUS - 0.05, RIB_SPRING, 0.45, 0.6))
    steps = [box((-3.6 + 0.4 * n, 0, -HALF_LENGTH), (3.6 - 0.4 * n, 0.18 * n, -8 - 0.4 * n)) for n in (1, 2)]
    table = merge(box((-0.9, 0, -0.35), (0.9, 0.9, 0.35)), box((-1.1, 0.9, -0.5), (1.1, 1.05, 0.5)))
    return merge(repeated(arch, (at(z=z) for z in RIBS)), *steps, moved(table, at(0, 0.36, -10.4)))


def _columns() -> Mesh:
    stoutness, x = 1.35, RIB_RADIUS + 0.25
    places = [at(side * x, 0, z, scale=stoutness) for side in (-1, 1) for z in RIBS]
    height = RIB_SPRING / stoutness
    return repeated(merge(column(height), column_blocks(height)), places)


def _window_bars() -> Mesh:
    top = WINDOW_SPRING + WINDOW_RADIUS
    rail = box((-WINDOW_RADIUS, -0.11, -0.03), (WINDOW_RADIUS, 0.11, 0.03))
    rails = repeated(rail, (at(y=y) for y in np.linspace(SILL, WINDOW_SPRING, 3)[1:]))
    return merge(box((-0.07, SILL, -0.04), (0.07, top, 0.04)), rails)


def _pew() -> Mesh:
    """It faces −Z."""
    ends = repeated(box((-0.03, 0, -0.25), (0.03, 0.95, 0.27)), (at(-1.3), at(1.3)))
    return merge(ends, box((-1.3, 0.42, -0.23), (1.3, 0.47, 0.2)), box((-1.3, 0.55, 0.2), (1.3, 0.9, 0.24)))
