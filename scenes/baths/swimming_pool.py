"""A tiled pool with round steps, whose far end runs under an arcade."""

import numpy as np

from core.scene import Material, Mesh, SceneObject
from scenes.baths.water import WATER, body_of_water, ripples
from scenes.garden.climbers import climber
from scenes.garden.lanterns import hanging_lantern
from scenes.materials.crafted import flagstones, mosaic, star_tiles
from scenes.materials.natural import limestone, mottled
from scenes.modelling.meshes import box, box_mapped, merge, moved, repeated
from scenes.modelling.noise import smoothstep
from scenes.modelling.placing import Parts, around, at, placed
from scenes.modelling.stonework import arch_stones, arched_wall
from scenes.modelling.sweeps import lathe
from scenes.modelling.vectors import vectors

HALF_WIDTH, HALF_LENGTH = 3.3, 4.0
WATER_LEVEL, FLOOR = -0.12, -1.25
WALL = 0.3  # The basin's thickness.
OVERLAP = 0.1  # The water reaches this far into the basin, so that no air is left between them.
SPACING = 0.025  # Of the water's vertices.
OPEN_CURVATURE, SHELTERED_CURVATURE = 2.2, 0.35  # Per metre. These focus on the floor, and on the back wall.
STEPS, TREAD = 4, 0.42

ARCADE_Z = -1.6
BAY, ARCH_RADIUS, SPRING, HEIGHT = 2.2, 0.9, 1.05, 3.0
TERRACE = 12.0  # It reaches this far along X from the middle.


def swimming_pool(rng: np.random.Generator) -> Parts:
    """The terrace is at y=0, and the arcade is towards −Z."""
    stone = limestone(rng)
    return [_water(rng), *_basin(rng), *_terrace(rng, stone), *_arcade(rng, stone)]


def _water(rng: np.random.Generator) -> SceneObject:
    x, z = (np.arange(-half - OVERLAP, half + OVERLAP, SPACING) for half in (HALF_WIDTH, HALF_LENGTH))
    z = z[::-1, None]
    exposure = smoothstep(ARCADE_Z + 0.2, ARCADE_Z + 1.8, z)
    curvature = SHELTERED_CURVATURE + (OPEN_CURVATURE - SHELTERED_CURVATURE) * exposure
    surface = vectors(x, WATER_LEVEL + curvature * ripples(rng, x, z), z)
    return SceneObject(body_of_water(surface, FLOOR - OVERLAP), WATER, name="water")


def _basin(rng: np.random.Generator) -> Parts:
    tiles = mosaic(rng, (0.84, 0.92, 0.9), (0.62, 0.84, 0.86))
    band = WATER_LEVEL - 0.18
    x, z = HALF_WIDTH + WALL, HALF_LENGTH + WALL
    shell = merge(box((-x, FLOOR - WALL, -z), (x, FLOOR, z)), _frame(0, WALL, FLOOR, band))
    treads, edges = (moved(mesh, at(-HALF_WIDTH, 0, 1.6)) for mesh in _steps())
    return [
        _flat(merge(shell, treads), tiles, "basin", 1.6),
        SceneObject(edges, Material.diffuse((0.04, 0.26, 0.55), "cobalt"), name="step edges"),
        _flat(_frame(0, WALL, band, -0.04), star_tiles(), "waterline", 0.72),
    ]


def _steps() -> tuple[Mesh, Mesh]:
    """Round steps about the Y axis, and the strips that mark their edges."""
    radii = 0.7 + TREAD * np.arange(STEPS)
    heights = np.linspace(WATER_LEVEL - 0.22, FLOOR, STEPS, endpoint=False)
    corners = vectors(radii, heights)
    strip = np.array([(0.004, -0.05), (0.004, 0.004), (-0.06, 0.004), (-0.06, -0.05)])
    treads = (lathe([(radius, FLOOR - 0.1), (radius, y), (0, y)], sides=64) for radius, y in corners)
    edges = (lathe(corner + strip, sides=64) for corner in corners)
    return merge(*treads), merge(*edges)


def _terrace(rng: np.random.Generator, stone: Material) -> Parts:
    return [
        _flat(_frame(-0.03, 0.34, -0.04, 0.02), stone, "coping", 2),
        _flat(_frame(WALL, TERRACE - HALF_WIDTH, FLOOR - WALL, 0), flagstones(rng), "terrace", 1.6),
    ]


def _arcade(rng: np.random.Generator, stone: Material) -> Parts:
    """Three arches stand in the water. Their roof keeps the sun off the wall behind them."""
    whitewash = mottled(rng, "whitewash", (0.9, 0.86, 0.78), (0.86, 0.8, 0.7))
    plaster = mottled(rng, "plaster", (0.64, 0.24, 0.12), (0.48, 0.15, 0.07))
    depth = 0.36
    front, back = ARCADE_Z + depth / 2, -HALF_LENGTH - WALL
    bays = [at(x, 0, ARCADE_Z) for x in (-BAY, 0, BAY)]

    building = merge(
        repeated(arched_wall(BAY, HEIGHT, depth, ARCH_RADIUS, SPRING, foot=SPRING), bays),
        box((-TERRACE, 0, back), (-HALF_WIDTH, HEIGHT, front)),
        box((HALF_WIDTH, 0, back), (TERRACE, HEIGHT, front)),
        box((-TERRACE - 0.1, HEIGHT, back - 0.1), (TERRACE + 0.1, HEIGHT + 0.15, front + 0.1)),
    )
    back_wall = box((-HALF_WIDTH, 0, back), (HALF_WIDTH, HEIGHT, -HALF_LENGTH))
    arches = repeated(merge(*arch_stones(ARCH_RADIUS - 0.02, SPRING, width=0.2, depth=depth + 0.05)), bays)
    piers = repeated(_pier(), (at(x, 0, ARCADE_Z) for x in BAY * np.arange(-1.5, 2)))
    vine = climber(rng, width=3.4, height=HEIGHT - 0.1)
    return [
        _flat(building, plaster, "arcade", 3),
        _flat(back_wall, whitewash, "back wall", 3),
        _flat(merge(piers, arches), stone, "arches", 2),
        *placed(vine, [at(x, 0, front - 0.2) for x in (-2.2, 4.8)]),
        *placed(hanging_lantern(drop=1.25), [at(BAY, HEIGHT, ARCADE_Z - 0.7, scale=0.8)]),
    ]


def _pier() -> Mesh:
    half = BAY / 2 - ARCH_RADIUS + 0.02
    shaft = box((-half, FLOOR, -half), (half, SPRING - 0.1, half))
    impost = box((-half - 0.04, SPRING - 0.1, -half - 0.04), (half + 0.04, SPRING, half + 0.04))
    return merge(shaft, impost)


def _frame(inner: float, outer: float, bottom: float, top: float) -> Mesh:
    """A frame around the pool. `inner` and `outer` count from the basin's walls."""
    x, z = HALF_WIDTH, HALF_LENGTH
    side = box((x + inner, bottom, -z - inner), (x + outer, top, z + inner))
    end = box((-x - outer, bottom, z + inner), (x + outer, top, z + outer))
    return repeated(merge(side, end), around(2))


def _flat(mesh: Mesh, material: Material, name: str, texture_size: float) -> SceneObject:
    return SceneObject(box_mapped(mesh, texture_size), material, name=name)
