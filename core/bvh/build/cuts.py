"""The cheapest way to cut each subtree into wide nodes and leaves (Ylitie, Karras and Laine 2017).

By the surface area heuristic (SAH), a node or a leaf costs its area times the work of testing it. A subtree
may be given one slot of its wide parent, or spread over several. Its least cost for each number of slots
follows from its children's, so dynamic programming finds them all in one bottom-up pass.
"""

from core.bvh.build.binary_tree import NO_NODE, BinaryTree
from core.bvh.wide_tree import WIDTH
from core.device import Array, Record, func, kernel
from core.device.language import select, vec3
from core.device.math import HUGE

PRIMITIVE_COST = 1.0  # Of testing one, where a wide node costs 1.
LARGEST_LEAF = 3


class Cut(Record):
    """The least SAH costs of one subtree."""

    costs: vec3  # In one, two and three slots. `HUGE` where the subtree has too few primitives.
    signed_count: int  # Of its primitives. Negative if in one slot it is a leaf, and not a wide node.

    @func
    def count(self) -> int:
        return abs(self.signed_count)

    @func
    def is_leaf(self) -> bool:
        return self.signed_count < 0

    @func
    def cost(self, slots: int) -> float:
        return select(slots == 1, self.costs.x, select(slots == 2, self.costs.y, self.costs.z))

    @func
    def shared_with(self, right: "Cut", slots: int) -> tuple[float, int]:
        """Give the least cost of two siblings in that many slots, and how many of them this one takes."""
        least = HUGE
        taken = 1
        for own in range(1, slots):
            cost = self.cost(own) + right.cost(slots - own)
            if cost < least:
                least = cost
                taken = own
        return least, taken


class Cuts(Record):
    tree: BinaryTree
    inner: Array[Cut]
    primitives: int  # The leaves after these are instances, which are too costly to share a box.

    @staticmethod
    def of(tree: BinaryTree, primitives: int) -> "Cuts":
        cuts = Cuts(tree, Array[Cut].empty(tree.leaf_count - 1), primitives)
        _find_costs(cuts, Array[int].zeros(tree.leaf_count - 1))
        return cuts

    @func
    def at(self, node: int) -> Cut:
        cut = Cut(vec3(HUGE), -1)
        if self.tree.is_leaf(node):
            cut.costs.x = PRIMITIVE_COST * self.tree.nodes[node].box.half_area()
        else:
            cut = self.inner[node - self.tree.leaf_count]
        return cut

    @func
    def is_instance(self, node: int) -> bool:
        return self.primitives <= node < self.tree.leaf_count


@kernel
def _find_costs(cuts: Cuts, arrivals: Array[int]) -> None:
    for start in range(cuts.tree.leaf_count, 2 * cuts.tree.leaf_count - 1):
        index = start if cuts.tree.has_two_leaves(start) else NO_NODE
        while index != NO_NODE:
            node = cuts.tree.nodes[index]
            has_instance = cuts.is_instance(node.left) or cuts.is_instance(node.right)
            cut = _joined(cuts.at(node.left), cuts.at(node.right), node.box.half_area(), has_instance)
            cuts.inner[index - cuts.tree.leaf_count] = cut
            index = cuts.tree.climb(index, arrivals)


@func
def _joined(left: Cut, right: Cut, area: float, has_instance: bool) -> Cut:
    """Give a node's costs from its children's. A wide node is always as full as it can be.

    That bounds the number of nodes.
    """
    count = left.count() + right.count()
    as_node = area + left.shared_with(right, min(count, WIDTH))[0]
    as_leaf = area * count * PRIMITIVE_COST
    may_be_leaf = count <= LARGEST_LEAF and left.is_leaf() and right.is_leaf() and not has_instance
    is_leaf = may_be_leaf and as_leaf <= as_node
    in_two, in_three = left.shared_with(right, 2)[0], left.shared_with(right, 3)[0]
    return Cut(vec3(select(is_leaf, as_leaf, as_node), in_two, in_three), select(is_leaf, -count, count))
