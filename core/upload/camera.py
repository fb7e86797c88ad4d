"""From a scene's `Camera` to the record that kernels read."""

import math

from core.device.language import vec2, vec3
from core.device.math import Matrix
from core.scene import Camera
from core.scene.arrays import Floats
from core.settings import RenderSettings
from core.shading.camera.aperture import Aperture
from core.shading.camera.camera import DeviceCamera, ThinLens
from core.upload.real_lens import NO_LENS, Purpose, upload_real_lens

ROUND = Aperture(0, 0.0)


def upload_camera(camera: Camera, settings: RenderSettings, purpose: Purpose = "image") -> DeviceCamera:
    width, height = settings.resolution
    half_view = camera.half_height * vec2(width / height, 1)
    lens = camera.real_lens
    radius = camera.aperture_radius if camera.lens == "thin" and purpose != "ids" else 0.0
    real = NO_LENS
    if lens:
        farthest_corner = math.hypot(*(half_view + vec2(*map(abs, camera.view_center))))
        real = upload_real_lens(lens, camera, farthest_corner, settings, purpose)
    return DeviceCamera(
        eye=vec3(*camera.eye),
        basis=Matrix.of(camera.basis()),
        half_view=half_view,
        center=vec2(*camera.view_center),
        near=camera.near,
        aperture=Aperture(camera.blades, math.radians((90 + camera.blade_rotation) % 360)),
        thin=ThinLens(radius, camera.focus_distance, orthographic=bool(camera.view_height)),
        real=real,
        is_real=lens is not None,
    )


def upload_ray(origin: Floats, direction: Floats) -> DeviceCamera:
    """Make a camera that sees along one ray."""
    basis = Matrix.of([direction] * 3)
    pinhole = ThinLens(0.0, 1.0, False)
    return DeviceCamera(vec3(*origin), basis, vec2(0.0), vec2(0.0), 0.0, ROUND, pinhole, NO_LENS, False)
