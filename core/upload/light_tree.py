"""Building a light tree on the device: the linear BVH of the lights' boxes, with beams and powers added."""

from core.bvh.binary_tree import NO_NODE, BinaryTree
from core.bvh.lbvh import build_lbvh
from core.device import Array, Record, func, kernel
from core.device.language import vec3
from core.shading.lights.cluster import Beam, Cluster
from core.shading.lights.tree import Fork, LightTree


class Glow(Record):
    """What a light or a subtree emits."""

    beam: Beam
    power: float  # Of luminance.
    padding: vec3


def build_light_tree(tree: BinaryTree, glows: Array[Glow]) -> tuple[LightTree, Array[Cluster]]:
    """The tree, and one cluster of all its lights. Both arguments come with only their leaves filled."""
    build_lbvh(tree)
    count, root = tree.leaf_count, int(tree.root.to_numpy()[0])
    lights = LightTree(Array[Fork].empty(count - 1), tree.parents, count, root)
    whole = Array[Cluster].empty(1)
    _fit(lights, whole, tree, glows, Array[int].zeros(count - 1))
    return lights, whole


@kernel
def _fit(
    lights: LightTree, whole: Array[Cluster], tree: BinaryTree, glows: Array[Glow], arrivals: Array[int]
) -> None:
    for start in range(tree.leaf_count, 2 * tree.leaf_count - 1):
        node = start if tree.is_twig(start) else NO_NODE
        while node != NO_NODE:
            left, right = tree.nodes[node].left, tree.nodes[node].right
            glows[node] = _sum(glows[left], glows[right])
            lights.forks[node - tree.leaf_count] = Fork(
                _cluster(tree, glows, left), _cluster(tree, glows, right)
            )
            node = tree.climb(node, arrivals)
    whole[0] = _cluster(tree, glows, lights.root)


@func
def _sum(a: Glow, b: Glow) -> Glow:
    """A light without power, as one without area is, has no say in the beam."""
    total = Glow(a.beam.union(b.beam), a.power + b.power, vec3(0.0))
    if a.power == 0.0:
        total.beam = b.beam
    elif b.power == 0.0:
        total.beam = a.beam
    return total


@func
def _cluster(tree: BinaryTree, glows: Array[Glow], node: int) -> Cluster:
    glow = glows[node]
    return Cluster.of(tree.nodes[node].box, glow.beam, glow.power, node)
