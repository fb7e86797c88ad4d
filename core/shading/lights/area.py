"""Emissive triangles and spheres, chosen by their power.

A triangle is sampled by area. A sphere is sampled within the cone that it fills, in the local space where
it is round, so that the method holds for any ellipsoid.
"""

from math import tau

from core.bvh.ellipsoid import Ellipsoid
from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, u32, vec2, vec3
from core.device.math import ROUNDING, TINY, dot, length, normalize, safe_sqrt
from core.shading.alias import AliasTable
from core.shading.frame import frame_around
from core.shading.lights.sample import LightSample
from core.shading.material import Materials
from core.shading.sampling import in_triangle, on_cap
from core.shading.shapes import Shapes
from core.shading.surface import Surface


class Emitter(Record):
    primitive: int
    chance: float  # Of choosing it among the emitters. For a triangle, this is divided by its area.


class AreaLights(Record):
    emitters: Array[Emitter]
    choice: AliasTable

    @func
    def sample(self, shapes: Shapes, materials: Materials, origin: vec3, bits: u32, u: vec3) -> LightSample:
        primitive = self.emitters[self.choice.sample(bits, u.z)].primitive
        surface = Surface.zero()
        if shapes.geometry.is_triangle(primitive):
            surface = shapes.on_triangle(primitive, in_triangle(u.xy))
        else:
            local_origin = shapes.geometry.sphere(primitive).local_point(origin)
            surface = shapes.on_sphere(primitive, _sample_unit_sphere(local_origin, u.xy))
        distance = length(surface.position - origin)
        wi = (surface.position - origin) / max(distance, TINY)
        # The far end of a ray is less certain than the point that it aims at.
        end = surface.just_off(-wi, 16 * ROUNDING * distance)
        radiance = materials.emitted(surface, -wi) * materials.coverage(surface)
        return LightSample(wi, radiance, self.pdf(shapes, origin, surface), False, end)

    @func
    def pdf(self, shapes: Shapes, origin: vec3, surface: Surface) -> float:
        """Of `sample` giving this point of an emitter."""
        offset = surface.position - origin
        wi = normalize(offset)
        pdf = self.emitters[surface.light].chance
        if shapes.geometry.is_triangle(surface.primitive):
            pdf *= dot(offset, offset) / max(abs(dot(surface.normal, wi)), ROUNDING)
        else:
            pdf *= _ellipsoid_pdf(shapes.geometry.sphere(surface.primitive), origin, wi, surface.normal)
        return pdf


@func
def _cone_height(distance_squared: float) -> float:
    """1 - cos of half the angle that the unit sphere fills. From inside, it fills every direction."""
    sine_squared = 1.0 / max(distance_squared, 1.0)
    return select(distance_squared > 1.0, sine_squared / (1.0 + safe_sqrt(1.0 - sine_squared)), 2.0)


@func
def _sample_unit_sphere(origin: vec3, u: vec2) -> vec3:
    """The point of the unit sphere that is seen in a uniform direction from `origin`."""
    distance_squared = dot(origin, origin)
    distance = sqrt(distance_squared)
    direction = on_cap(_cone_height(distance_squared), u)  # With +z towards the centre.
    # Go to where the ray is closest to the centre, and from there along it to the surface.
    sine_squared = direction.x * direction.x + direction.y * direction.y
    closest = distance * vec3(direction.z * direction.xy, -sine_squared)
    depth = safe_sqrt(1.0 - distance_squared * sine_squared)
    point = closest + select(distance_squared > 1.0, -depth, depth) * direction
    axis = select(distance > 1e-6, -origin / max(distance, 1e-6), vec3(0.0, 0.0, 1.0))
    return normalize(frame_around(axis).transposed_times(point))


@func
def _ellipsoid_pdf(sphere: Ellipsoid, origin: vec3, wi: vec3, normal: vec3) -> float:
    """A linear map M changes solid angle around the unit vector w by |det M| / |M w|³."""
    local_origin = sphere.local_point(origin)
    stretch = 1.0 / length(sphere.to_local.times(wi))
    local_pdf = 1.0 / (tau * _cone_height(dot(local_origin, local_origin)))
    # The far side is never sampled from outside, though a ray can reach it where the near side is cut away.
    is_far_side = dot(local_origin, local_origin) > 1.0 and dot(wi, normal) > 1e-3
    return select(is_far_side, 0.0, local_pdf * stretch * stretch * stretch / sphere.volume_scale)
