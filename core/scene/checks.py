"""Checks that the parts of a scene run on themselves. Each is written so that NaN fails it.

Those named `settle_…` also turn what a user may give for a field, such as a list, into the field's own type.
"""

from numbers import Real
from types import UnionType
from typing import Any, cast

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, Integers
from core.scene.tensors import is_tensor, to_numpy

LARGEST = 1e18  # Devices work in float32, where the square of a number must still be finite.
ROUNDING = 1e-6  # The relative error that a few steps of float32 arithmetic leave.
PLAIN_NUMBERS = frozenset({float, int, np.float64})  # A type is far quicker to look up than to test.


def as_number(what: str, value: Any) -> float:
    """A random draw may be an array or a tensor of one number."""
    if type(value) in PLAIN_NUMBERS or isinstance(value, Real):
        return cast(float, value)
    if not hasattr(value, "__dlpack__") and not isinstance(value, np.bool_):
        raise SceneError(f"{what} must be a number, not {type(value).__name__}")
    if (array := as_array(what, value)).size != 1:
        raise SceneError(f"{what} must be one number, not an array of the shape {array.shape}")
    return cast(float, array.item())


def settle_scalar(part: object, field: str, what: str) -> float:
    value: float = getattr(part, field)
    if type(value) not in PLAIN_NUMBERS:
        value = as_number(what, value)
        object.__setattr__(part, field, value)
    return value


def check_number(what: str, value: float, low: float = -LARGEST, high: float = LARGEST) -> None:
    if not low <= as_number(what, value) <= high:
        raise SceneError(f"{what} must be from {low:g} to {high:g}, not {value}")


def snap_to_range(value: float, low: float, high: float) -> float:
    """A value that only rounding has put outside the range becomes its end. Any other is left as it is.

    An end of 0 has no size of its own, so there the rounding is that of 1.
    """
    if low - ROUNDING * abs(low or 1) <= value < low:
        return low
    if high < value <= high + ROUNDING * abs(high or 1):
        return high
    return value


def settle_number(part: object, field: str, what: str, low: float, high: float) -> None:
    value = settle_scalar(part, field, what)
    if not low <= value <= high:
        value = snap_to_range(value, low, high)
        check_number(what, value, low, high)
        object.__setattr__(part, field, float(value))


def check_positive(what: str, value: float) -> None:
    if not 0 < as_number(what, value) <= LARGEST:
        raise SceneError(f"{what} must be above 0 and at most {LARGEST:g}, not {value}")


def check_type(what: str, value: object, kind: type | UnionType, expected: str) -> None:
    if not isinstance(value, kind):
        raise SceneError(f"{what} must be {expected}, not {type(value).__name__}")


def settle_switch(part: object, field: str, what: str) -> None:
    """A comparison of arrays gives numpy's own booleans, which are no JSON."""
    if type(value := getattr(part, field)) is not bool:
        check_type(what, value, np.bool_, "True or False")
        object.__setattr__(part, field, bool(value))


def settle_vector(part: object, field: str, what: str, low: float = -LARGEST, length: int = 3) -> None:
    """A tuple can be compared and hashed, and cannot change after it was checked."""
    value = getattr(part, field)
    if type(value) is not tuple:
        value = tuple(as_floats(what, value).ravel().tolist())
        object.__setattr__(part, field, value)
    elif not PLAIN_NUMBERS.issuperset(map(type, value)):
        value = tuple(as_number(f"each component of {what}", component) for component in value)
        object.__setattr__(part, field, value)
    if len(value) != length:
        raise SceneError(f"{what} must have {length} components, not {len(value)}")
    for component in value:
        check_number(f"each component of {what}", component, low)


def settle_color(part: object, field: str, what: str) -> None:
    """One number is a grey. A change of colour space in float32 can leave a channel just below 0."""
    try:
        settle_vector(part, field, what, low=0)
    except SceneError:
        channels = as_floats(what, getattr(part, field)).ravel().tolist()
        if len(channels) == 1:
            channels *= 3
        object.__setattr__(part, field, tuple(snap_to_range(channel, 0.0, LARGEST) for channel in channels))
        settle_vector(part, field, what, low=0)


def settle_floats(part: object, field: str, what: str, *shape: int | None) -> Floats:
    array: Floats = getattr(part, field)
    if type(array) is not np.ndarray or array.dtype.char not in "fd":  # Loaders give a million that are.
        array = as_floats(what, array)
        object.__setattr__(part, field, array)
    check_shape(what, array, *shape)
    return array


def as_array(what: str, value: Any) -> np.ndarray:
    """An array is not copied, unless it is on another device."""
    if is_tensor(value):
        try:
            value = to_numpy(value)
        except (BufferError, RuntimeError, TypeError) as error:
            raise SceneError(f"{what} cannot be read through DLPack: {error}") from error
    try:
        array = np.asarray(value)
    except ValueError:
        raise SceneError(f"{what} must have rows of equal length") from None
    if array.dtype.kind not in "biuf":
        raise SceneError(f"{what} must hold only real numbers")
    return array


def as_floats(what: str, value: Any) -> Floats:
    array = as_array(what, value)
    return array if array.dtype.char in "fd" else array.astype(float)


def check_shape(what: str, array: np.ndarray, *shape: int | None) -> None:
    """None, which may stand for the first lengths, is any length but 0."""
    if array.shape == shape:
        return
    free = shape.count(None)
    if array.ndim != len(shape) or array.size == 0 or array.shape[free:] != shape[free:]:
        wanted = ", ".join(str(length or "1 or more") for length in shape)
        raise SceneError(f"{what} must have the shape ({wanted}), not {array.shape}")


def extremes(array: np.ndarray) -> tuple[float, float]:
    """The least and the greatest value; NaN if there is one. Python's numbers compare alike for all types."""
    # A scene may have a million small arrays, for which `min` and `max` take several times as long.
    return array.item(array.argmin()), array.item(array.argmax())


def is_within(array: Floats, low: float = -LARGEST) -> bool:
    least, greatest = extremes(array)
    return least >= low and greatest <= LARGEST


def check_values(what: str, array: Floats, low: float = -LARGEST) -> None:
    if not is_within(array, low):
        raise SceneError(f"{what} must hold finite numbers from {low:g} to {LARGEST:g}")


def check_indices(indices: Integers, count: int) -> None:
    if indices.dtype.kind not in "iu":
        raise SceneError(f"indices must be integers, not {indices.dtype}")
    for index in extremes(indices):
        if not 0 <= index < count:
            raise SceneError(f"index {index} is out of range: there are {count} vertices")
