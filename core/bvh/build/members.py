"""The input of a build: primitives and instances, as a builder's leaves and as the items that rays test."""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED
from core.bvh.wide_tree import INSTANCE, Item
from core.device import Array, Record, kernel
from core.device.language import static


class Members(Record):
    """A range of primitives, and then the first so many instances."""

    geometry: Geometry
    first: int
    primitives: int
    instances: int

    def leaves(self) -> BinaryTree:
        """Make a tree that has only its leaves, each with the box of one member."""
        tree = BinaryTree.empty(self.primitives + self.instances)
        _make_leaves(tree, self)
        return tree

    def items(self, listing: Array[int]) -> Array[Item]:
        """Make the wide tree's items, in the order of a collapsed tree's listing."""
        items = Array[Item].empty(len(listing))
        _list_items(items, listing, len(listing), self)
        return items


@kernel
def _make_leaves(tree: BinaryTree, members: Members) -> None:
    for leaf in range(members.primitives):
        tree.set_leaf(leaf, members.geometry.bounds(members.first + leaf, BAKED))
    if static(members.geometry.instanced):
        for instance in range(members.instances):
            tree.set_leaf(members.primitives + instance, members.geometry.instances[instance].bounds())


@kernel
def _list_items(items: Array[Item], listing: Array[int], count: int, members: Members) -> None:
    for place in range(count):
        leaf = max(listing[place], ~listing[place])
        item = Item.zero()
        if leaf < members.primitives:
            item = members.geometry.item(members.first + leaf)
        else:
            item.index = leaf - members.primitives
            item.kind = INSTANCE
        item.has_next = listing[place] >= 0
        items[place] = item
