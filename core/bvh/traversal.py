"""Walking the wide tree.

One loop handles a node and then a leaf, so the threads of a warp wait for each other for one step at most.
The stack cannot overflow, because `collapse` makes no tree of more than `MAX_LEVELS` levels.
"""

from core.bvh.geometry import Geometry
from core.bvh.ray import MISS, Hit, Ray, Sieve
from core.bvh.triangle import RaySpace
from core.bvh.wide_tree import NOTHING, WIDTH, BoxRay, WideTree
from core.device import Static, func
from core.device.language import ivec4, maximum, minimum, select, static, vec4
from core.device.math import HUGE
from core.device.stack import Stack

SORTING_NETWORK = ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2))


@func
def closest_hit(tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve) -> Hit:
    return _traverse(tree, geometry, ray, sieve, stop_at_first=False)


@func
def is_blocked(tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve) -> bool:
    return _traverse(tree, geometry, ray, sieve, stop_at_first=True).primitive != MISS


@func
def _traverse(tree: WideTree, geometry: Geometry, ray: Ray, sieve: Sieve, stop_at_first: Static[bool]) -> Hit:
    # Kernel arguments lie in memory. These copies keep them in registers for the whole loop.
    nodes, shapes = tree.nodes, geometry
    box_ray, space = BoxRay.of(ray), RaySpace.of(ray)
    hit = Hit.none(ray.t_max)
    stack = Stack.empty()
    stack.push(NOTHING)
    current = tree.root
    while current != NOTHING:
        if current >= 0:
            node = nodes[current]
            distances = node.entry_distances(box_ray, hit.t)
            if static(stop_at_first):
                current = _descend_in_any_order(node.children, distances, stack)
            else:
                current = _descend_nearest_first(node.children, distances, stack)
        if current < 0:
            shapes.intersect(~current, ray, space, sieve, hit)
            current = stack.pop()
            if static(stop_at_first):
                current = select(hit.primitive == MISS, current, NOTHING)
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
        distances[i], distances[j] = minimum(distances[i], distances[j]), maximum(distances[i], distances[j])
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
