"""Trees, each one mesh that stands on the origin. They all grow by one rule: trunk, boughs, twigs, leaves."""

from dataclasses import dataclass

import numpy as np

from core.scene import Mesh
from core.scene.arrays import Floats
from scenes.forest.colors import WOOD, painted
from scenes.modelling.foliage import leaves
from scenes.modelling.meshes import merge
from scenes.modelling.sweeps import tube
from scenes.modelling.vectors import GOLDEN_ANGLE, UP, in_ball, random_directions, unit, vectors

ROOT = 0.12  # The trunk goes on below the origin by this share of its height, so that it meets any slope.
LEAVES_A_TWIG = 20


@dataclass(frozen=True, kw_only=True)
class Habit:
    """How a kind of tree grows."""

    height: float
    girth: float  # The radius of the trunk at its foot.
    bare: float  # The share of the trunk below the first bough.
    outline: tuple[float, ...]  # How far boughs reach, from the lowest to the highest.
    boughs: int
    rise: float  # The slope at which they leave the trunk.
    curl: float  # How much their tips turn up from that.
    twig: float  # Its length.
    droop: float  # How strongly twigs hang.
    leaf: float  # Its length. For a conifer, a leaf is a spray of needles.
    leaf_width: float = 1
    twigs: int = 900
    rings: float = 5  # Of vertices, on a metre of trunk. The marks on the bark are no finer than these.


SPRUCE = Habit(
    height=21, girth=0.28, bare=0.08, outline=(3.6, 3, 2.1, 1.05, 0.04), boughs=130,
    rise=-0.5, curl=0.32, twig=0.75, droop=0.5, leaf=0.42, leaf_width=0.45,
)  # fmt: skip
PINE = Habit(
    height=19, girth=0.3, bare=0.5, outline=(3, 4.2, 3.6, 2.6, 0.9), boughs=30,
    rise=0, curl=0.3, twig=1, droop=-0.3, leaf=0.36, leaf_width=0.45,
)  # fmt: skip
BIRCH = Habit(
    height=14, girth=0.16, bare=0.24, outline=(2.8, 3.2, 2.6, 1.7, 0.6), boughs=44,
    rise=1, curl=-0.55, twig=1.2, droop=1.3, leaf=0.14, rings=18,
)  # fmt: skip
MAPLE = Habit(
    height=12, girth=0.3, bare=0.2, outline=(4, 4.8, 4.4, 3.4, 1.4), boughs=36,
    rise=0.5, curl=0.05, twig=1.1, droop=0.1, leaf=0.22, leaf_width=1.3,
)  # fmt: skip
SHRUB = Habit(
    height=1.5, girth=0.04, bare=0.08, outline=(1.1, 1.2, 0.9, 0.4), boughs=18,
    rise=0.4, curl=0.3, twig=0.45, droop=0, leaf=0.1, twigs=240,
)  # fmt: skip


def tree(rng: np.random.Generator, habit: Habit) -> Mesh:
    sway = rng.normal(0, 0.008 * habit.height, (2, 3)) * (1, 0, 1)

    def on_trunk(shares: Floats) -> Floats:
        bends = vectors(np.sin(4 * shares), np.sin(9 * shares) / 2)
        return np.asarray(habit.height * shares[:, None] * UP + bends @ sway)

    shares = np.linspace(-ROOT, 1, round(habit.rings * habit.height))
    flare = 0.4 * np.exp(-30 * np.maximum(shares, 0))
    trunk = tube(on_trunk(shares), habit.girth * (1.03 - shares + flare), sides=8)

    levels = np.linspace(0, 1, habit.boughs)
    starts = on_trunk(habit.bare + (0.99 - habit.bare) * levels)
    angles = GOLDEN_ANGLE * np.arange(habit.boughs) + rng.normal(0, 0.4, habit.boughs)
    outline = np.interp(levels, np.linspace(0, 1, len(habit.outline)), habit.outline)
    spans = (
        vectors(np.sin(angles), 0, np.cos(angles))
        * (outline * rng.uniform(0.65, 1.15, habit.boughs))[:, None]
    )
    along = np.linspace(0, 1, 5)
    paths = _on_boughs(habit, starts[:, None], spans[:, None], along)
    boughs = tube(paths, 0.045 * habit.girth * outline[:, None] * (1.1 - along), sides=3)

    rings = len(shares)
    marks = rng.beta(1, 0.7, (rings, 1)) + rng.normal(0, 0.25, (rings, len(trunk.positions) // rings))
    return merge(
        painted(trunk, WOOD, marks.ravel()), painted(boughs, WOOD, 0.15), _crown(rng, habit, starts, spans)
    )


def _on_boughs(habit: Habit, starts: Floats, spans: Floats, along: Floats) -> Floats:
    """Points a share `along` boughs, whose `spans` are level vectors from the trunk to under their tips."""
    lift = np.linalg.norm(spans, axis=-1) * along * (habit.rise + habit.curl * along)
    return np.asarray(starts + along[..., None] * spans + lift[..., None] * UP)


def _crown(rng: np.random.Generator, habit: Habit, starts: Floats, spans: Floats) -> Mesh:
    """Longer boughs bear more twigs, and longer ones."""
    reach = np.linalg.norm(spans, axis=1)
    bough = rng.choice(habit.boughs, habit.twigs, p=reach / reach.sum())
    along = rng.random(habit.twigs) ** 0.5
    outwards = unit(spans[bough])
    directions = unit(0.6 * outwards + random_directions(rng, habit.twigs) * (1, 0.5, 1) - habit.droop * UP)
    twigs = habit.twig * np.sqrt(reach[bough, None] / reach.max()) * directions
    roots = _on_boughs(habit, starts[bough], spans[bough], along)
    stalks = roots[:, None] + twigs[:, None] * np.linspace(0, 1, LEAVES_A_TWIG)[:, None]
    stalks += 0.8 * habit.leaf * habit.leaf_width * in_ball(rng, habit.twigs, LEAVES_A_TWIG)
    shade = 0.2 + 0.45 * along + rng.normal(0, 0.1, habit.boughs)[bough]
    return leaves(
        rng,
        stalks,
        habit.leaf,
        towards=directions[:, None] / habit.leaf_width,
        facing=(0.7 * UP + 0.7 * outwards)[:, None],
        shade=shade[:, None],
        width=habit.leaf_width,
    )
