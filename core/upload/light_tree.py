"""Building a light tree on the device: the linear BVH of the lights' boxes, with beams and powers added."""

from core.bvh.build.binary_tree import NO_NODE, BinaryTree
from core.bvh.build.lbvh import build_lbvh
from core.device import Array, Record, func, kernel
from core.device.language import vec3
from core.shading.lights.cluster import EmissionCone, LightCluster
from core.shading.lights.tree import LightTree, LightTreeNode


class LightBounds(Record):
    """What a light or a subtree emits."""

    cone: EmissionCone
    power: float  # Of luminance.
    padding: vec3


def build_light_tree(tree: BinaryTree, bounds: Array[LightBounds]) -> tuple[LightTree, Array[LightCluster]]:
    """The tree, and one cluster of all its lights. Both arguments come with only their leaves filled."""
    build_lbvh(tree)
    count, root = tree.leaf_count, int(tree.root.to_numpy()[0])
    lights = LightTree(Array[LightTreeNode].empty(count - 1), tree.parents, count, root)
    whole = Array[LightCluster].empty(1)
    _fit(lights, whole, tree, bounds, Array[int].zeros(count - 1))
    return lights, whole


@kernel
def _fit(
    lights: LightTree,
    whole: Array[LightCluster],
    tree: BinaryTree,
    bounds: Array[LightBounds],
    arrivals: Array[int],
) -> None:
    for start in range(tree.leaf_count, 2 * tree.leaf_count - 1):
        node = start if tree.has_two_leaves(start) else NO_NODE
        while node != NO_NODE:
            left, right = tree.nodes[node].left, tree.nodes[node].right
            bounds[node] = _sum(bounds[left], bounds[right])
            lights.inner_nodes[node - tree.leaf_count] = LightTreeNode(
                _cluster(tree, bounds, left), _cluster(tree, bounds, right)
            )
            node = tree.climb(node, arrivals)
    whole[0] = _cluster(tree, bounds, lights.root)


@func
def _sum(a: LightBounds, b: LightBounds) -> LightBounds:
    """A light without power, as one without area is, has no say in the beam."""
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
