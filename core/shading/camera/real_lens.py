"""A lens of spherical surfaces, traced from the film outwards (Kolb, Mitchell and Hanrahan 1995).

Lengths, axes, *field* and *pupil* are those of `core/scene/lens`.
"""

from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import bit_cast, select, u32, uvec4, vec2, vec3
from core.device.math import TINY, normalize, safe_sqrt
from core.scene.lens.exit_pupil import RINGS
from core.shading.camera.aperture import Aperture
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.sampling.warps import in_disk

MIN_COSINE = 1e-3  # A ray that runs more across the lens than this is lost.


class LensRay(Record):
    """A ray in camera space."""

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
        """Changes `ray`: moves it to the surface and refracts it, or sets its weight to 0 if it cannot pass.

        The formulas are those of Welford's Aberrations of Optical Systems. Starting from the plane of the
        vertex keeps a nearly flat surface exact.
        """
        direction = ray.direction
        curvature = self.curvature

        # Intersect the plane of the vertex, and from there the sphere.
        on_plane = ray.origin.xy + direction.xy * ((self.z - ray.origin.z) / max(direction.z, MIN_COSINE))
        f = curvature * on_plane.dot(on_plane)
        g = direction.z - curvature * on_plane.dot(direction.xy)
        cos_in = safe_sqrt(g * g - curvature * f)
        point = vec3(on_plane, 0.0) + direction * (f / max(g + cos_in, MIN_COSINE))

        # Refract by Snell's law. A miss, or total internal reflection, leaves a cosine of 0.
        normal = vec3(0.0, 0.0, 1.0) - curvature * point
        cos_out = safe_sqrt(1.0 - self.eta * self.eta * (1.0 - cos_in * cos_in))
        if min(direction.z, cos_in, g + cos_in, normal.z, cos_out) <= MIN_COSINE:
            ray.weight = 0.0
        ray.origin = point + vec3(0.0, 0.0, self.z)
        ray.direction = self.eta * direction + (cos_out - self.eta * cos_in) * normal


class PupilBound(Record):
    """An ellipse that bounds the exit pupil, for the points of one ring of the film that lie on +x."""

    radii: vec2
    center: float
    padding: float


class RealLens(Record):
    interfaces: Array[Interface]  # From the film outwards.
    bounds: Array[PupilBound]  # By ring.
    count: int = 0  # Of the interfaces.
    stop: int = 0  # The index of the aperture stop among them.
    units: float = 0.0  # Scene units in a millimetre.

    # As in `Focusing`.
    film_distance: float = 0.0
    scale: float = 0.0
    spread: float = 0.0
    shift: float = 0.0

    # For the image, whose rays are weighted.
    carries_light: bool = False
    gain: float = 0.0  # It exposes the centre of the picture as a pinhole does.
    samples_pupil: bool = False  # Whether rays aim at the exit pupil's bound, or at the whole rear element.
    rear_radius: float = 0.0  # Of the disk that stands for the rear element.

    # For a G-buffer, whose rays are not, and for an image with alpha, which `vignette` weighs afterwards.
    is_for_matte: bool = False
    tries: int = 0

    @func
    def sample(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        """Sample a ray that leaves the front element. Its origin is in scene units."""
        ray = LensRay.zero()
        if self.carries_light:
            ray = self.sample_weighted(field, u, aperture)
        if self.is_for_matte and ray.weight > 0.0:
            ray.weight = 1.0
        elif self.is_for_matte or not self.carries_light:
            ray = self._sample_unblocked(field, u, aperture)
        return LensRay(self.units * ray.origin, normalize(ray.direction), ray.weight)

    @func
    def sample_weighted(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        """Sample a ray whose weight estimates the irradiance, from the sampled area and the cos⁴ law."""
        target, area = self._sample_exit_pupil(field, u)
        if not self.samples_pupil or self.rear_radius**2 < area:
            target = self.rear_radius * in_disk(u)
            area = self.rear_radius**2
        ray = self._from_film(field, target)
        ray.weight = self.gain * area * ray.direction.z**4
        self._trace(ray, aperture, True)
        return ray

    @func
    def _sample_unblocked(self, field: vec2, u: vec2, aperture: Aperture) -> LensRay:
        """Give the first of `tries` rays to get through, with a weight of 1.

        After those comes the chief ray, through the pupil's centre. No rim stops it, so that vignetted pixels
        get an answer too.
        """
        ray = LensRay.zero()
        for attempt in range(self.tries + 1):
            # Tries are independent, or the one that gets through would not be uniform. A matte has used `u`.
            fresh = to_unit_interval(hashed(uvec4(bit_cast(u.x, u32), bit_cast(u.y, u32), u32(attempt), 0)))
            is_first = attempt == 0 and not self.is_for_matte
            target, _ = self._sample_exit_pupil(field, select(is_first, u, fresh.xy))
            is_random = attempt < self.tries
            ray = self._from_film(field, select(is_random, target, -self.shift * field))
            self._trace(ray, aperture, is_random)
            if ray.weight > 0.0:
                break
        return ray

    @func
    def _sample_exit_pupil(self, field: vec2, u: vec2) -> tuple[vec2, float]:
        """Sample a point in the plane of the rear vertex uniformly. Also returns the sampled area, over π."""
        radius = sqrt(field.dot(field))
        bound = self.bounds[min(int(RINGS * radius / (1.0 + radius)), RINGS - 1)]
        point = vec2(bound.center, 0.0) + bound.radii * in_disk(u)
        outward = select(radius > 0.0, field / max(radius, TINY), vec2(1.0, 0.0))
        pupil = point.x * outward + point.y * vec2(-outward.y, outward.x)
        return self.spread * pupil - self.shift * field, bound.radii.x * bound.radii.y * self.spread**2

    @func
    def _from_film(self, field: vec2, target: vec2) -> LensRay:
        """Make the ray from the film to `target`. The image is inverted, so it starts opposite the field."""
        direction = normalize(vec3(target + self.scale * field, self.film_distance))
        return LensRay(vec3(target, self.interfaces[0].z), direction, 1.0)

    @func
    def _trace(self, ray: LensRay, aperture: Aperture, has_rims: bool) -> None:
        """Changes `ray`: takes it through every interface, or sets its weight to 0 where it is blocked."""
        for index in range(self.count):
            if ray.weight == 0.0:
                break
            interface = self.interfaces[index]
            interface.refract(ray)
            opening = Aperture(select(index == self.stop, aperture.blades, 0), aperture.first_corner)
            if has_rims and not opening.contains(ray.origin.xy / interface.rim):
                ray.weight = 0.0
