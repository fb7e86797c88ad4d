"""Parallel reinsertion, which moves subtrees to where they lower the SAH cost (Meister and Bittner 2018).

In a round, each child of a large node searches the tree for the sibling that would lower the sum of all areas
most. It moves there with its parent, whose place the old sibling takes. That changes the links above four
nodes, and where moves want the same link, the greatest gain has it. Moves that share only boxes go ahead
together, though each has reckoned without the others: locking whole paths would take many times the rounds.
"""

import numpy as np

from core.bvh.box import Box
from core.bvh.build.binary_tree import NO_NODE, BinaryNode, BinaryTree
from core.device import Array, Record, func, kernel
from core.device.intrinsics import STACK_CAPACITY, memory_fence
from core.device.language import bit_cast, select, static
from core.device.math import ROUNDING, TINY
from core.device.stack import Stack
from core.device.warp import append

ROUNDS = 4  # These bring most of the gain, and twice as many nearly all.
LARGE_SHARE = 1 / 8  # Of the inner nodes. Moves below the others would gain next to nothing.
FEWEST_LARGE = 2**14  # Fewer would leave the device idle, and save no time.
SAMPLES = 2**12  # Of areas, to tell what is large.
MAX_STEPS = STACK_CAPACITY // 2  # Of a search, which could otherwise visit every node. Each may push twice.
MIN_GAIN = 1e-3  # Of the parent's area. Less may be rounding, and is not worth a link.

LEFT_WORD, RIGHT_WORD = BinaryNode.word_of("left"), BinaryNode.word_of("right")


class Move(Record):
    """The reinsertion of one node. Its gain is the surface area that the tree loses."""

    node: int
    sibling: int
    parent: int
    target: int  # The new sibling, or `NO_NODE` if the node stays.
    gain: float
    is_made: bool

    def links(self) -> tuple[int, int, int, int]:
        """List the nodes whose links to their parents it must lock."""
        return self.node, self.sibling, self.parent, self.target

    @func
    def rank(self) -> int:
        """Give its priority, which is negative, and least for the greatest gain."""
        return ~int(bit_cast(self.gain, int))

    @func
    def consider(self, target: int, gain: float) -> None:
        """Changes the move to another target, if that gains more."""
        if gain > self.gain:
            self.target = target
            self.gain = gain


class Locks(Record):
    """A lock on the link above each node. All are zero between rounds."""

    ranks: Array[int]  # The least of the moves that want it.
    owners: Array[int]  # Equal gains are common in regular meshes, so `~` of the last node with that rank.

    @func
    def request(self, move: Move) -> None:
        for link in static(move.links()):
            self.ranks.atomic_min(link, move.rank())

    @func
    def break_ties(self, move: Move) -> None:
        for link in static(move.links()):
            if self.ranks[link] == move.rank():
                self.owners.atomic_min(link, ~move.node)

    @func
    def are_held_by(self, move: Move) -> bool:
        owns_all = True
        for link in static(move.links()):
            owns_all = owns_all and self.owners[link] == ~move.node
        return owns_all

    @func
    def release(self, move: Move) -> None:
        for link in static(move.links()):
            self.ranks[link] = 0
            self.owners[link] = 0


class Refit(Record):
    """A bottom-up refit of only the boxes above some nodes.

    Each climbs once to announce it, and once to do it.
    """

    tree: BinaryTree
    awaited: Array[int]  # For each inner node, the climbs yet to reach it. All are zero between rounds.

    @func
    def announce(self, node: int) -> None:
        while node != self.tree.root[0]:
            node = self.tree.parents[node]
            if self.awaited.atomic_add(node - self.tree.leaf_count, 1) > 0:
                break

    @func
    def climb(self, node: int) -> None:
        """Refit upwards. The last thread to reach a node sees what the others have written, and goes on."""
        while node != self.tree.root[0]:
            node = self.tree.parents[node]
            memory_fence()
            if self.awaited.atomic_add(node - self.tree.leaf_count, -1) > 1:
                break
            memory_fence()
            inner = self.tree.nodes[node]
            inner.box = self.tree.nodes[inner.left].box.union(self.tree.nodes[inner.right].box)
            self.tree.nodes[node] = inner


def reinsert(tree: BinaryTree) -> None:
    if tree.leaf_count == 1:
        return
    large = _large_nodes(tree)
    moves = Array[Move].empty(2 * len(large))
    locks = Locks(Array[int].zeros(len(tree.nodes)), Array[int].zeros(len(tree.nodes)))
    refit = Refit(tree, Array[int].zeros(tree.leaf_count - 1))
    for _ in range(ROUNDS):
        _run_round(tree, large, moves, len(moves), locks, refit)


def _large_nodes(tree: BinaryTree) -> Array[int]:
    """List the largest inner nodes. They are large by rank, since beside a vast floor any area is small."""
    inner = tree.leaf_count - 1
    areas = Array[float].empty(SAMPLES)
    _sample_areas(tree, Array[int].of(np.random.default_rng(0).integers(inner, size=SAMPLES)), areas)
    share = max(LARGE_SHARE, FEWEST_LARGE / inner)
    min_area = float(np.quantile(areas.to_numpy(), 1 - share, method="lower")) if share < 1 else 0.0
    large = Array[int].empty(inner)
    count = Array[int].zeros(1)
    _list_large(tree, min_area, large, count)
    return large.part(0, int(count.to_numpy()[0]))


