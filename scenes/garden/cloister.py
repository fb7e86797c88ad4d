"""Arcades on three sides of a paved court, with a tower at each corner and a terrace at the open end."""

from dataclasses import dataclass

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from scenes.garden.climbers import climber
from scenes.garden.lanterns import hanging_lantern
from scenes.garden.roofs import tiled_slope
from scenes.materials.crafted import masonry, paving, star_tiles
from scenes.materials.natural import limestone, mottled, terracotta
from scenes.modelling.meshes import box, box_mapped, merge, repeated
from scenes.modelling.placing import Parts, around, at, placed
from scenes.modelling.stonework import arch_stones, arched_wall, balustrade, column, column_blocks

BAY = 3.0  # From column to column, and from the columns to the wall behind them.
BAYS_ACROSS, BAYS_ALONG = 5, 8
HALF_WIDTH, HALF_LENGTH = BAY * BAYS_ACROSS / 2, BAY * BAYS_ALONG / 2
SPRING = 2.6  # The height at which arches start.
ARCH_RADIUS = 1.24
EAVES = 4.6
TOWER_HEIGHT = 8.0
TERRACE_LENGTH = 11.0


@dataclass(frozen=True)
class _Materials:
    stone: Material
    masonry: Material
    plaster: Material
    clay: Material
    tiles: Material


def cloister(rng: np.random.Generator) -> Parts:
    materials = _Materials(
        stone=limestone(rng),
        masonry=masonry(rng, (0.86, 0.70, 0.48), (0.68, 0.47, 0.27)),
        plaster=mottled(rng, "plaster", (0.86, 0.52, 0.24), (0.72, 0.34, 0.14)),
        clay=terracotta(rng),
        tiles=star_tiles(),
    )
    bays = [
        *_row(BAYS_ALONG, at(-HALF_WIDTH, turn=90)),
        *_row(BAYS_ACROSS, at(z=HALF_LENGTH, turn=180)),
        *_row(BAYS_ALONG, at(HALF_WIDTH, turn=-90)),
    ]
    corners = [
        at(x * (HALF_WIDTH + BAY / 2), 0, z * (HALF_LENGTH + BAY / 2)) for x in (-1, 1) for z in (-1, 1)
    ]
    lantern = placed(hanging_lantern(drop=1.0), [at(y=EAVES - 0.2, z=-0.7)])
    vines = placed(climber(rng, width=1.6 * BAY, height=EAVES), (bays[index] for index in (1, 5, 9, 15, 18)))
    return [
        *_grounds(paving(rng), materials),
        *placed(_arcade_bay(materials) + lantern, bays),
        *placed(_back_wall(materials), bays[::2]),
        *placed(_back_door(materials), bays[1::2]),
        *placed(_tower(materials), corners),
        *vines,
    ]


def _row(count: int, side: Floats) -> list[Floats]:
    return [side @ at(BAY * (index - (count - 1) / 2)) for index in range(count)]


def _flat(mesh: Mesh, material: Material, name: str, texture_size: float = BAY) -> SceneObject:
    return SceneObject(box_mapped(mesh, texture_size), material, name=name)


def _arcade_bay(materials: _Materials) -> Parts:
    """An arch along X that faces +Z, with the column on its left and the roof behind it."""
    half = BAY / 2
    light_stones, dark_stones = arch_stones(ARCH_RADIUS - 0.02, SPRING, width=0.275, depth=0.5)
    trim = merge(
        light_stones,
        box((-half, EAVES - 0.2, -BAY - 0.3), (half, EAVES, 0.36)),
        repeated(
            box((-0.06, EAVES - 0.3, 0), (0.06, EAVES - 0.2, 0.32)), map(at, np.arange(-1.35, half, 0.3))
        ),
    )
    roof = repeated(tiled_slope(BAY, run=half + 0.6, rise=1.0), around(2))
    return [
        SceneObject(column(SPRING), materials.stone, at(-half), "column"),
        *placed([_flat(column_blocks(SPRING), materials.stone, "column")], [at(-half)]),
        _flat(
            arched_wall(BAY, EAVES - 0.2, 0.44, ARCH_RADIUS, SPRING, foot=SPRING), materials.masonry, "arch"
        ),
        _flat(trim, materials.stone, "trim"),
        _flat(dark_stones, materials.clay, "arch stones"),
        _flat(box((-half, EAVES - 0.48, 0), (half, EAVES - 0.3, 0.24)), materials.tiles, "frieze", 0.75),
        SceneObject(roof, materials.clay, at(0, EAVES + 0.97, -half), "roof"),
    ]


