"""Values that vary over a surface: images, and arithmetic on them that waits until they are baked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from core.formats.limits import Limit
from core.scene import Wrap
from core.scene.arrays import Color, Floats, Vector, as_vector

TERMS = Limit(400, "terms in the textures of one parameter")
Plane = tuple[tuple[float, ...], ...]  # Two rows that make UVs of (x, y, z, 1), in the file's space.


@dataclass(frozen=True)
class Layout:
    """How an image lies on a surface. As in a `Texture`, v runs from the top."""

    transform: tuple[Vector, Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    wrap: Wrap = Wrap.REPEAT
    nearest: bool = False
    plane: Plane | None = None  # In place of the mesh's own UVs.


@dataclass(frozen=True)
class Image:
    file: Path | None  # Without one it is a checkerboard of 2×2 texels, with 0 at the top left.
    layout: Layout
    gamma: float | None = None  # Of 8-bit texels. None is sRGB.
    # "mask" is the alpha if there is any, and else the mean of the colours.
    channels: Literal["rgb", "luminance", "mask"] = "rgb"


@dataclass(frozen=True)
class Formula:
    function: Callable[..., Any]  # Of arrays. It treats each channel by itself.
    operands: tuple["Pattern", ...]

    @cached_property
    def terms(self) -> int:
        return 1 + sum(operand.terms if isinstance(operand, Formula) else 1 for operand in self.operands)


Pattern = float | Color | Image | Formula


def apply(function: Callable[..., Any], *operands: Pattern) -> Pattern:
    """Give a function of patterns. That of constants is worked out at once."""
    formula = Formula(function, operands)
    TERMS.check(formula.terms)
    return formula if any(map(varies, operands)) else typical_color(formula)


def product(first: Pattern, second: Pattern) -> Pattern:
    return first if second == 1 else apply(np.multiply, first, second)


def blend(first: Pattern, second: Pattern, amount: Pattern) -> Pattern:
    return first if first == second else apply(_blend, first, second, amount)


def in_grey(pattern: Pattern) -> Pattern:
    """Give a pattern as one number, which is the luminance of its images."""
    if isinstance(pattern, Formula):
        return Formula(pattern.function, tuple(map(in_grey, pattern.operands)))
    return replace(pattern, channels="luminance") if isinstance(pattern, Image) else typical(pattern)


def varies(pattern: Pattern) -> bool:
    return isinstance(pattern, Image | Formula)


def images_in(pattern: Pattern) -> list[Image]:
    if isinstance(pattern, Formula):
        return list(dict.fromkeys(image for operand in pattern.operands for image in images_in(operand)))
    return [pattern] if isinstance(pattern, Image) else []


def evaluate(pattern: Pattern, look_up: Callable[[Image], Floats]) -> Floats:
    """Give the pattern's values. Like those of `look_up`, their last axis has one channel or three."""
    if isinstance(pattern, Image):
        return look_up(pattern)
    if isinstance(pattern, Formula):
        return np.asarray(pattern.function(*(evaluate(operand, look_up) for operand in pattern.operands)))
    return np.array(pattern, float, ndmin=1)


def typical_color(pattern: Pattern) -> Color:
    """Give a constant as it is, and another pattern as it would be if its images were mid-grey."""
    return as_vector(np.broadcast_to(evaluate(pattern, lambda _: np.array([0.5])), 3))


def typical(pattern: Pattern) -> float:
    red, green, blue = typical_color(pattern)
    return red if red == green == blue else (red + green + blue) / 3


def _blend(first: Floats, second: Floats, amount: Floats) -> Floats:
    return first * (1 - amount) + second * amount
