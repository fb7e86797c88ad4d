"""The camera. Its lens turns a *field*, the point of the picture at distance 1, into a ray."""

from core.bvh.ray import Ray
from core.device import Record, Static, func
from core.device.language import select, static, vec2, vec3
from core.device.math import HUGE, Matrix, normalize
from core.shading.camera.aperture import Aperture
from core.shading.camera.real_lens import LensRay, RealLens


class ThinLens(Record):
    """A pinhole is a thin lens of radius zero."""

    radius: float
    focus: float
    orthographic: bool  # Each point of the picture then has a lens of its own, straight behind it.

    @func
    def sample(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        center, on_lens = select(self.orthographic, field, 0.0), self.radius * aperture.sample(u)
        # All rays through one point of the film meet on the plane of focus.
        direction = normalize(vec3(field - center - on_lens / self.focus, 1.0))
        return LensRay(vec3(center + on_lens, 0.0), direction, 1.0)


class DeviceCamera(Record):
    eye: vec3
    basis: Matrix  # Right, up and forward.
    half_view: vec2  # Half the width and height of the picture, at distance 1.
    aperture: Aperture
    thin: ThinLens
    real: RealLens
    is_real: Static[bool]  # Which of the two it has. The other is never compiled.

    @func
    def ray(self, film: vec2, u: vec2) -> tuple[Ray, float]:
        """The ray for a point of the picture, from (0, 0) at the top left to (1, 1), and its weight.

        That is 0 if the lens blocks it.
        """
        field = self.half_view * vec2(2.0 * film.x - 1.0, 1.0 - 2.0 * film.y)
        ray = LensRay.zero()
        if static(self.is_real):
            ray = self.real.sample(field, u, self.aperture)
        else:
            ray = self.thin.sample(field, u, self.aperture)
        origin = self.eye + self.basis.transposed_times(ray.origin)
        return Ray(origin, self.basis.transposed_times(ray.direction), HUGE), ray.weight
