"""Walking the wide tree.

One loop handles a node and then an item, so the threads of a warp wait for each other for one step at most.
At an instance the same loop goes on in the mesh's tree, with the ray in the mesh's space.
"""

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, MISS, Hit, Ray, Sieve
from core.bvh.triangle import RaySpace
from core.bvh.wide_tree import INSTANCE, ROOT, WIDTH, BoxRay, WideTree
from core.device import Record, Static, func
from core.device.intrinsics import STACK_CAPACITY
from core.device.language import ivec4, select, static, vec4
from core.device.math import HUGE, greater, lesser
from core.device.stack import Stack

SORTING_NETWORK = ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2))
NOTHING, END_OF_INSTANCE = 0x7FFFFFFF, 0x7FFFFFFE  # Marks on the stack, which are neither nodes nor leaves.
# Each level stacks all but one child. The marks take two more entries.
MAX_LEVELS = (STACK_CAPACITY - 2) // (WIDTH - 1)  # Of the world's tree and any mesh's together.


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


@func
def closest_hit(tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve) -> Hit:
    return _traverse(tree, geometry, ray, sieve, False, Tests(0, 0))


@func
def is_blocked(tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve) -> bool:
    return _traverse(tree, geometry, ray, sieve, True, Tests(0, 0)).primitive != MISS


@func
def count_tests(
    tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve, stop_at_first: Static[bool]
) -> Tests:
    tests = Tests(0, 0)
    _traverse(tree, geometry, ray, sieve, stop_at_first, tests)
    return tests


@func
def _traverse(
    tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve, stop_at_first: Static[bool], tests: Tests
) -> Hit:
    # Kernel arguments lie in memory. These copies keep them in registers for the whole loop.
    walk, shapes = Walk.of(tree, BAKED, ray), geometry
    hit = Hit.none(ray.t_max)
    stack = Stack.empty()
    stack.push(NOTHING)
    current = ROOT
    while current != NOTHING:
        if current >= 0:
            tests.nodes += 1
            node = walk.tree.nodes[current]
            distances = node.entry_distances(walk.box_ray, hit.t)
            if static(stop_at_first):
                current = _descend_in_any_order(node.children, distances, stack)
            else:
                current = _descend_nearest_first(node.children, distances, stack)
        if current < 0:
            tests.items += 1
            item = walk.tree.items[~current]
            if shapes.instanced and item.kind == INSTANCE:
                stack.push(END_OF_INSTANCE)
                instance = shapes.instances[item.index]
                walk, current = Walk.of(instance.tree, item.index, instance.local_ray(ray)), ROOT
            else:
                shapes.intersect(item, walk.instance, ray, walk.space, sieve, hit)
                current -= 1
                if not item.has_next:
                    current = stack.pop()
            if static(stop_at_first):
                current = select(hit.primitive == MISS, current, NOTHING)
        if shapes.instanced and current == END_OF_INSTANCE:
            walk, current = Walk.of(tree, BAKED, ray), stack.pop()
    return hit


@func
def _descend_nearest_first(children: ivec4, distances: vec4, stack: Stack) -> int:
    """The next place to go. The other children that the ray enters wait on the stack."""
    for i, j in static(SORTING_NETWORK):
        swap = distances[j] < distances[i]
        children[i], children[j] = (
            select(swap, children[j], children[i]),
            select(swap, children[i], children[j]),
        )
        distances[i], distances[j] = lesser(distances[i], distances[j]), greater(distances[i], distances[j])
    for slot in static(range(WIDTH - 1, 0, -1)):
        if distances[slot] < HUGE:
            stack.push(children[slot])
    nearest = children[0]
    if distances[0] >= HUGE:
        nearest = stack.pop()
    return nearest


@func
def _descend_in_any_order(children: ivec4, distances: vec4, stack: Stack) -> int:
    """A shadow ray gains less from sorting than it costs."""
    chosen = NOTHING
    for slot in static(range(WIDTH)):
        if distances[slot] < HUGE:
            if chosen != NOTHING:
                stack.push(chosen)
            chosen = children[slot]
    if chosen == NOTHING:
        chosen = stack.pop()
    return chosen
