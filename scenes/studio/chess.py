"""An endgame on a marble board, in a wooden frame. A square is 1 across, and the board's top is at y = 0."""

from dataclasses import replace

import numpy as np

from core.scene import Material, Mesh, SceneObject
from scenes.materials.crafted import GOLD
from scenes.materials.natural import marble, walnut
from scenes.modelling.meshes import box, box_mapped, merge, moved, repeated
from scenes.modelling.placing import Parts, around, at
from scenes.modelling.sweeps import arc, lathe, rounded

# As in a diagram: White, in capitals, plays from the bottom, which is +Z.
POSITION = (
    "..r...k.",
    "p....pb.",
    ".p..q..p",
    "......p.",
    "P..P....",
    ".Q...K..",
    "..B....P",
    "....R.P.",
)
SIDES = 48


def chess(rng: np.random.Generator) -> Parts:
    shapes = {"p": _pawn(), "r": _rook(), "b": _bishop(), "q": _queen(), "k": _king()}
    white = Material.metal(GOLD, roughness=0.22, name="gold")
    black = Material(name="red lacquer", base_color=(0.3, 0.012, 0.01), roughness=0.15)
    pieces = [
        SceneObject(
            shapes[letter.lower()], white if letter.isupper() else black, at(x - 3.5, 0, z - 3.5), "piece"
        )
        for z, rank in enumerate(POSITION)
        for x, letter in enumerate(rank)
        if letter != "."
    ]
    return [*_board(rng), *pieces]


def _board(rng: np.random.Generator) -> Parts:
    square = box((-0.497, -0.1, -0.497), (0.497, 0, 0.497))
    light, dark = (
        box_mapped(
            repeated(square, (at(x - 3.5, 0, z - 3.5) for x, z in np.ndindex(8, 8) if (x + z) % 2 == odd)), 4
        )
        for odd in (0, 1)
    )
    frame = box_mapped(box((-4.5, -0.35, -4.5), (4.5, -0.02, 4.5)), 5)
    return [
        SceneObject(light, marble(rng, (0.8, 0.76, 0.68), (0.4, 0.34, 0.28)), name="light squares"),
        SceneObject(dark, marble(rng, (0.008, 0.025, 0.025), (0.06, 0.14, 0.12)), name="dark squares"),
        SceneObject(frame, replace(walnut(rng), roughness=0.3), name="frame"),
    ]


def _body(radius: float, height: float) -> Mesh:
    """The foot, stem and collar that all pieces have."""
    foot = rounded([(0.98, 0), (1.04, 0.07), (0.84, 0.1), (1.0, 0.17), (0.62, 0.25), (0.7, 0.29)])
    stem = rounded([(0.56, 0.31), (0.36, 0.48), (0.28, 0.86)])
    collar = rounded([(0.34, 0.87), (0.74, 0.9), (0.74, 0.94), (0.36, 0.95), (0.56, 0.99), (0, 1)])
    return lathe(np.concatenate([foot, stem, collar]) * (radius, height), SIDES)


def _ball(radius: float, height: float, sides: int = SIDES) -> Mesh:
    return lathe(arc(radius, -90, 90, sides // 2, height), sides)


def _pawn() -> Mesh:
    return merge(_body(0.29, 0.62), _ball(0.16, 0.75))


def _rook() -> Mesh:
    turret = lathe([(0.1, 0.78), (0.25, 0.86), (0.26, 1.0), (0, 1.0)], SIDES)
    merlons = repeated(box((-0.07, 0.98, 0.17), (0.07, 1.1, 0.25)), around(6))
    return merge(_body(0.34, 0.82), turret, merlons)


def _bishop() -> Mesh:
    mitre = lathe(rounded([(0.06, 0.88), (0.22, 0.98), (0.15, 1.18), (0.02, 1.33)], 3), SIDES)
    return merge(_body(0.33, 0.9), mitre, _ball(0.05, 1.35))


def _queen() -> Mesh:
    crown = lathe([*rounded([(0.12, 1.13), (0.12, 1.3), (0.24, 1.48)]), *arc(0.16, 10, 90, 8, 1.42)], SIDES)
    pearls = repeated(moved(_ball(0.035, 1.5, sides=12), at(0.23)), around(10))
    return merge(_body(0.37, 1.15), crown, pearls, _ball(0.055, 1.62))


def _king() -> Mesh:
    crown = lathe(rounded([(0.13, 1.23), (0.13, 1.35), (0.26, 1.58), (0.2, 1.62), (0, 1.67)]), SIDES)
    upright = box((-0.04, 1.64, -0.03), (0.04, 1.97, 0.03))
    arms = box((-0.12, 1.79, -0.028), (0.12, 1.87, 0.028))
    return merge(_body(0.39, 1.25), crown, upright, arms)
