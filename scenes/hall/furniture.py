"""Laid tables, chairs, bookcases and reading desks. Each stands on the origin."""

import numpy as np

from core.scene import CUBE, Material, Mesh, SceneObject
from scenes.hall import lights
from scenes.hall.decorations import NEEDLES, candles
from scenes.materials.crafted import GOLD
from scenes.modelling.foliage import leaf_material, leaves
from scenes.modelling.meshes import box, box_mapped, merge, moved, repeated
from scenes.modelling.placing import Parts, around, at
from scenes.modelling.scattering import scattered
from scenes.modelling.sweeps import lathe
from scenes.modelling.vectors import UP, vectors

TOP = 0.76  # The height of a table.
GILT = Material.metal(GOLD, roughness=0.4, name="gilt")
LINEN = Material.diffuse((0.82, 0.78, 0.7), "linen")
VELVET = Material.diffuse((0.42, 0.02, 0.03), "velvet")
CHINA = Material(name="china", base_color=(0.9, 0.9, 0.88), roughness=0.25)
ENAMEL = Material(name="enamel", base_color=(0.03, 0.4, 0.16), roughness=0.3)
BINDINGS = leaf_material(
    "bindings", (0.4, 0.03, 0.02), (0.2, 0.08, 0.03), (0.6, 0.42, 0.2), (0.03, 0.2, 0.1), (0.04, 0.08, 0.3)
)


def banquet_table(rng: np.random.Generator, wood: Material) -> Parts:
    """Laid for sixteen, along Z."""
    half = 2.9
    seats = [side @ at(x) for side in around(2, 90) for x in np.linspace(0.4 - half, half - 0.4, 8)]
    frame, cushions = (moved(mesh, at(z=-0.78)) for mesh in _chair())
    plate = moved(lathe([(0.08, 0), (0.14, 0.022), (0.09, 0.008), (0, 0.008)], 12), at(0, TOP, -0.42))
    goblet = lathe([(0.035, 0), (0.006, 0.015), (0.006, 0.07), (0.038, 0.1), (0.04, 0.16)], sides=6)
    holder = lathe([(0.06, 0), (0.01, 0.03), (0.01, 0.14), (0.03, 0.17)], sides=6)
    feet = vectors(rng.uniform(-0.12, 0.12, 20), TOP, np.linspace(0.2 - half, half - 0.2, 20))
    gilded = merge(repeated(moved(goblet, at(0.2, TOP, -0.3)), seats), scattered(holder, feet))
    sprigs = rng.uniform((-0.1, TOP + 0.02, 0.1 - half), (0.1, TOP + 0.05, half - 0.1), (420, 3))
    legs = repeated(box((0.42, 0, half - 0.2), (0.5, 0.5, half - 0.12)), around(2))
    joinery = merge(repeated(frame, seats), legs, box((-0.04, 0, -half + 0.2), (0.04, 0.5, half - 0.2)))
    runner = box((-0.2, 0.35, -half - 0.005), (0.2, TOP + 0.003, half + 0.005))
    return [
        SceneObject(box((-0.6, 0.45, -half), (0.6, TOP, half)), LINEN, name="tablecloth"),
        SceneObject(merge(runner, repeated(cushions, seats)), VELVET, name="velvet"),
        SceneObject(box_mapped(joinery, 1), wood, name="chairs"),
        SceneObject(repeated(plate, seats), CHINA, name="plates"),
        SceneObject(gilded, GILT, name="tableware"),
        SceneObject(leaves(rng, sprigs, 0.09), NEEDLES, name="sprigs"),
        *candles(feet + 0.16 * UP, rng.uniform(0.1, 0.3, len(feet))),
    ]


def bookcase(rng: np.random.Generator, wood: Material) -> Parts:
    """It faces +Z."""
    half, shelves, row = 1.7, np.linspace(0.2, 3.0, 7), 40
    boards = merge(
        repeated(box((-half, -0.04, 0), (half, 0, 0.34)), (at(y=y) for y in shelves)),
        repeated(box((-0.04, 0, 0), (0.04, 3.06, 0.36)), map(at, (-half, 0, half))),
        box((-half, 0, 0), (half, 3.02, 0.02)),
    )
    sizes = rng.uniform((0.06, 0.24, 0.18), (0.08, 0.38, 0.28), (len(shelves) - 1, row, 3))
    spots = vectors(np.linspace(0.09 - half, half - 0.09, row), shelves[:-1, None], 0.03) + sizes * (
        0,
        0.5,
        0.5,
    )
    books = scattered(CUBE, spots, sizes)
    shades = rng.uniform(0.02, 0.98, sizes.size // 3).repeat(len(CUBE.positions))
    return [
        SceneObject(box_mapped(boards, 1), wood, name="bookcase"),
        SceneObject(Mesh(books.positions, books.triangles, uvs=vectors(shades, 0.5)), BINDINGS, name="books"),
    ]


def reading_desk(wood: Material) -> Parts:
    """A round table with two chairs, and a lamp whose shade is open at both ends."""
    table = lathe([(0.3, 0), (0.05, 0.1), (0.05, TOP - 0.04), (0.55, TOP - 0.04), (0.55, TOP), (0, TOP)], 16)
    frames, cushions = (repeated(moved(mesh, at(z=-0.75)), around(2, 90)) for mesh in _chair())
    stem = lathe([(0.09, TOP), (0.012, TOP + 0.04), (0.012, TOP + 0.42)], sides=8)
    shade = lathe([(0.2, TOP + 0.42), (0.1, TOP + 0.56)], sides=12)
    return [
        SceneObject(box_mapped(merge(table, frames), 1), wood, name="desk"),
        SceneObject(cushions, VELVET, name="velvet"),
        SceneObject(stem, GILT, name="lamp stem"),
        SceneObject(shade, ENAMEL, name="lamp shade"),
        lights.READING.at((TOP + 0.47) * UP),
    ]


def _chair() -> tuple[Mesh, Mesh]:
    """Its frame and its cushions. It faces +Z."""
    sides = [at(-0.2), at(0.2)]
    frame = merge(
        repeated(box((-0.02, 0, 0.18), (0.02, 0.42, 0.22)), sides),
        repeated(box((-0.02, 0, -0.22), (0.02, 1.0, -0.18)), sides),
        box((-0.18, 0.92, -0.215), (0.18, 0.98, -0.185)),
    )
    seat, back = (
        box((-0.225, 0.42, -0.18), (0.225, 0.48, 0.23)),
        box((-0.18, 0.62, -0.21), (0.18, 0.92, -0.17)),
    )
    return frame, merge(seat, back)
