"""Choosing a light by walking down a tree, towards the child that promises the receiver more."""

from core.device import Array, Record, func
from core.device.language import select
from core.shading.lights.cluster import Cluster
from core.shading.lights.sample import Receiver
from core.shading.sampler import Dice, share

LEAST_ODDS = 0.02  # For a child that can light the receiver, since its bright sibling may be hidden.


class Fork(Record):
    left: Cluster
    right: Cluster

    @func
    def chances(self, receiver: Receiver) -> tuple[float, float]:
        """Both are zero where neither child can light the receiver."""
        left, right = self.left.importance(receiver), self.right.importance(receiver)
        least = LEAST_ODDS * (left + right)
        left, right = select(left > 0.0, max(left, least), 0.0), select(right > 0.0, max(right, least), 0.0)
        return select(left > 0.0, share(left, right), 0.0), select(right > 0.0, share(right, left), 0.0)


class LightTree(Record):
    """Nodes are numbered as in `BinaryTree`: first the lights, and then the forks."""

    forks: Array[Fork]
    parents: Array[int]  # For each node but the root.
    leaf_count: int
    root: int

    @func
    def sample(self, receiver: Receiver, dice: Dice) -> tuple[int, float]:
        """A light, and the chance that it had. At a dead end the chance is zero."""
        node, chance = self.root, 1.0
        while node >= self.leaf_count and chance > 0.0:
            fork = self.forks[node - self.leaf_count]
            left, right = fork.chances(receiver)
            goes_left = dice.takes(left)
            node = select(goes_left, fork.left.node, fork.right.node)
            chance *= select(goes_left, left, right)
        return node, chance

    @func
    def chance(self, receiver: Receiver, light: int) -> float:
        """Of `sample` giving this light."""
        node, chance = light, 1.0
        while node != self.root:
            parent = self.parents[node]
            fork = self.forks[parent - self.leaf_count]
            left, right = fork.chances(receiver)
            chance *= select(fork.left.node == node, left, right)
            node = parent
        return chance
