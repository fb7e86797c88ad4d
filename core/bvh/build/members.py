"""The input of a build: primitives and instances, as a builder's leaves and as the items that rays test."""

from core.bvh.build.binary_tree import BinaryTree
from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED
from core.bvh.wide_tree import INSTANCE, Item
from core.device import Array, Record, func, kernel
from core.device.language import select, static

NO_LIST = Array[int](0)


class Members(Record):
    """A range of primitives, and then the first so many instances. Or else those that are `listed`."""

    geometry: Geometry
    first: int
    primitives: int
    instances: int
    listed: Array[int] = NO_LIST  # The indices of the primitives, and then those of the instances.

    @func
    def index_of(self, leaf: int) -> int:
        """Give the primitive or the instance that a leaf stands for."""
        index = select(leaf < self.primitives, self.first + leaf, leaf - self.primitives)
        if self.listed.address != 0:
            index = self.listed[leaf]
        return index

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
        tree.set_leaf(leaf, members.geometry.bounds(members.index_of(leaf), BAKED))
    if static(members.geometry.instanced):
        for instance in range(members.instances):
            leaf = members.primitives + instance
            tree.set_leaf(leaf, members.geometry.instances[members.index_of(leaf)].bounds())


@kernel
def _list_items(items: Array[Item], listing: Array[int], count: int, members: Members) -> None:
    for place in range(count):
        leaf = max(listing[place], ~listing[place])
        item = Item.zero()
        if leaf < members.primitives:
            item = members.geometry.item(members.index_of(leaf))
        else:
            item.index = members.index_of(leaf)
            item.kind = INSTANCE
        item.has_next = listing[place] >= 0
        items[place] = item