@kernel
def _sample_areas(tree: BinaryTree, places: Array[int], areas: Array[float]) -> None:
    for sample in range(SAMPLES):
        areas[sample] = tree.nodes[tree.leaf_count + places[sample]].box.half_area()


@kernel
def _list_large(tree: BinaryTree, min_area: float, large: Array[int], count: Array[int]) -> None:
    for node in range(tree.leaf_count, 2 * tree.leaf_count - 1):
        if tree.nodes[node].box.half_area() >= min_area:
            place = append(count)
            large[place] = node


@kernel
def _run_round(
    tree: BinaryTree, large: Array[int], moves: Array[Move], count: int, locks: Locks, refit: Refit
) -> None:
    # Find each node's best move, and request its locks.
    for index in range(count):
        parent = tree.nodes[large[index // 2]]
        move = _search(tree, select(index % 2 == 0, parent.left, parent.right))
        moves[index] = move
        if move.target != NO_NODE:
            locks.request(move)

    # Settle the locks that equal gains have requested.
    for index in range(count):
        move = moves[index]
        if move.target != NO_NODE:
            locks.break_ties(move)

    # Make the moves that hold all their locks.
    for index in range(count):
        move = moves[index]
        if move.target != NO_NODE:
            move.is_made = locks.are_held_by(move)
            moves[index] = move
        if move.is_made:
            _relink(tree, move)

    # Release the locks, and count the climbs that will reach each node.
    for index in range(count):
        move = moves[index]
        if move.target != NO_NODE:
            locks.release(move)
        if move.is_made:
            refit.announce(move.node)
            refit.announce(move.sibling)

    # Refit the boxes above the moves.
    for index in range(count):
        move = moves[index]
        if move.is_made:
            refit.climb(move.node)
            refit.climb(move.sibling)


@func
def _search(tree: BinaryTree, node: int) -> Move:
    """Find a node's best move by branch and bound.

    It climbs from the node, and at each pivot goes down the other side as far as a better move is possible.
    The stack holds candidates, each with its credit: the area that is saved above it if the node goes there.
    """
    box = tree.nodes[node].box
    pivot = tree.parents[node]
    sibling = _sibling(tree, node)
    rest = tree.nodes[sibling].box  # The pivot's box, without the node.
    saved = tree.nodes[pivot].box.half_area()
    best = Move(node, sibling, pivot, NO_NODE, MIN_GAIN * saved, False)
    root = tree.root[0]
    stack = Stack.empty()
    candidate = sibling
    credit = saved
    for _ in range(MAX_STEPS):
        # Take the next candidate from the stack, or else move the pivot up.
        if candidate == NO_NODE:
            if stack.size > 0:
                credit = bit_cast(stack.pop(), float)
                candidate = stack.pop()
            elif pivot == root:
                break
            else:
                candidate = _sibling(tree, pivot)
                credit = saved
                pivot = tree.parents[pivot]
                rest = rest.union(tree.nodes[candidate].box)
                best.consider(pivot, saved - rest.half_area())
                saved += tree.nodes[pivot].box.half_area() - rest.half_area()

        # Try the candidate as the new sibling.
        other = tree.nodes[candidate]
        gain = credit - box.union(other.box).half_area()
        if candidate != sibling:
            best.consider(candidate, gain)

        # Go down only if that can gain more. There, the new parent is at least as large as the node itself.
        credit = gain + other.box.half_area()
        candidate = NO_NODE
        may_gain = credit - box.half_area() > best.gain
        if may_gain and other.left != NO_NODE and _is_larger(other.box, box):
            candidate = other.left
            stack.push(other.right)
            stack.push(bit_cast(credit, int))
    return best


@func
def _is_larger(box: Box, other: Box) -> bool:
    """Whether a box is larger beyond rounding. Subtrees enter only larger ones, so moves form no cycle.

    That costs nothing, since beside a smaller subtree is a better place than any within it.
    """
    return box.half_area() > (1.0 + 16 * ROUNDING) * other.half_area() + TINY


@func
def _relink(tree: BinaryTree, move: Move) -> None:
    _replace(tree, move.parent, move.sibling)
    _replace(tree, move.target, move.parent)
    tree.join(move.parent, move.target, move.node, Box.zero())


@func
def _replace(tree: BinaryTree, old: int, new: int) -> None:
    """Replace a child. It writes one word of the parent, as another thread may be replacing the other."""
    if old == tree.root[0]:
        tree.root[0] = new
    else:
        parent = tree.parents[old]
        words = tree.nodes.from_(parent).viewed_as(int)
        words[select(words[LEFT_WORD] == old, LEFT_WORD, RIGHT_WORD)] = new
        tree.parents[new] = parent


@func
def _sibling(tree: BinaryTree, node: int) -> int:
    parent = tree.nodes[tree.parents[node]]
    return select(parent.left == node, parent.right, parent.left)
