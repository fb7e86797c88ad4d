"""A camera as the matrices of computer vision: a pose and intrinsics.

A pose takes camera space to world space. The axes of camera space follow a convention:

    "opencv"   x right, y down, z forward    also COLMAP and Open3D
    "opengl"   x right, y up, z backward     also Blender, glTF and NeRF

Intrinsics take OpenCV's camera space to pixels, counted right and down. `pixel_center` is where they put the
centre of the first pixel: 0.5 as in COLMAP, or 0 as in OpenCV's own calibration.
"""

import math
from typing import Any, Literal

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, as_vector
from core.scene.checks import as_floats, check_shape, check_values
from core.settings import RenderSettings

Convention = Literal["opencv", "opengl"]
SIGNS = {"opencv": (1, -1, 1), "opengl": (1, 1, -1)}  # From right, up and forward to x, y and z.
MAX_SHEAR = 1e-2  # Of a pose. Files round theirs to a few digits.
MAX_DRIFT = 0.5  # How many pixels it may move the image's edge, to take the pixels as square.


def pose_matrix(eye: Any, basis: tuple[Floats, Floats, Floats], convention: Convention) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = np.transpose(basis) * _signs(convention)
    pose[:3, 3] = eye
    return pose


def pose_fields(pose: Any, convention: Convention, distance: float) -> dict[str, Any]:
    """Give the fields of a `Camera` that looks at a point at that distance."""
    matrix = as_floats("a pose", pose).astype(float)
    if matrix.shape not in ((3, 4), (4, 4)):
        raise SceneError(f"a pose must have the shape (4, 4) or (3, 4), not {matrix.shape}")
    check_values("a pose", matrix)
    if not np.allclose(matrix[3:], (0, 0, 0, 1), atol=MAX_SHEAR):
        raise SceneError("a pose must have a last row of (0, 0, 0, 1); this one may be transposed")
    volume = np.linalg.det(matrix[:3, :3])
    rotation = matrix[:3, :3] / (np.cbrt(volume) or 1)
    if volume <= 0 or not np.allclose(rotation.T @ rotation, np.eye(3), atol=MAX_SHEAR):
        raise SceneError("a pose must turn and move the camera, and neither mirror, stretch nor shear it")
    _, up, forward = (rotation * _signs(convention)).T
    eye = matrix[:3, 3]
    return {"eye": as_vector(eye), "look_at": as_vector(eye + distance * forward), "up": as_vector(up)}


def intrinsic_matrix(
    half_height: float, shift: tuple[float, float], resolution: Any, pixel_center: float
) -> Floats:
    width, height = RenderSettings(resolution=resolution).resolution
    focal = height / 2 / half_height
    center_x = width / 2 - shift[0] * height + pixel_center - 0.5
    center_y = height / 2 + shift[1] * height + pixel_center - 0.5
    return np.array([(focal, 0, center_x), (0, focal, center_y), (0, 0, 1)])


def intrinsic_fields(intrinsics: Any, resolution: Any, pixel_center: float) -> dict[str, Any]:
    """Give the fields of a `Camera` for an image of that width and height."""
    if resolution is None:
        raise SceneError("intrinsics are in pixels, so they need the image's resolution too")
    width, height = RenderSettings(resolution=resolution).resolution
    matrix = as_floats("the intrinsics", intrinsics)
    check_shape("the intrinsics", matrix, 3, 3)
    check_values("the intrinsics", matrix)
    (focal_x, skew, center_x), (zero, focal_y, center_y), last_row = matrix.tolist()
    if min(focal_x, focal_y) <= 0 or [zero, *last_row] != [0, 0, 0, 1]:
        raise SceneError(
            "the intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0"
        )
    if (abs(focal_x - focal_y) * width + abs(skew) * height) / 2 > MAX_DRIFT * focal_y:
        stated = f"fx {focal_x:g}, fy {focal_y:g} and a skew of {skew:g}"
        raise SceneError(f"pixels are square, so the intrinsics cannot have {stated}")
    right = width / 2 - (center_x - pixel_center + 0.5)
    up = (center_y - pixel_center + 0.5) - height / 2
    return {
        "fov_y": 2 * math.degrees(math.atan(height / 2 / focal_y)),
        "shift": (right / height, up / height),
    }


def _signs(convention: Convention) -> tuple[int, int, int]:
    if convention not in SIGNS:
        raise SceneError(f"the convention must be {' or '.join(SIGNS)}, not {convention!r}")
    return SIGNS[convention]
