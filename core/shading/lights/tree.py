"""Choosing a light by walking down a tree, towards the child that promises the receiver more."""

from core.device import Array, Record, func
from core.device.language import select
from core.shading.lights.cluster import LightCluster
from core.shading.lights.sample import LightSampleContext
from core.shading.sampling.sampler import ReusedSample, share

MIN_PROBABILITY = 0.02  # For a child that can light the receiver, since its bright sibling may be hidden.


class LightTreeNode(Record):
    left: LightCluster
    right: LightCluster

    @func
    def probabilities(self, context: LightSampleContext) -> tuple[float, float]:
        """Both are zero where neither child can light the receiver."""
        left, right = self.left.importance(context), self.right.importance(context)
        least = MIN_PROBABILITY * (left + right)
        left, right = select(left > 0.0, max(left, least), 0.0), select(right > 0.0, max(right, least), 0.0)
        return select(left > 0.0, share(left, right), 0.0), select(right > 0.0, share(right, left), 0.0)


class LightTree(Record):
    """Nodes are numbered as in `BinaryTree`: first the lights, and then the forks."""

    inner_nodes: Array[LightTreeNode]
    parents: Array[int]  # For each node but the root.
    leaf_count: int
    root: int

    @func
    def sample(self, context: LightSampleContext, reused: ReusedSample) -> tuple[int, float]:
        """A light, and the chance that it had. At a dead end the chance is zero."""
        node, probability = self.root, 1.0
        while node >= self.leaf_count and probability > 0.0:
            node_record = self.inner_nodes[node - self.leaf_count]
            left, right = node_record.probabilities(context)
            goes_left = reused.takes(left)
            node = select(goes_left, node_record.left.node, node_record.right.node)
            probability *= select(goes_left, left, right)
        return node, probability

    @func
    def probability(self, context: LightSampleContext, light: int) -> float:
        """Of `sample` giving this light."""
        node, probability = light, 1.0
        while node != self.root:
            parent = self.parents[node]
            node_record = self.inner_nodes[parent - self.leaf_count]
            left, right = node_record.probabilities(context)
            probability *= select(node_record.left.node == node, left, right)
            node = parent
        return probability
