"""Where points of the scene appear in the window."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.scene import Camera
from core.scene.arrays import Floats
from core.scene.lens.distortion import distortion

NEAR, FAR = 0.1, 100.0  # In the units of `View.matrices`. They only have to bracket the gizmo.


@dataclass(frozen=True)
class View:
    """A camera whose image has this size, and this top left corner in the window."""

    camera: Camera
    width: float
    height: float
    left: float = 0.0
    top: float = 0.0

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's place in the window, and its depth. The place is void unless that is positive."""
        basis = np.array(self.camera.basis())
        x, y, depths = basis @ points.T - (basis @ self.camera.eye)[:, None]  # Long rows are far quicker.
        scales = self.height / np.maximum(self.span_at(depths), 1e-30) * self._distortion(x, y, depths)
        axis_x = self.left + self.width / 2 - self.camera.shift[0] * self.height
        axis_y = self.top + self.height / 2 + self.camera.shift[1] * self.height
        return np.array([axis_x + x * scales, axis_y - y * scales]).T, depths

    def shows(self, places: Floats, depths: Floats) -> NDArray[np.bool_]:
        """Which of the projected points are in the image."""
        x, y = (places - (self.left, self.top)).T
        return np.asarray((depths > 0) & (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height))

    def span_at(self, depths: Floats) -> Floats:
        """How much of the scene the image's height takes in, at each depth."""
        if self.camera.view_height is not None:
            return np.full_like(depths, self.camera.view_height)
        return depths * (2 * self.camera.half_height)

    def unit_at(self, point: Floats) -> float:
        """A length of the order of what is seen around `point`."""
        return self.camera.view_height or max(math.dist(point, self.camera.eye), 1e-12)

    def matrices(self, origin: Floats, unit: float) -> tuple[Floats, Floats]:
        """OpenGL's view and projection for a space with this origin and unit, in which float32 suffices."""
        right, up, forward = self.camera.basis()
        view, projection = np.eye(4), np.zeros((4, 4))
        view[:3, :3] = right, up, -forward
        view[:3, 3] = view[:3, :3] @ (origin - self.camera.eye) / unit
        if self.camera.view_height is None:
            # A matrix cannot distort, but it can put the origin where the lens does.
            x, y, z = view[:3, 3:]
            zoom = np.asarray(self._distortion(x, y, -z)).item() / self.camera.half_height
            projection[2:, 2:] = ((FAR + NEAR) / (NEAR - FAR), 2 * FAR * NEAR / (NEAR - FAR)), (-1, 0)
        else:
            zoom = 2 * unit / self.camera.view_height
            view[2, 3] = -FAR / 2  # Depth makes no difference to the picture.
            projection[2:, 2:] = (2 / (NEAR - FAR), (FAR + NEAR) / (NEAR - FAR)), (0, 1)
        projection[0, 0], projection[1, 1] = zoom * self.height / self.width, zoom
        # The lens shift is in clip space, where w is 1.
        shift = np.multiply(self.camera.shift, (2 * self.height / self.width, 2))
        projection[:2] -= np.outer(shift, projection[3])
        return view, projection

    def _distortion(self, x: Floats, y: Floats, depths: Floats) -> Floats | float:
        """How many times as far from the axis a real lens shows each point as a pinhole would."""
        if not (lens := self.camera.real_lens):
            return 1.0
        angles = np.clip(np.arctan2(np.hypot(x, y), depths), 1e-6, 1.57)
        return np.asarray(distortion(lens).field_of(angles) / np.tan(angles))
