"""Arrays of vectors, whose last axis holds x, y and z."""

import numpy as np
from numpy.typing import ArrayLike

from core.scene.arrays import Floats

UP = np.array([0.0, 1.0, 0.0])
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # Turning by it again and again spreads things evenly.


def vectors(*components: ArrayLike) -> Floats:
    """Components, broadcast against each other and stacked on a new last axis."""
    return np.stack(np.broadcast_arrays(*components), axis=-1, dtype=float)


def unit(directions: Floats) -> Floats:
    return np.asarray(directions / np.sqrt(np.einsum("...i,...i", directions, directions))[..., None])


def random_directions(rng: np.random.Generator, *shape: int) -> Floats:
    """Unit vectors, uniform over the sphere."""
    return unit(rng.normal(size=(*shape, 3)))


def in_ball(rng: np.random.Generator, *shape: int) -> Floats:
    """Points that are uniform in the ball of radius 1."""
    return np.asarray(random_directions(rng, *shape) * np.cbrt(rng.random((*shape, 1))))
