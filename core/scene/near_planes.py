"""Dropping the near planes of a file's cameras, where they hide nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.scene.arrays import Floats
from core.scene.camera import Camera
from core.scene.enclosure import faces_around
from core.scene.shapes import Mesh, SceneObject, rough_boxes_of

WIDEST_VIEW = 3.0  # The aspect of any image that a camera may be used for.


def without_idle_near_planes(cameras: Sequence[Camera], objects: Sequence[SceneObject]) -> tuple[Camera, ...]:
    """A rasteriser needs a near plane, so every file states one. Keep those that may hide something."""
    if not any(camera.near for camera in cameras):
        return tuple(cameras)
    boxes = rough_boxes_of(objects) if objects else (np.empty((0, 3)), np.empty((0, 3)))
    return tuple(c if c.near and _clips(c, objects, *boxes) else replace(c, near=0.0) for c in cameras)


def _clips(camera: Camera, objects: Sequence[SceneObject], lows: Floats, highs: Floats) -> bool:
    """Whether a face may reach into the box around the part of the view that is before the near plane."""
    basis = np.array(camera.basis())
    height = camera.half_height * (1 if camera.view_height else camera.near)
    half = np.array([(camera.aspect or WIDEST_VIEW) * height, height, camera.near / 2])
    half[:2] += 2 * height * np.abs(camera.shift)
    center = camera.eye + half[2] * basis[2]
    reach = half @ abs(basis)
    for index in np.flatnonzero(((lows <= center + reach) & (highs >= center - reach)).all(axis=1)).tolist():
        if not isinstance(objects[index].shape, Mesh):
            return True
        for corners in faces_around(objects[index], center):
            # The box's axes, or the face's normal, may separate the two.
            local = corners @ basis.T
            a, b, c = local[:, ((local.min(axis=0) < half) & (local.max(axis=0) > -half)).all(axis=1)]
            normals = np.cross(b - a, c - a)
            if (abs((a * normals).sum(axis=1)) < abs(normals) @ half).any():
                return True
    return False
