"""Area lights: sampling a point of one emissive triangle or sphere.

A triangle is sampled uniformly by solid angle where it looks large, and else by area. A sphere is sampled
uniformly within the cone that it subtends (Shirley et al. 1996). That is done in the object space where it is
the unit sphere, so that it holds for any ellipsoid. Every pdf is by solid angle at `origin`, in world space.
"""

from math import tau

from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Primitive
from core.device import func
from core.device.intrinsics import sqrt
from core.device.language import select, vec2, vec3
from core.device.math import ROUNDING, TINY, cross, dot, length, normalize, safe_sqrt
from core.shading.frame import frame_around
from core.shading.lights.spherical_triangle import SphericalTriangle
from core.shading.sampling.warps import in_triangle, on_cap
from core.shading.shapes import Shapes
from core.shading.surface import Surface

MIN_SOLID_ANGLE = 0.03  # In steradians. Below it, sampling by area is nearly as good.
MAX_SOLID_ANGLE = 6.2  # Above it, the origin is almost on the triangle.


@func
def sample_primitive(
    shapes: Shapes, primitive: int, instance: int, origin: vec3, u: vec2
) -> tuple[Surface, float]:
    """Choose a point of the primitive, and return it with its pdf."""
    surface = Surface.zero()
    pdf = 0.0
    if shapes.geometry.is_triangle(primitive):
        triangle = shapes.geometry.drawn(primitive, instance)
        seen = SphericalTriangle.of(triangle, origin)
        barycentrics = in_triangle(u)
        if _looks_large(seen):
            barycentrics = seen.sample(u)
        surface = shapes.on_triangle(primitive, instance, barycentrics)
        pdf = _triangle_pdf(triangle, seen, origin, surface)
    else:
        sphere = shapes.geometry.sphere(primitive)
        surface = shapes.on_sphere(primitive, _sample_unit_sphere(sphere.local_point(origin), u))
        pdf = _ellipsoid_pdf(sphere, origin, surface)
    return surface, pdf


@func
def primitive_pdf(shapes: Shapes, origin: vec3, surface: Surface) -> float:
    """The pdf of `sample_primitive` giving this point."""
    pdf = 0.0
    if shapes.geometry.is_triangle(surface.primitive):
        triangle = shapes.geometry.drawn(surface.primitive, surface.instance)
        pdf = _triangle_pdf(triangle, SphericalTriangle.of(triangle, origin), origin, surface)
    else:
        pdf = _ellipsoid_pdf(shapes.geometry.sphere(surface.primitive), origin, surface)
    return pdf


@func
def triangle_area(triangle: Primitive) -> float:
    across = cross(triangle.b - triangle.a, triangle.c - triangle.a)
    size = max(abs(across.x) + abs(across.y) + abs(across.z), TINY)  # Its square could underflow.
    return 0.5 * size * length(across / size)


@func
def _looks_large(seen: SphericalTriangle) -> bool:
    return MIN_SOLID_ANGLE < seen.solid_angle < MAX_SOLID_ANGLE


@func
def _triangle_pdf(triangle: Primitive, seen: SphericalTriangle, origin: vec3, surface: Surface) -> float:
    """A pdf by area becomes one by solid angle through distance² / cosine."""
    offset = surface.position - origin
    projected_area = triangle_area(triangle) * max(abs(dot(surface.normal, normalize(offset))), ROUNDING)
    area_sampling_pdf = min(dot(offset, offset) / max(projected_area, TINY), 1.0 / TINY)
    return select(_looks_large(seen), 1.0 / max(seen.solid_angle, MIN_SOLID_ANGLE), area_sampling_pdf)


@func
def _cone_height(distance_squared: float) -> float:
    """1 - cos of the half angle that the unit sphere subtends. From inside, it fills every direction."""
    sine_squared = 1.0 / max(distance_squared, 1.0)
    return select(distance_squared > 1.0, sine_squared / (1.0 + safe_sqrt(1.0 - sine_squared)), 2.0)


@func
def _sample_unit_sphere(origin: vec3, u: vec2) -> vec3:
    """The point of the unit sphere that is seen in a uniform direction from `origin`, in object space."""
    distance_squared = dot(origin, origin)
    distance = sqrt(distance_squared)

    # Sample the cone, in a frame whose +z points at the centre.
    direction = on_cap(_cone_height(distance_squared), u)

    # Go to where the ray is closest to the centre, and from there along it to the surface.
    sine_squared = direction.x * direction.x + direction.y * direction.y
    closest = distance * vec3(direction.z * direction.xy, -sine_squared)
    depth = safe_sqrt(1.0 - distance_squared * sine_squared)
    point = closest + select(distance_squared > 1.0, -depth, depth) * direction

    # Leave that frame.
    axis = select(distance > 1e-6, -origin / max(distance, 1e-6), vec3(0.0, 0.0, 1.0))
    return normalize(frame_around(axis).transposed_times(point))


@func
def _ellipsoid_pdf(sphere: Ellipsoid, origin: vec3, surface: Surface) -> float:
    """A linear map M changes solid angle around the unit vector w by |det M| / |M w|³."""
    local_origin = sphere.local_point(origin)
    wi = normalize(surface.position - origin)
    stretch = 1.0 / length(sphere.to_local.times(wi))
    local_pdf = 1.0 / (tau * _cone_height(dot(local_origin, local_origin)))
    # The far side is never sampled from outside, though a ray can reach it where the near side is cut away.
    is_far_side = dot(local_origin, local_origin) > 1.0 and dot(wi, surface.normal) > 1e-3
    return select(is_far_side, 0.0, local_pdf * stretch * stretch * stretch / sphere.volume_scale)
