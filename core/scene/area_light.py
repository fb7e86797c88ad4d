"""Area lights: a flat rectangle or disc that glows on one side, as a softbox does."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, Vector, as_vector
from core.scene.checks import ROUNDING, as_floats, check_positive, settle_vector
from core.scene.lights import DOWN, LocalLight, settle_direction, unit_axis

AreaShape = Literal["rectangle", "disc"]
AREA_SHAPES: tuple[AreaShape, ...] = get_args(AreaShape)
SCALE_DIGITS = 12  # A rotation must not change a size by its own rounding.


@dataclass(frozen=True, kw_only=True)
class AreaLight(LocalLight):
    """Its `intensity` is a radiance. It casts no shadow, and shows in reflections whether `visible` or not.

    One number may be given for `size`: the side of a square, or the diameter of a disc.
    """

    has_record = False

    shape: AreaShape = "rectangle"
    size: tuple[float, float] = (1.0, 1.0)  # Its width and its height.
    direction: Vector = DOWN  # That its glowing side faces.
    up: Vector = (0.0, 1.0, 0.0)  # Its height lies as near to this as it can. Failing that, it lies along Z.
    visible: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shape not in AREA_SHAPES:
            raise SceneError(f"an area light's shape must be {' or '.join(AREA_SHAPES)}, not {self.shape!r}")
        if (sides := as_floats("an area light's size", self.size)).size == 1:
            object.__setattr__(self, "size", sides.repeat(2))
        settle_vector(self, "size", "an area light's size", length=2)
        for side in self.size:
            check_positive("an area light's size", side)
        settle_direction(self)
        settle_direction(self, "up")

    @property
    def kind(self) -> str:
        return self.shape

    @property
    def axis(self) -> Vector:
        return self.direction

    @property
    def has_bulb(self) -> bool:
        return True

    @property
    def bounding_radius(self) -> float:
        return max(self.size) / 2 if self.shape == "disc" else math.hypot(*self.size) / 2

    @property
    def area(self) -> float:
        return math.prod(self.size) * (math.pi / 4 if self.shape == "disc" else 1)

    def axes(self) -> Floats:
        """Give a rotation whose columns lie along its width, its height and its direction."""
        normal = unit_axis(self)
        across = np.cross(self._usable_up(), normal)
        across /= np.linalg.norm(across)
        return np.column_stack([across, np.cross(normal, across), normal])

    def transformed(self, transform: Floats) -> Self:
        """It scales as an object that glows does, and keeps its radiance. A shear leaves it unsheared."""
        moved = super().transformed(transform)
        linear = transform[:3, :3]
        if np.array_equal(linear, np.eye(3)):
            return moved
        across, along, normal = (linear @ self.axes()).T
        facing = np.cross(across, along)
        if not (growth := np.linalg.norm(facing)) > 0:
            raise SceneError("the transform has a scale of zero, which flattens the light")
        facing *= math.copysign(1 / growth, facing @ normal)

        height_scale = np.linalg.norm(along)
        width, height = (
            side * float(f"{scale:.{SCALE_DIGITS}g}")
            for side, scale in zip(self.size, (growth / height_scale, height_scale), strict=True)
        )
        up = as_vector(along / height_scale)
        return replace(moved, size=(width, height), direction=as_vector(facing), up=up)

    def _usable_up(self) -> Floats:
        candidates = np.array([np.divide(self.up, math.hypot(*self.up)), (0, 0, -1), (0, 1, 0)])
        sines = np.linalg.norm(np.cross(candidates, unit_axis(self)), axis=1)
        return np.asarray(candidates[np.argmax(sines > ROUNDING)])
