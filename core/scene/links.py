"""Light linking. A light is in one group, and an object's mask has a bit for each group that lights it.

Group 0, which holds the environment, lights everything whatever a mask says.
"""

from numbers import Integral

from core.errors import SceneError

GROUPS = 32
ALL_GROUPS = 2**GROUPS - 1


def check_group(group: int) -> None:
    _check("a light group", group, GROUPS - 1)


def check_mask(mask: int) -> None:
    _check("a light mask", mask, ALL_GROUPS)


def _check(what: str, value: int, most: int) -> None:
    if not (isinstance(value, int | Integral) and 0 <= value <= most):
        raise SceneError(f"{what} must be a whole number from 0 to {most}, not {value!r}")