def _back_wall(materials: _Materials) -> Parts:
    half = BAY / 2
    return [
        _flat(box((-half, 0, -BAY - 0.2), (half, EAVES - 0.2, -BAY + 0.2)), materials.plaster, "wall"),
        _flat(box((-half, 0, -BAY), (half, 1.5, -BAY + 0.23)), materials.tiles, "dado", 1.5),
        _flat(box((-half, 1.5, -BAY), (half, 1.58, -BAY + 0.26)), materials.stone, "dado rail"),
    ]


def _back_door(materials: _Materials) -> Parts:
    """It is low enough that the sun, which streams through it, stops short of the middle of the court."""
    radius, spring = 0.85, 1.85
    frame = merge(
        *arch_stones(radius - 0.03, spring, width=0.22, depth=0.5),
        repeated(box((radius - 0.03, 0, -0.25), (radius + 0.19, spring, 0.25)), around(2)),
    )
    wall = arched_wall(BAY, EAVES - 0.2, 0.4, radius, spring)
    return placed(
        [_flat(wall, materials.plaster, "wall"), _flat(frame, materials.stone, "door")], [at(z=-BAY)]
    )


def _tower(materials: _Materials) -> Parts:
    """Two storeys, each with an arch on every side, under a pointed roof."""
    half, depth, upper_floor = BAY / 2 + 0.34, 0.5, EAVES + 1.0
    # Each wall stops short of the next, as in a pinwheel, so that no two faces lie on each other.
    sides = [turn @ at(depth / 2, 0, half - depth / 2) for turn in around(4)]
    width = 2 * half - depth
    walls = merge(
        arched_wall(width, upper_floor, depth, radius=1.0, spring=1.7),
        arched_wall(width, TOWER_HEIGHT, depth, radius=0.8, spring=upper_floor + 1.1, foot=upper_floor),
    )
    ledge = box((-half - 0.14, 0, -half - 0.14), (half + 0.14, 0.18, half + 0.14))
    roof = repeated(tiled_slope(2 * half + 1, run=half + 0.5, rise=1.3, taper=1), around(4))
    return [
        _flat(repeated(walls, sides), materials.masonry, "tower"),
        _flat(repeated(ledge, (at(y=upper_floor), at(y=TOWER_HEIGHT))), materials.stone, "ledges"),
        SceneObject(roof, materials.clay, at(y=TOWER_HEIGHT + 1.4), "roof"),
        *placed(hanging_lantern(drop=0.5), [at(y=TOWER_HEIGHT)]),
    ]


def _grounds(floor: Material, materials: _Materials) -> Parts:
    """The paved platform that all else stands on, and the balustrade around its terrace."""
    side, near, far = HALF_WIDTH + BAY + 0.6, HALF_LENGTH + BAY + 0.6, -HALF_LENGTH - TERRACE_LENGTH
    span, edge = 2 * (side - 0.3) / 3, side - 0.3
    rails = [at(x, 0, far + 0.3, scale=(0.95, 1, 1)) for x in (-span, 0, span)]
    rails += [at(x, 0, far + 0.5 + span / 2, turn=90, scale=(0.95, 1, 1)) for x in (-edge, edge)]
    return [
        _flat(box((-side, -0.1, far), (side, 0, near)), floor, "floor", 2.4),
        _flat(
            box((0.1 - side, -3, far + 0.1), (side - 0.1, -0.1, near - 0.1)), materials.masonry, "platform"
        ),
        *placed([_flat(balustrade(span), materials.stone, "balustrade")], rails),
    ]
