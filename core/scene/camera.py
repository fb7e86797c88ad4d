"""Where the picture is taken from."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.scene.arrays import Floats, Vector

Lens = Literal["pinhole", "thin"]


@dataclass(frozen=True, kw_only=True)
class Camera:
    """A perspective camera in world space."""

    eye: Vector
    look_at: Vector
    up: Vector = (0.0, 1.0, 0.0)
    fov_y: float = 45.0  # The full vertical angle, in degrees.
    lens: Lens = "pinhole"
    aperture: float = 0.0  # The radius of a thin lens; a pinhole ignores it.
    focus: float | None = None  # The distance of the sharp plane; None keeps `look_at` sharp.
    aspect: float | None = None  # Width over height, where the file states one.
    name: str = ""

    @property
    def focus_distance(self) -> float:
        return math.dist(self.eye, self.look_at) if self.focus is None else self.focus

    def basis(self) -> tuple[Floats, Floats, Floats]:
        """The unit vectors right, up and forward. An `up` along the view is replaced by a world axis."""
        forward = np.subtract(self.look_at, self.eye) / math.dist(self.eye, self.look_at)
        right = np.cross(forward, self.up)
        if np.linalg.norm(right) <= 1e-6 * np.linalg.norm(self.up):
            right = np.cross(forward, (0, 0, -1) if abs(forward[1]) > 0.9 else (0, 1, 0))
        right /= np.linalg.norm(right)
        return right, np.cross(right, forward), forward
