"""All that rays can hit."""

from core.bvh.box import Box
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.instance import Instance
from core.bvh.ray import BAKED, Hit, HitFilter, Ray
from core.bvh.triangle import RaySpace, intersect_triangle
from core.bvh.wide_tree import SPHERE, TRIANGLE, Item
from core.device import Array, Record, Static, func
from core.device.language import maximum, minimum, select, static, vec3

NO_LIGHT = -1


class Primitive(Record):
    """A triangle. A sphere has only the three indices.

    On a shared mesh, `light` counts from the mesh's first triangle, and the instance supplies the rest.
    """

    a: vec3
    object: int
    b: vec3
    material: int
    c: vec3
    light: int  # Or `NO_LIGHT`.


class Geometry(Record):
    """Primitives are numbered with the triangles of shared meshes first, which are in their own spaces.

    The baked triangles and then the spheres follow, in the world's. So it takes a primitive and an instance,
    which may be `BAKED`, to name something that is drawn.
    """

    primitives: Array[Primitive]
    spheres: Array[Ellipsoid]
    instances: Array[Instance]
    triangle_count: int
    instanced: Static[bool]

    @func
    def is_triangle(self, primitive: int) -> bool:
        return primitive < self.triangle_count

    @func
    def sphere(self, primitive: int) -> Ellipsoid:
        return self.spheres[primitive - self.triangle_count]

    @func
    def drawn(self, primitive: int, instance: int) -> Primitive:
        """As it would be if it were baked."""
        drawn = self.primitives[primitive]
        if static(self.instanced):  # noqa: SIM102
            if instance != BAKED:
                placed = self.instances[instance]
                a, b, c = [placed.world_point(corner) for corner in (drawn.a, drawn.b, drawn.c)]
                light = select(placed.first_light == NO_LIGHT, NO_LIGHT, placed.first_light + drawn.light)
                drawn = Primitive(a, placed.object, b, placed.material, c, light)
        return drawn

    @func
    def at(self, hit: Hit) -> Primitive:
        return self.drawn(hit.primitive, hit.instance)

    @func
    def bounds(self, primitive: int, instance: int) -> Box:
        triangle = self.drawn(primitive, instance)
        box = Box(minimum(triangle.a, triangle.b, triangle.c), maximum(triangle.a, triangle.b, triangle.c))
        if not self.is_triangle(primitive):
            box = self.sphere(primitive).bounds()
        return box

    @func
    def item(self, primitive: int) -> Item:
        triangle, kind = self.primitives[primitive], select(self.is_triangle(primitive), TRIANGLE, SPHERE)
        return Item(triangle.a, primitive, triangle.b, kind, triangle.c, False)

    @func
    def intersect(
        self, item: Item, instance: int, ray: Ray, space: RaySpace, hit_filter: HitFilter, hit: Hit
    ) -> None:
        """Offer a primitive to `hit` if the ray meets it. `space` is the ray in the primitive's own."""
        if item.kind == TRIANGLE:
            t, u, v = intersect_triangle(space, item.a, item.b, item.c)
            candidate = Hit(t, u, v, item.index, instance)
            hit.offer(candidate, self._wins_tie(candidate, hit), ray, hit_filter)
        else:
            self.sphere(item.index).intersect(ray, item.index, hit_filter, hit)

    @func
    def intersect_all(self, start: int, end: int, ray: Ray, hit_filter: HitFilter, hit: Hit) -> None:
        """By brute force, for a range of baked primitives."""
        shapes, space = self, RaySpace.of(ray)  # A copy stays in registers, as in `traverse`.
        for primitive in range(start, end):
            shapes.intersect(shapes.item(primitive), BAKED, ray, space, hit_filter, hit)

    @func
    def _wins_tie(self, triangle: Hit, hit: Hit) -> bool:
        """The lower index wins, as the primitives would be numbered if they were all baked."""
        wins = triangle.primitive < hit.primitive
        if static(self.instanced):  # noqa: SIM102
            if triangle.t == hit.t and 0 <= hit.primitive < self.triangle_count:
                ours, theirs = self.at(triangle).object, self.at(hit).object
                wins = ours < theirs or (ours == theirs and wins)
        return wins
