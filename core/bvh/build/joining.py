"""A tree in two halves under one root: what stands still, which is built once, and what is animated.

The animated half is built anew for each frame. That takes milliseconds, and unlike a refit never degrades.
Both lie in the same arrays, so traversal knows nothing of this.
"""

from dataclasses import dataclass, replace

import numpy as np

from core.bvh.box import Box
from core.bvh.build.builders import REFINED, Bvh, build_bvh
from core.bvh.build.collapse import max_nodes
from core.bvh.build.members import Members
from core.bvh.wide_tree import GRID, ROOT, WIDTH, Item, WideNode, WideTree
from core.device import Array, func, kernel
from core.device.language import maximum, minimum, select, static
from core.scene.arrays import Floats

STILL_ROOT = ROOT + 1


@dataclass(frozen=True)
class JoinedTree:
    tree: WideTree  # The root, then the still half, and then room for the animated one.
    still_nodes: int
    still_items: int
    still_cost: float

    @staticmethod
    def around(still: Bvh, animated_leaves: int) -> "JoinedTree":
        """Copy the still half. Rays need `complete` too."""
        nodes, items = len(still.tree.nodes), len(still.tree.items)
        tree = WideTree(
            Array[WideNode].empty(STILL_ROOT + nodes + max_nodes(animated_leaves)),
            Array[Item].empty(items + animated_leaves),
        )
        _copy_half(still.tree, nodes, items, tree, STILL_ROOT, 0)
        return JoinedTree(tree, nodes, items, still.sah_cost)

    def complete(self, animated: Members, builder: str, max_levels: int, instance_costs: Floats) -> Bvh:
        """Build the animated half, in the place of the last one. If that fails, the last one stays."""
        half = build_bvh(animated, quick_builder(builder), max_levels - 1, instance_costs)
        root = STILL_ROOT + self.still_nodes
        _copy_half(half.tree, len(half.tree.nodes), len(half.tree.items), self.tree, root, self.still_items)
        areas = Array[float].empty(3)
        _write_root(self.tree.nodes, root, areas)
        whole, *halves = areas.to_numpy().astype(float)
        sah_cost = 1 + np.dot(halves, (self.still_cost, half.sah_cost)) / (whole or 1)
        return replace(half, tree=self.tree, levels=max_levels, sah_cost=float(sah_cost))


def quick_builder(builder: str) -> str:
    """A tree that serves one frame does not repay its refining."""
    return "hploc" if builder == REFINED else builder


@kernel
def _copy_half(
    half: WideTree, nodes: int, items: int, whole: WideTree, first_node: int, first_item: int
) -> None:
    for index in range(nodes):
        node = half.nodes[index]
        for slot in static(range(WIDTH)):  # A leaf is `~` of an index.
            node.children[slot] += select(node.children[slot] >= 0, first_node, -first_item)
        whole.nodes[first_node + index] = node
    for index in range(items):
        whole.items[first_item + index] = half.items[index]


@kernel
def _write_root(nodes: Array[WideNode], animated_root: int, areas: Array[float]) -> None:
    for _ in range(1):
        still = _box_of(nodes[STILL_ROOT])
        animated = _box_of(nodes[animated_root])
        whole = Box(minimum(still.low, animated.low), maximum(still.high, animated.high))
        root = WideNode.around(whole)
        root.set_child(0, STILL_ROOT, still, whole)
        root.set_child(1, animated_root, animated, whole)
        nodes[ROOT] = root
        areas[0] = whole.half_area()
        areas[1] = still.half_area()
        areas[2] = animated.half_area()


@func
def _box_of(node: WideNode) -> Box:
    return Box(node.corner, node.corner + GRID * node.cell)
