"""The camera."""

import math

from core.device.language import vec2, vec3
from core.device.math import Matrix
from core.scene import Camera
from core.shading.camera import ThinLens


def upload_camera(camera: Camera, resolution: tuple[int, int]) -> ThinLens:
    width, height = resolution
    half_height = camera.view_height / 2 if camera.view_height else math.tan(math.radians(camera.fov_y) / 2)
    return ThinLens(
        eye=vec3(*camera.eye),
        basis=Matrix.of(camera.basis()),
        half_view=vec2(half_height * width / height, half_height),
        radius=camera.aperture if camera.lens == "thin" else 0.0,
        focus=camera.focus_distance,
        orthographic=bool(camera.view_height),
    )
