"""Stack traversal of the wide BVH, for closest-hit and any-hit queries.

A step handles a node and then an item, so the threads of a warp wait for each other for one step at most.
This is the "if-if" loop of Aila and Laine 2009. At an instance the same steps go on in the mesh's own tree
(BLAS), with the ray in object space.

PTX assembly, with 4 or 8 children a node, gains a few percent and needs a second traversal for the CPU. Two
nodes a step gain less in large scenes than they lose in a box. Depth-first node order, a stack in shared
memory, branchless pushes and packed vertices gain nothing, and the stack's top in a register two percent.
Dropping stacked nodes beyond the closest hit loses a tenth on a card. On a CPU that gains a few percent,
and a triangle test in SIMD and without branches gains nothing.
"""

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, MISS, Hit, HitFilter, Ray
from core.bvh.triangle import ShearedRay
from core.bvh.wide_tree import INSTANCE, ROOT, WIDTH, BoxRay, WideTree
from core.device import Record, Static, func, simd
from core.device.intrinsics import STACK_CAPACITY, ballot
from core.device.language import popcnt, select, static, u32
from core.device.stack import Stack

# Sentinels on the stack, which are neither nodes nor leaves.
NOTHING = 0x7FFFFFFF
END_OF_INSTANCE = 0x7FFFFFFE

# Each level stacks all but one child. The sentinels take two more entries, and one must be spare.
MAX_LEVELS = (STACK_CAPACITY - 3) // (WIDTH - 1)  # Of the world's tree and any mesh's together.

BUSY_PER_ITEM = 4  # A warp tests items once one in so many of its busy threads has reached one.


class TraversalCounts(Record):
    """The nodes and items that a ray has tested. Where nobody reads them, the compiler drops them."""

    nodes: int
    items: int


class Level(Record):
    """The tree that a ray is in, top-level or bottom-level, and the ray in that tree's space."""

    tree: WideTree
    instance: int
    box_ray: BoxRay
    sheared: ShearedRay

    @staticmethod
    @func
    def of(tree: WideTree, instance: int, ray: Ray) -> "Level":
        return Level(tree, instance, BoxRay.of(ray), ShearedRay.of(ray))


class Traversal(Record):
    """The state of one ray's traversal. Its methods change it."""

    ray: Ray  # In world space.
    t_min: float  # Boxes that end before it are skipped. Rejecting the hits there is left to the filter.
    level: Level
    hit: Hit  # The closest so far.
    stack: Stack
    current: int  # A node, `~` of an item, or a sentinel.
    counts: TraversalCounts
    any_hit: Static[bool]  # Whether it stops at the first accepted hit, as a shadow ray does.

    @staticmethod
    @func
    def idle(tree: WideTree, t_min: float, any_hit: Static[bool]) -> "Traversal":
        level = Level(tree, BAKED, BoxRay.zero(), ShearedRay.zero())
        return Traversal(
            Ray.zero(), t_min, level, Hit.zero(), Stack.empty(), NOTHING, TraversalCounts(0, 0), any_hit
        )

    @func
    def start(self, tree: WideTree, ray: Ray) -> None:
        self.ray = ray
        self.level = Level.of(tree, BAKED, ray)
        self.hit = Hit.none(ray.t_max)
        self.stack.size = 0
        self.current = ROOT
        self.stack.push(NOTHING)

    @func
    def is_done(self) -> bool:
        return self.current == NOTHING

    @func
    def is_at_item(self) -> bool:
        return self.current < 0

    @func
    def step(self, tree: WideTree, geometry: Geometry, hit_filter: HitFilter) -> None:
        """Test a node, an item or both. Once the traversal is done, this does nothing."""
        self._test_any_node()
        if self.is_at_item():
            self.test_item(geometry, hit_filter)
        self.leave_finished_instance(tree, geometry)

    @func
    def step_as_warp(self, tree: WideTree, geometry: Geometry, hit_filter: HitFilter) -> None:
        """Take a `step`, but let items wait until enough threads have one. A whole warp must call it."""
        self._test_any_node()
        at_items = popcnt(ballot(self.is_at_item()))
        busy = popcnt(ballot(not self.is_done()))
        if at_items * BUSY_PER_ITEM >= busy and self.is_at_item():
            self.test_item(geometry, hit_filter)
        self.leave_finished_instance(tree, geometry)

    @func
    def _test_any_node(self) -> None:
        if u32(self.current) < u32(END_OF_INSTANCE):
            self.test_node(is_alone=True)

    @func
    def leave_finished_instance(self, tree: WideTree, geometry: Geometry) -> None:
        if geometry.instanced and self.current == END_OF_INSTANCE:
            self.level = Level.of(tree, BAKED, self.ray)
            self.current = self.stack.pop()

    @func
    def test_node(self, is_alone: Static[bool]) -> None:
        """`is_alone` says whether the thread has no other ray to go on with."""
        self.counts.nodes += 1
        node = self.level.tree.nodes[self.current]
        if static(is_alone):
            self.level.tree.prefetch_children(node.children)
        distances = node.entry_distances(self.level.box_ray, self.t_min, self.hit.t)
        if static(self.any_hit):  # A shadow ray gains little from meeting the nearest child first.
            self.current = self.stack.take_any(node.children, distances)
        else:
            self.current = self.stack.take_least(node.children, distances)

    @func
    def test_item(self, geometry: Geometry, hit_filter: HitFilter) -> None:
        self.counts.items += 1
        item = self.level.tree.items[~self.current]
        if geometry.instanced and item.kind == INSTANCE:
            self.stack.push(END_OF_INSTANCE)
            instance = geometry.instances[item.index]
            self.level = Level.of(instance.tree, item.index, instance.local_ray(self.ray))
            self.current = ROOT
        else:
            geometry.intersect(item, self.level.instance, self.ray, self.level.sheared, hit_filter, self.hit)
            self.current -= 1  # The next item, since `current` is `~` of an index.
            if static(simd.is_used()):
                self.current = self.stack.take_if(item.has_next, self.current)
            elif not item.has_next:
                self.current = self.stack.pop()
        if static(self.any_hit):
            self.current = select(self.hit.primitive == MISS, self.current, NOTHING)


@func
def traverse(
    tree: WideTree, geometry: Geometry, ray: Ray, t_min: float, hit_filter: HitFilter, any_hit: Static[bool]
) -> Traversal:
    # On a CPU, kernel arguments lie in memory. This copy keeps them in registers for the whole loop.
    shapes = geometry
    traversal = Traversal.idle(tree, t_min, any_hit)
    traversal.start(tree, ray)
    while not traversal.is_done():
        traversal.step(tree, shapes, hit_filter)
    return traversal


@func
def closest_hit(tree: WideTree, geometry: Geometry, ray: Ray, t_min: float, hit_filter: HitFilter) -> Hit:
    return traverse(tree, geometry, ray, t_min, hit_filter, False).hit


@func
def is_occluded(tree: WideTree, geometry: Geometry, ray: Ray, hit_filter: HitFilter) -> bool:
    return traverse(tree, geometry, ray, 0.0, hit_filter, True).hit.primitive != MISS


@func
def count_tests(
    tree: WideTree, geometry: Geometry, ray: Ray, hit_filter: HitFilter, any_hit: Static[bool]
) -> TraversalCounts:
    return traverse(tree, geometry, ray, 0.0, hit_filter, any_hit).counts
