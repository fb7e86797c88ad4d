"""The camera."""

from core.device.language import vec2, vec3
from core.device.math import Matrix
from core.scene import Camera
from core.scene.arrays import Floats
from core.shading.camera import ThinLens


def upload_camera(camera: Camera, resolution: tuple[int, int]) -> ThinLens:
    width, height = resolution
    return ThinLens(
        eye=vec3(*camera.eye),
        basis=Matrix.of(camera.basis()),
        half_view=camera.half_height * vec2(width / height, 1),
        radius=camera.aperture if camera.lens == "thin" else 0.0,
        focus=camera.focus_distance,
        orthographic=bool(camera.view_height),
    )


def upload_ray(origin: Floats, direction: Floats) -> ThinLens:
    """A camera that sees along one ray."""
    return ThinLens(vec3(*origin), Matrix.of([direction] * 3), vec2(0.0), 0.0, 1.0, False)
