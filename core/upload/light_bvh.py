"""Building a light BVH on the device: an LBVH of the lights' boxes, with cones and powers summed upwards."""

from core.bvh.build.binary_tree import NO_NODE, BinaryTree
from core.bvh.build.lbvh import build_lbvh
from core.device import Array, Record, func, kernel
from core.device.language import vec3
from core.shading.lights.bvh import LightBvh, LightBvhNode
from core.shading.lights.cluster import EmissionCone, LightCluster


class LightBounds(Record):
    """The bounds on what a light or a subtree emits. Its box is in the `BinaryTree`."""

    cone: EmissionCone
    power: float  # As luminance.
    padding: vec3


def build_light_bvh(tree: BinaryTree, bounds: Array[LightBounds]) -> tuple[LightBvh, Array[LightCluster]]:
    """Return the BVH and a cluster of all its lights. This fills the inner nodes of both arguments."""
    build_lbvh(tree)
    count = tree.leaf_count
    root = int(tree.root.to_numpy()[0])
    lights = LightBvh(Array[LightBvhNode].empty(count - 1), tree.parents, count, root)
    whole = Array[LightCluster].empty(1)
    _fit(lights, whole, tree, bounds, Array[int].zeros(count - 1))
    return lights, whole


@kernel
def _fit(
    lights: LightBvh,
    whole: Array[LightCluster],
    tree: BinaryTree,
    bounds: Array[LightBounds],
    arrivals: Array[int],
) -> None:
    """Threads climb from the lowest inner nodes, and the last to arrive at a node sums it (Karras 2012)."""
    for start in range(tree.leaf_count, 2 * tree.leaf_count - 1):
        node = start if tree.has_two_leaves(start) else NO_NODE
        while node != NO_NODE:
            left, right = tree.nodes[node].left, tree.nodes[node].right
            bounds[node] = _sum(bounds[left], bounds[right])
            lights.inner_nodes[node - tree.leaf_count] = LightBvhNode(
                _cluster(tree, bounds, left), _cluster(tree, bounds, right)
            )
            node = tree.climb(node, arrivals)
    whole[0] = _cluster(tree, bounds, lights.root)


@func
def _sum(a: LightBounds, b: LightBounds) -> LightBounds:
    """A light without power, as one without area is, has no say in the cone."""
    total = LightBounds(a.cone.union(b.cone), a.power + b.power, vec3(0.0))
    if a.power == 0.0:
        total.cone = b.cone
    elif b.power == 0.0:
        total.cone = a.cone
    return total


@func
def _cluster(tree: BinaryTree, bounds: Array[LightBounds], node: int) -> LightCluster:
    light_bounds = bounds[node]
    return LightCluster.of(tree.nodes[node].box, light_bounds.cone, light_bounds.power, node)
