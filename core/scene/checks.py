"""Checks that the parts of a scene run on themselves. Each is written so that NaN fails it."""

from collections.abc import Sequence

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, Integers

LARGEST = 1e18  # Devices work in float32, where the square of a number must still be finite.


def check_number(what: str, value: float, low: float = -LARGEST, high: float = LARGEST) -> None:
    if not low <= value <= high:
        raise SceneError(f"{what} must be from {low:g} to {high:g}, not {value}")


def check_positive(what: str, value: float) -> None:
    if not 0 < value <= LARGEST:
        raise SceneError(f"{what} must be above 0 and at most {LARGEST:g}, not {value}")


def check_vector(what: str, value: Sequence[float], low: float = -LARGEST) -> None:
    if len(value) != 3:
        raise SceneError(f"{what} must have 3 components, not {len(value)}")
    for component in value:
        check_number(f"each component of {what}", component, low)


def check_color(what: str, value: Sequence[float]) -> None:
    check_vector(what, value, low=0)


def check_shape(what: str, array: np.ndarray, *shape: int | None) -> None:
    """None stands for any length but 0."""
    lengths_match = (
        have == want if want else have > 0 for have, want in zip(array.shape, shape, strict=True)
    )
    if array.ndim != len(shape) or not all(lengths_match):
        wanted = ", ".join(str(length or "1 or more") for length in shape)
        raise SceneError(f"{what} must have the shape ({wanted}), not {array.shape}")


def check_values(what: str, array: Floats, low: float = -LARGEST) -> None:
    # The bounds are compared in double precision, where they are the same for every type of array.
    if not (float(array.min()) >= low and float(array.max()) <= LARGEST):
        raise SceneError(f"{what} must hold finite numbers from {low:g} to {LARGEST:g}")


def check_indices(indices: Integers, count: int) -> None:
    if indices.dtype.kind not in "iu":
        raise SceneError(f"indices must be integers, not {indices.dtype}")
    for index in (indices.min(), indices.max()):
        if not 0 <= index < count:
            raise SceneError(f"index {index} is out of range: there are {count} vertices")
