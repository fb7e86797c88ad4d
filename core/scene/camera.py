"""Where the picture is taken from."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, Vector
from core.scene.checks import LARGEST, check_number, check_positive, check_vector

Lens = Literal["pinhole", "thin"]
LENSES: tuple[Lens, ...] = get_args(Lens)


@dataclass(frozen=True, kw_only=True)
class Camera:
    """A camera in world space."""

    eye: Vector
    look_at: Vector
    up: Vector = (0.0, 1.0, 0.0)
    fov_y: float = 45.0  # The full vertical angle, in degrees.
    view_height: float | None = None  # If set, the view is orthographic and this high, and `fov_y` is unused.
    lens: Lens = "pinhole"
    aperture: float = 0.0  # The radius of a thin lens; a pinhole ignores it.
    focus: float | None = None  # The distance of the sharp plane; None keeps `look_at` sharp.
    aspect: float | None = None  # Width over height, where the file states one.
    name: str = ""

    def __post_init__(self) -> None:
        check_vector("the eye", self.eye)
        check_vector("the point to look at", self.look_at)
        check_vector("the up direction", self.up)
        if math.dist(self.eye, self.look_at) < 1 / LARGEST:
            raise SceneError("the eye and the point to look at are the same, so the view has no direction")
        if not 0 < self.fov_y < 180:
            raise SceneError(f"the field of view must be above 0 and below 180 degrees, not {self.fov_y}")
        if self.view_height is not None:
            check_positive("the height of an orthographic view", self.view_height)
        if self.lens not in LENSES:
            raise SceneError(f"the lens must be {' or '.join(LENSES)}, not {self.lens!r}")
        check_number("the aperture", self.aperture, low=0)
        if self.focus is not None:
            check_positive("the focus distance", self.focus)
        if self.aspect is not None:
            check_positive("the aspect ratio", self.aspect)

    @property
    def focus_distance(self) -> float:
        return math.dist(self.eye, self.look_at) if self.focus is None else self.focus

    @property
    def half_height(self) -> float:
        """Of the picture, at distance 1."""
        return self.view_height / 2 if self.view_height else math.tan(math.radians(self.fov_y) / 2)

    @property
    def up_is_along_view(self) -> bool:
        """Whether `up` fails to say which way is up in the image."""
        view = np.subtract(self.look_at, self.eye)
        return math.hypot(*_cross(view, self.up)) <= 1e-6 * math.hypot(*view) * math.hypot(*self.up)

    def ray(self, x: float, y: float, aspect: float) -> tuple[Floats, Floats]:
        """The origin and unit direction, through the lens's centre, for a point from (0, 0) to (1, 1)."""
        right, up, forward = self.basis()
        offset = self.half_height * ((2 * x - 1) * aspect * right + (1 - 2 * y) * up)
        if self.view_height:
            return self.eye + offset, forward
        return np.array(self.eye, float), (forward + offset) / math.hypot(1, *offset)

    def basis(self) -> tuple[Floats, Floats, Floats]:
        """The unit vectors right, up and forward. An `up` along the view is replaced by a world axis."""
        forward = np.subtract(self.look_at, self.eye) / math.dist(self.eye, self.look_at)
        up = self.up
        if self.up_is_along_view:
            up = (0, 0, -1) if abs(forward[1]) > 0.9 else (0, 1, 0)
        right = _cross(forward, up)
        right /= math.hypot(*right)
        return right, _cross(right, forward), forward


def _cross(a: Floats | Vector, b: Floats | Vector) -> Floats:
    """numpy's takes many times as long, and a moving camera asks several times a frame."""
    (ax, ay, az), (bx, by, bz) = a, b
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], float)
