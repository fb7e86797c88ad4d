"""Improving a built tree by moving subtrees to where they cost less (Meister and Bittner 2018).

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
    node: int
    sibling: int
    parent: int
    target: int  # The new sibling, or `NO_NODE` if the node stays.
    gain: float
    is_made: bool

    def links(self) -> tuple[int, int, int, int]:
        """The nodes whose links to their parents it needs to itself."""
        return self.node, self.sibling, self.parent, self.target

    @func
    def rank(self) -> int:
        """Negative, and least for the greatest gain."""
        return ~int(bit_cast(self.gain, int))

    @func
    def consider(self, target: int, gain: float) -> None:
        if gain > self.gain:
            self.target, self.gain = target, gain


class Claims(Record):
    """On the link above each node. All are zero between rounds."""

    ranks: Array[int]  # The least of the moves that want it.
    owners: Array[int]  # Equal gains are common in regular meshes, so `~` of the last node with that rank.

    @func
    def bid(self, move: Move) -> None:
        for link in static(move.links()):
            self.ranks.atomic_min(link, move.rank())

    @func
    def break_ties(self, move: Move) -> None:
        for link in static(move.links()):
            if self.ranks[link] == move.rank():
                self.owners.atomic_min(link, ~move.node)

    @func
    def allow(self, move: Move) -> bool:
        owns_all = True
        for link in static(move.links()):
            owns_all = owns_all and self.owners[link] == ~move.node
        return owns_all

    @func
    def withdraw(self, move: Move) -> None:
        for link in static(move.links()):
            self.ranks[link], self.owners[link] = 0, 0


class Refit(Record):
    """Mends only the boxes above some nodes, with one climb from each to announce it and one to do it."""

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
        """The last to reach a node sees what the others have written, and goes on."""
        while node != self.tree.root[0]:
            node = self.tree.parents[node]
            memory_fence()
            if self.awaited.atomic_add(node - self.tree.leaf_count, -1) > 1:
                break
            memory_fence()
            fork = self.tree.nodes[node]
            fork.box = self.tree.nodes[fork.left].box.union(self.tree.nodes[fork.right].box)
            self.tree.nodes[node] = fork


def reinsert(tree: BinaryTree) -> None:
    if tree.leaf_count == 1:
        return
    large = _large_nodes(tree)
    moves = Array[Move].empty(2 * len(large))
    claims = Claims(Array[int].zeros(len(tree.nodes)), Array[int].zeros(len(tree.nodes)))
    refit = Refit(tree, Array[int].zeros(tree.leaf_count - 1))
    for _ in range(ROUNDS):
        _run_round(tree, large, moves, len(moves), claims, refit)


def _large_nodes(tree: BinaryTree) -> Array[int]:
    """In no particular order. They are large by rank, since beside a vast floor any area is small."""
    inner = tree.leaf_count - 1
    areas = Array[float].empty(SAMPLES)
    _sample_areas(tree, Array[int].of(np.random.default_rng(0).integers(inner, size=SAMPLES)), areas)
    share = max(LARGE_SHARE, FEWEST_LARGE / inner)
    min_area = float(np.quantile(areas.to_numpy(), 1 - share, method="lower")) if share < 1 else 0.0
    large, count = Array[int].empty(inner), Array[int].zeros(1)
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
    tree: BinaryTree, large: Array[int], moves: Array[Move], count: int, claims: Claims, refit: Refit
) -> None:
    for index in range(count):
        parent = tree.nodes[large[index // 2]]
        move = _search(tree, select(index % 2 == 0, parent.left, parent.right))
        moves[index] = move
        if move.target != NO_NODE:
            claims.bid(move)

    for index in range(count):
        move = moves[index]
        if move.target != NO_NODE:
            claims.break_ties(move)

    for index in range(count):
        move = moves[index]
        if move.target != NO_NODE:
            move.is_made = claims.allow(move)
            moves[index] = move
        if move.is_made:
            _relink(tree, move)

    for index in range(count):
        move = moves[index]
        if move.target != NO_NODE:
            claims.withdraw(move)
        if move.is_made:
            refit.announce(move.node)
            refit.announce(move.sibling)

    for index in range(count):
        move = moves[index]
        if move.is_made:
            refit.climb(move.node)
            refit.climb(move.sibling)


@func
def _search(tree: BinaryTree, node: int) -> Move:
    """Climb from the node, and at each pivot go down the other side as far as a better move is possible.

    The stack holds candidates, each with the area that is saved above it if the node goes there.
    """
    box, pivot, sibling = tree.nodes[node].box, tree.parents[node], _sibling(tree, node)
    rest, saved = tree.nodes[sibling].box, tree.nodes[pivot].box.half_area()  # The pivot's, without it.
    best, root = Move(node, sibling, pivot, NO_NODE, MIN_GAIN * saved, False), tree.root[0]
    stack, candidate, credit = Stack.empty(), sibling, saved
    for _ in range(MAX_STEPS):
        if candidate == NO_NODE:
            if stack.size > 0:
                credit = bit_cast(stack.pop(), float)
                candidate = stack.pop()
            elif pivot == root:
                break
            else:
                candidate, credit = _sibling(tree, pivot), saved
                pivot, rest = tree.parents[pivot], rest.union(tree.nodes[candidate].box)
                best.consider(pivot, saved - rest.half_area())
                saved += tree.nodes[pivot].box.half_area() - rest.half_area()

        other = tree.nodes[candidate]
        gain = credit - box.union(other.box).half_area()
        if candidate != sibling:
            best.consider(candidate, gain)
        # Wherever it goes below, its new parent is at least as large as the node itself.
        credit, candidate = gain + other.box.half_area(), NO_NODE
        may_gain = credit - box.half_area() > best.gain
        if may_gain and other.left != NO_NODE and _is_larger(other.box, box):
            candidate = other.left
            stack.push(other.right)
            stack.push(bit_cast(credit, int))
    return best


@func
def _is_larger(box: Box, other: Box) -> bool:
    """Beyond rounding. Subtrees enter only larger ones, so no ring of them can move into each other.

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
    """Writes a single word of the parent, since another thread may be replacing the other child."""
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
