"""Sampling a point on the casters: the objects whose glass, mirrors or gloss can cast a caustic.

One space-filling curve runs over them all: from object to object, from triangle to triangle, and in Z order
within each. A *place* on it is a number from 0 up to 1, and nearby places are nearby in space. So a
distribution of places can aim photons at a part of one triangle among millions. Places have 64 bits.
"""

from math import tau

from core.device import Array, Record, func
from core.device.language import cast, f64, select, static, u32, vec2
from core.device.math import BELOW_ONE, length
from core.shading.lights.area import triangle_area
from core.shading.sampling.warps import in_triangle, on_cap
from core.shading.shapes import Shapes
from core.shading.surface import Surface

Z_ORDER_BITS = 15  # For each axis.


class Interval(Record):
    """The one of several adjoining intervals that holds a number."""

    within: f64  # Where the number lies in it, from 0 to 1.
    width: f64
    index: int


@func
def find_interval(edges: Array[f64], count: int, x: f64) -> Interval:
    """Search `count` intervals, which have one edge more. An empty one is never found."""
    low = 0
    high = count - 1
    while low < high:
        middle = low + high >> 1
        is_later = edges[middle + 1] <= x
        low = select(is_later, middle + 1, low)
        high = select(is_later, high, middle)
    width = max(edges[low + 1] - edges[low], cast(1e-30, f64))
    return Interval((x - edges[low]) / width, width, low)


class EmissionDistribution(Record):
    """A piecewise-constant distribution of the places where photons start."""

    places: Array[f64]  # The edges of the pieces.
    cdf: Array[f64]  # At each edge.
    pieces: int

    @func
    def sample(self, u: f64) -> tuple[f64, float]:
        """Give a place, and its pdf by the curve's length."""
        piece = find_interval(self.cdf, self.pieces, u)
        start = self.places[piece.index]
        span = max(self.places[piece.index + 1] - start, cast(1e-30, f64))
        return start + piece.within * span, float(piece.width / span)


class Caster(Record):
    first_primitive: int
    instance: int  # Or `BAKED`.
    first_face: int  # Where its shape begins in `Casters.faces` and `Casters.face_edges`.
    face_count: int


class Casters(Record):
    objects: Array[Caster]
    object_edges: Array[f64]  # The place where each object begins, and then 1.
    faces: Array[int]  # For each shape, its triangles in the curve's order, and then an unused entry.
    face_edges: Array[f64]  # Where each of those begins within its object, and then 1.
    count: int

    @func
    def sample(self, shapes: Shapes, place: f64, u: vec2) -> tuple[Surface, float]:
        """Give the point at a place, and the area for each unit of the curve's length there."""
        # Find the object, the primitive, and a point of the unit square.
        stretch = find_interval(self.object_edges, self.count, place)
        caster = self.objects[stretch.index]
        face = find_interval(self.face_edges.from_(caster.first_face), caster.face_count, stretch.within)
        primitive = caster.first_primitive + self.faces[caster.first_face + face.index]
        in_square = _on_z_curve(face.within, u)

        # Map the square to the primitive. An ellipsoid stretches the unit sphere's area unevenly.
        surface = Surface.zero()
        area = 0.0
        if shapes.geometry.is_triangle(primitive):
            surface = shapes.on_triangle(primitive, caster.instance, in_triangle(in_square))
            area = triangle_area(shapes.geometry.drawn(primitive, caster.instance))
        else:
            sphere = shapes.geometry.sphere(primitive)
            local = on_cap(2.0, in_square)
            surface = shapes.on_sphere(primitive, local)
            area = 2.0 * tau * sphere.volume_scale * length(sphere.to_local.transposed_times(local))
        return surface, area / float(stretch.width * face.width)


@func
def _on_z_curve(along: f64, u: vec2) -> vec2:
    """Find the cell of the unit square that lies so far along a Z curve, and the point `u` within it."""
    code: u32 = cast(min(along * 4.0**Z_ORDER_BITS, cast(4**Z_ORDER_BITS - 1, f64)), u32)
    column = 0
    row = 0
    for bit in static(range(Z_ORDER_BITS)):
        column |= int(code >> 2 * bit & 1) << bit
        row |= int(code >> 2 * bit + 1 & 1) << bit
    point = (vec2(column, row) + u) * 0.5**Z_ORDER_BITS
    return vec2(min(point.x, BELOW_ONE), min(point.y, BELOW_ONE))
