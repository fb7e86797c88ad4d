"""A lens of spherical surfaces, traced from the film outwards (Kolb, Mitchell and Hanrahan 1995).

Lengths, axes, *field* and *pupil* are those of `core/scene/lens`.
"""

from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import floor, select, vec2, vec3
from core.device.math import TINY, normalize, safe_sqrt
from core.scene.lens.exit_pupil import RINGS
from core.shading.camera.aperture import Aperture
from core.shading.sampling.warps import in_disk

MIN_COSINE = 1e-3  # A ray that runs more across the lens than this is lost.
NEXT_POINT = (0.75487767, 0.56984029)  # The step of Roberts' R2 sequence, which spreads points evenly.


class LensRay(Record):
    """In the lens's own space."""

    origin: vec3
    direction: vec3
    weight: float  # 0 once the ray is blocked.


class Interface(Record):
    """A sphere between two media, which is a plane if it has no curvature."""

    z: float  # Of its vertex.
    curvature: float  # Positive if the centre lies towards the scene.
    eta: float  # The index on the film's side over that on the scene's.
    rim: float  # The radius of its opening.

    @func
    def refract(self, ray: LensRay) -> None:
        """Take the ray to the surface and through it, as in Welford's Aberrations of Optical Systems.

        Starting from the plane of the vertex keeps a nearly flat surface exact.
        """
        direction, curvature = ray.direction, self.curvature
        on_plane = ray.origin.xy + direction.xy * ((self.z - ray.origin.z) / max(direction.z, MIN_COSINE))
        f, g = curvature * on_plane.dot(on_plane), direction.z - curvature * on_plane.dot(direction.xy)
        cos_in = safe_sqrt(g * g - curvature * f)
        point = vec3(on_plane, 0.0) + direction * (f / max(g + cos_in, MIN_COSINE))
        normal = vec3(0.0, 0.0, 1.0) - curvature * point
        cos_out = safe_sqrt(1.0 - self.eta * self.eta * (1.0 - cos_in * cos_in))
        if min(direction.z, cos_in, g + cos_in, normal.z, cos_out) <= MIN_COSINE:
            ray.weight = 0.0
        ray.origin = point + vec3(0.0, 0.0, self.z)
        ray.direction = self.eta * direction + (cos_out - self.eta * cos_in) * normal


class PupilBound(Record):
    """An ellipse around the pupil of a ring's points on +x."""

    radii: vec2
    center: float
    padding: float


class RealLens(Record):
    interfaces: Array[Interface]  # From the film outwards.
    bounds: Array[PupilBound]  # By ring.
    count: int = 0
    stop: int = 0
    units: float = 0.0  # Of the scene, in a millimetre.

    # As in `Focusing`.
    film_distance: float = 0.0
    scale: float = 0.0
    spread: float = 0.0
    shift: float = 0.0

    # Rays carry light,
    carries_light: bool = False
    gain: float = 0.0  # It exposes the middle of the picture like a pinhole.
    samples_pupil: bool = False
    rear_radius: float = 0.0  # Of the disk that rays are aimed at otherwise.
    # or only ask what is there.
    tries: int = 0

    @func
    def sample(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        """A ray that leaves the front surface. Its origin is in the scene's units."""
        ray = LensRay.zero()
        if self.carries_light:  # noqa: SIM108 (An expression would run both.)
            ray = self._gather(field, u, aperture)
        else:
            ray = self._look(field, u, aperture)
        return LensRay(self.units * ray.origin, normalize(ray.direction), ray.weight)

    @func
    def _gather(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        """The weight estimates the film's irradiance, from the area that is sampled and the cos⁴ law."""
        aim, area = self._aim_at_pupil(field, u)
        if not self.samples_pupil or self.rear_radius**2 < area:
            aim, area = self.rear_radius * in_disk(u), self.rear_radius**2
        ray = self._from_film(field, aim)
        ray.weight = self.gain * area * ray.direction.z**4
        self._trace(ray, aperture, True)
        return ray

    @func
    def _look(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        """The first of `tries` rays to get through, with a weight of 1.

        After those comes one for the pupil's centre, which no rim stops, so that dark pixels get an answer.
        """
        ray = LensRay.zero()
        for attempt in range(self.tries + 1):
            shifted = u + attempt * vec2(NEXT_POINT)
            aim, _ = self._aim_at_pupil(field, shifted - floor(shifted))
            is_random = attempt < self.tries
            ray = self._from_film(field, select(is_random, aim, -self.shift * field))
            self._trace(ray, aperture, is_random)
            if ray.weight > 0.0:
                break
        return ray

    @func
    def _aim_at_pupil(self, field: vec2, u: vec2) -> tuple[vec2, float]:
        """A point in the plane of the rear vertex, and the area that it is uniform in, over π."""
        radius = sqrt(field.dot(field))
        bound = self.bounds[min(int(RINGS * radius / (1.0 + radius)), RINGS - 1)]
        point = vec2(bound.center, 0.0) + bound.radii * in_disk(u)
        outward = select(radius > 0.0, field / max(radius, TINY), vec2(1.0, 0.0))
        pupil = point.x * outward + point.y * vec2(-outward.y, outward.x)
        return self.spread * pupil - self.shift * field, bound.radii.x * bound.radii.y * self.spread**2

    @func
    def _from_film(self, field: vec2, aim: vec2) -> LensRay:
        """The lens turns the picture over, so the film's point lies opposite the field."""
        direction = normalize(vec3(aim + self.scale * field, self.film_distance))
        return LensRay(vec3(aim, self.interfaces[0].z), direction, 1.0)

    @func
    def _trace(self, ray: LensRay, aperture: Aperture, has_rims: bool) -> None:
        for index in range(self.count):
            if ray.weight == 0.0:
                break
            interface = self.interfaces[index]
            interface.refract(ray)
            opening = Aperture(select(index == self.stop, aperture.blades, 0), aperture.first_corner)
            if has_rims and not opening.contains(ray.origin.xy / interface.rim):
                ray.weight = 0.0
