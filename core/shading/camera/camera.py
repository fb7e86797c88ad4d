"""The camera, which turns a point of the film into a ray.

Lenses work in camera space: x is right, y is up and z is forward. A *field* is a point of the picture on the
plane z = 1.
"""

from core.bvh.ray import Ray
from core.device import Record, Static, func
from core.device.language import select, static, vec2, vec3
from core.device.math import HUGE, TINY, Matrix, normalize
from core.shading.camera.aperture import Aperture
from core.shading.camera.real_lens import LensRay, RealLens


class ThinLens(Record):
    """The thin lens model of depth of field. A pinhole is a thin lens of radius zero."""

    radius: float
    focus: float  # The distance to the plane of focus.
    orthographic: bool  # Each point of the picture then has a lens of its own, straight behind it.

    @func
    def sample(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        center = select(self.orthographic, field, 0.0)
        on_lens = self.radius * aperture.sample(u)
        # All rays through one point of the film meet on the plane of focus.
        direction = normalize(vec3(field - center - on_lens / self.focus, 1.0))
        return LensRay(vec3(center + on_lens, 0.0), direction, 1.0)


class DeviceCamera(Record):
    eye: vec3
    basis: Matrix  # From world space to camera space: its rows are right, up and forward.
    half_view: vec2  # Half the width and height of the picture, at distance 1.
    center: vec2  # The field in the middle of the picture, which lens shift moves off the axis.
    near: float  # The depth at which rays start, or 0 to start on the lens.
    aperture: Aperture
    thin: ThinLens
    real: RealLens
    is_real: Static[bool]  # Which of the two lenses it has. The other is never compiled.

    @func
    def ray(self, film: vec2, u: vec2) -> tuple[Ray, float]:
        """Generate a ray in world space and its weight, which is 0 if the lens blocks it.

        `film` runs from (0, 0) at the top left to (1, 1), and `u` samples the lens.
        """
        field = self._field(film)
        ray = LensRay.zero()
        if static(self.is_real):
            ray = self.real.sample(field, u, self.aperture)
        else:
            ray = self.thin.sample(field, u, self.aperture)
        if self.near > 0.0:
            ray.origin += ray.direction * (max(self.near - ray.origin.z, 0.0) / max(ray.direction.z, TINY))
        origin = self.eye + self.basis.transposed_times(ray.origin)
        return Ray(origin, self.basis.transposed_times(ray.direction), HUGE), ray.weight

    @func
    def vignetting(self, film: vec2, u: vec2) -> float:
        """Give the weight that `ray` leaves out, when a real lens renders a matte."""
        return self.real.sample_weighted(self._field(film), u, self.aperture).weight

    @func
    def film(self, on_lens: vec3, direction: vec3) -> vec2:
        """The point of the film whose ray this is, in world space. It needs a thin lens in perspective."""
        local = self.basis.times(direction)
        field = local.xy / max(local.z, TINY) + self.basis.times(on_lens - self.eye).xy / self.thin.focus
        return 0.5 + vec2(0.5, -0.5) * (field - self.center) / self.half_view

    @func
    def _field(self, film: vec2) -> vec2:
        return self.center + self.half_view * vec2(2.0 * film.x - 1.0, 1.0 - 2.0 * film.y)
