"""The scene's geometry: triangles, spheres and instances, with one numbering for all primitives."""

from core.bvh.box import Box
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.instance import Instance
from core.bvh.ray import BAKED, Hit, HitFilter, Ray
from core.bvh.triangle import ShearedRay, intersect_triangle
from core.bvh.wide_tree import SPHERE, TRIANGLE, Item
from core.device import Array, Record, Static, func
from core.device.language import maximum, minimum, select, static, vec3

NO_LIGHT = -1


class Primitive(Record):
    """A triangle's vertices and indices. A sphere uses only the three indices.

    On a shared mesh, `light` counts from the mesh's first triangle, and the instance supplies the rest.
    """

    a: vec3
    object: int
    b: vec3
    material: int
    c: vec3
    light: int  # Or `NO_LIGHT`.


class Owner(Record):
    """The indices of a primitive that is drawn. Its instance supplies them, if it has one."""

    object: int
    material: int
    light: int  # Or `NO_LIGHT`.


class Geometry(Record):
    """All that rays can hit.

    The triangles of shared meshes are numbered first, and are in object space. The baked triangles and then
    the spheres follow, in world space. So it takes a primitive and an instance, which may be `BAKED`, to name
    something that is drawn.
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
        """Give a primitive in world space, with its instance's object, material and light."""
        drawn = self.primitives[primitive]
        if static(self.instanced):  # noqa: SIM102
            if instance != BAKED:
                placed = self.instances[instance]
                a, b, c = [placed.world_point(corner) for corner in (drawn.a, drawn.b, drawn.c)]
                light = select(placed.first_light == NO_LIGHT, NO_LIGHT, placed.first_light + drawn.light)
                drawn = Primitive(a, placed.object, b, placed.material, c, light)
        return drawn

    @func
    def owner(self, primitive: int, instance: int) -> Owner:
        """Give the indices of `drawn` alone, which compiles far sooner."""
        stored = self.primitives[primitive]
        owner = Owner(stored.object, stored.material, stored.light)
        if static(self.instanced):  # noqa: SIM102
            if instance != BAKED:
                placed = self.instances[instance]
                light = select(placed.first_light == NO_LIGHT, NO_LIGHT, placed.first_light + stored.light)
                owner = Owner(placed.object, placed.material, light)
        return owner

    @func
    def at(self, hit: Hit) -> Owner:
        return self.owner(hit.primitive, hit.instance)

    @func
    def bounds(self, primitive: int, instance: int) -> Box:
        triangle = self.drawn(primitive, instance)
        box = Box(minimum(triangle.a, triangle.b, triangle.c), maximum(triangle.a, triangle.b, triangle.c))
        if not self.is_triangle(primitive):
            box = self.sphere(primitive).bounds()
        return box

    @func
    def item(self, primitive: int) -> Item:
        triangle = self.primitives[primitive]
        kind = select(self.is_triangle(primitive), TRIANGLE, SPHERE)
        return Item(triangle.a, primitive, triangle.b, kind, triangle.c, False)

    @func
    def intersect(
        self, item: Item, instance: int, ray: Ray, sheared: ShearedRay, hit_filter: HitFilter, hit: Hit
    ) -> None:
        """Changes `hit` if the ray has a closer one on the item.

        `ray` is in world space, and `sheared` is the same ray in the item's own space.
        """
        if item.kind == TRIANGLE:
            t, u, v = intersect_triangle(sheared, item.a, item.b, item.c)
            candidate = Hit(t, u, v, item.index, instance)
            hit.update_if_closer(candidate, self.wins_tie(candidate, hit), ray, hit_filter)
        else:
            self.sphere(item.index).intersect(ray, item.index, hit_filter, hit)

    @func
    def intersect_all(self, start: int, end: int, ray: Ray, hit_filter: HitFilter, hit: Hit) -> None:
        """Changes `hit` to the closest in a range of baked primitives, by brute force."""
        shapes = self  # A copy stays in registers, as in `traverse`.
        sheared = ShearedRay.of(ray)
        for primitive in range(start, end):
            shapes.intersect(shapes.item(primitive), BAKED, ray, sheared, hit_filter, hit)

    @func
    def wins_tie(self, triangle: Hit, hit: Hit) -> bool:
        """Whether a triangle beats a hit at the same t: the lower index wins, as if all were baked."""
        wins = triangle.primitive < hit.primitive
        if static(self.instanced):  # noqa: SIM102
            if triangle.t == hit.t and 0 <= hit.primitive < self.triangle_count:
                ours, theirs = self.at(triangle).object, self.at(hit).object
                wins = ours < theirs or (ours == theirs and wins)
        return wins
