"""Choosing spots on the land, and standing instances on them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.transforms import compose, quaternion_rotation
from scenes.forest.valley import Valley
from scenes.modelling.placing import Parts
from scenes.modelling.vectors import GOLDEN_ANGLE, vectors


def spread(rng: np.random.Generator, reach: float, near: float, far: float) -> tuple[Floats, Floats]:
    """x and z of spots within `reach`, which are `near` apart at the origin and `far` apart at the rim.

    They lie on a shaken sunflower spiral (Vogel, 1979). Random spots would bunch up, and a ray pays for
    every instance whose box it crosses.
    """
    radii = np.linspace(0, reach, 512)
    spacings = np.linspace(near, far, len(radii))
    within = np.cumsum(2 * np.pi * radii * radii[1] / spacings**2)
    index = np.arange(int(within[-1]))
    radius, angle = np.interp(index, within, radii), GOLDEN_ANGLE * index
    x, z = np.interp(index, within, spacings) * rng.uniform(-0.35, 0.35, (2, len(index)))
    return x + radius * np.sin(angle), z + radius * np.cos(angle)


def standing(
    rng: np.random.Generator,
    valley: Valley,
    x: Floats,
    z: Floats,
    width: ArrayLike,
    height: ArrayLike,
    *,
    hugging: bool = False,
) -> Floats:
    """Transforms onto the ground. Each turns and leans at random, and half of them mirror.

    Those that are `hugging` shear with the slope, so that a wide patch touches the ground all over.
    """
    count = len(x)
    halves = rng.uniform(0, np.pi, count)
    lean = rng.normal(0, 0 if hugging else 0.012, (2, count))
    rotations = quaternion_rotation(vectors(lean[0], np.sin(halves), lean[1], np.cos(halves)))
    scales = vectors(rng.choice((-1, 1), count) * np.asarray(width), height, width)
    transforms = compose(vectors(x, valley.height(x, z), z), rotations, scales)
    if hugging:
        transforms[:, 1, :3] += np.einsum("ni,nij->nj", valley.slope(x, z), transforms[:, (0, 2), :3])
    return transforms


def instances(
    rng: np.random.Generator,
    name: str,
    meshes: Sequence[Mesh],
    materials: Sequence[Material],
    transforms: Floats,
) -> Parts:
    """An object for each transform, with any of the meshes and any of the materials."""
    picks = rng.integers((len(meshes), len(materials)), size=(len(transforms), 2)).tolist()
    return [
        SceneObject(meshes[mesh], materials[material], transform, name)
        for (mesh, material), transform in zip(picks, transforms, strict=True)
    ]
