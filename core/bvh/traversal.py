"""Walking the wide tree.

A step handles a node and then an item, so the threads of a warp wait for each other for one step at most.
At an instance the same steps go on in the mesh's tree, with the ray in the mesh's space.
"""

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, MISS, Hit, HitFilter, Ray
from core.bvh.triangle import RaySpace
from core.bvh.wide_tree import INSTANCE, ROOT, WIDTH, BoxRay, WideTree
from core.device import Record, Static, func
from core.device.intrinsics import STACK_CAPACITY
from core.device.language import select, static, u32
from core.device.stack import Stack

NOTHING, END_OF_INSTANCE = 0x7FFFFFFF, 0x7FFFFFFE  # Marks on the stack, which are neither nodes nor leaves.
# Each level stacks all but one child. The marks take two more entries, and the stack needs one to spare.
MAX_LEVELS = (STACK_CAPACITY - 3) // (WIDTH - 1)  # Of the world's tree and any mesh's together.


class Tests(Record):
    """How many a ray has made. Where nobody reads the counts, the compiler drops them."""

    nodes: int
    items: int


class Walk(Record):
    """The tree that a ray is in, and the ray in that tree's space."""

    tree: WideTree
    instance: int
    box_ray: BoxRay
    space: RaySpace

    @staticmethod
    @func
    def of(tree: WideTree, instance: int, ray: Ray) -> "Walk":
        return Walk(tree, instance, BoxRay.of(ray), RaySpace.of(ray))


class Traversal(Record):
    """One ray on its way through the world's tree."""

    ray: Ray
    walk: Walk
    hit: Hit
    stack: Stack
    current: int  # A node, `~` of an item, or a mark.
    tests: Tests
    any_hit: Static[bool]

    @staticmethod
    @func
    def idle(tree: WideTree, any_hit: Static[bool]) -> "Traversal":
        walk = Walk(tree, BAKED, BoxRay.zero(), RaySpace.zero())
        return Traversal(Ray.zero(), walk, Hit.zero(), Stack.empty(), NOTHING, Tests(0, 0), any_hit)

    @func
    def start(self, tree: WideTree, ray: Ray) -> None:
        self.ray, self.walk, self.hit = ray, Walk.of(tree, BAKED, ray), Hit.none(ray.t_max)
        self.stack.size, self.current = 0, ROOT
        self.stack.push(NOTHING)

    @func
    def is_done(self) -> bool:
        return self.current == NOTHING

    @func
    def step(self, tree: WideTree, geometry: Geometry, hit_filter: HitFilter) -> None:
        """Does nothing once it is done."""
        if u32(self.current) < u32(END_OF_INSTANCE):  # A node.
            self._test_node()
        if self.current < 0:
            self._test_item(geometry, hit_filter)
        if geometry.instanced and self.current == END_OF_INSTANCE:
            self.walk, self.current = Walk.of(tree, BAKED, self.ray), self.stack.pop()

    @func
    def _test_node(self) -> None:
        self.tests.nodes += 1
        node = self.walk.tree.nodes[self.current]
        self.walk.tree.prefetch(node.children)
        distances = node.entry_distances(self.walk.box_ray, self.hit.t)
        if static(self.any_hit):  # A shadow ray gains little from meeting the nearest child first.
            self.current = self.stack.take_any(node.children, distances)
        else:
            self.current = self.stack.take_least(node.children, distances)

    @func
    def _test_item(self, geometry: Geometry, hit_filter: HitFilter) -> None:
        self.tests.items += 1
        item = self.walk.tree.items[~self.current]
        if geometry.instanced and item.kind == INSTANCE:
            self.stack.push(END_OF_INSTANCE)
            instance = geometry.instances[item.index]
            self.walk, self.current = Walk.of(instance.tree, item.index, instance.local_ray(self.ray)), ROOT
        else:
            geometry.intersect(item, self.walk.instance, self.ray, self.walk.space, hit_filter, self.hit)
            self.current -= 1
            if not item.has_next:
                self.current = self.stack.pop()
        if static(self.any_hit):
            self.current = select(self.hit.primitive == MISS, self.current, NOTHING)


@func
def traverse(
    tree: WideTree, geometry: Geometry, ray: Ray, hit_filter: HitFilter, any_hit: Static[bool]
) -> Traversal:
    # On a CPU, kernel arguments lie in memory. This copy keeps them in registers for the whole loop.
    shapes, traversal = geometry, Traversal.idle(tree, any_hit)
    traversal.start(tree, ray)
    while not traversal.is_done():
        traversal.step(tree, shapes, hit_filter)
    return traversal


@func
def closest_hit(tree: WideTree, geometry: Geometry, ray: Ray, hit_filter: HitFilter) -> Hit:
    return traverse(tree, geometry, ray, hit_filter, False).hit


@func
def is_occluded(tree: WideTree, geometry: Geometry, ray: Ray, hit_filter: HitFilter) -> bool:
    return traverse(tree, geometry, ray, hit_filter, True).hit.primitive != MISS


@func
def count_tests(
    tree: WideTree, geometry: Geometry, ray: Ray, hit_filter: HitFilter, any_hit: Static[bool]
) -> Tests:
    return traverse(tree, geometry, ray, hit_filter, any_hit).tests
