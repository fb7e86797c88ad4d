"""The light BVH: choosing one of many lights in proportion to what it may give a receiver.

A walk goes down from the root, and takes each child with a probability that follows its importance (Conty
Estevez and Kulla 2018). A light's pmf is the product of those probabilities.
"""

from core.device import Array, Record, func
from core.device.language import select
from core.shading.lights.cluster import LightCluster
from core.shading.lights.sample import LightSampleContext
from core.shading.sampling.sampler import ReusedSample, share

MIN_PROBABILITY = 0.02  # For a child that can light the receiver, since its bright sibling may be hidden.


class LightBvhNode(Record):
    left: LightCluster
    right: LightCluster

    @func
    def probabilities(self, context: LightSampleContext) -> tuple[float, float]:
        """The probability of taking each child. Both are zero if neither can light the receiver."""
        left = self.left.importance(context)
        right = self.right.importance(context)
        least = MIN_PROBABILITY * (left + right)
        left = select(left > 0.0, max(left, least), 0.0)
        right = select(right > 0.0, max(right, least), 0.0)
        return select(left > 0.0, share(left, right), 0.0), select(right > 0.0, share(right, left), 0.0)


class LightBvh(Record):
    """Nodes are numbered as in `BinaryTree`: first the lights, and then the inner nodes."""

    inner_nodes: Array[LightBvhNode]
    parents: Array[int]  # For each node but the root.
    leaf_count: int
    root: int

    @func
    def sample(self, context: LightSampleContext, reused: ReusedSample) -> tuple[int, float]:
        """Choose a light, and return it with its pmf, which is zero at a dead end. Changes `reused`."""
        node = self.root
        pmf = 1.0
        while node >= self.leaf_count and pmf > 0.0:
            node_record = self.inner_nodes[node - self.leaf_count]
            left, right = node_record.probabilities(context)
            goes_left = reused.takes(left)
            node = select(goes_left, node_record.left.node, node_record.right.node)
            pmf *= select(goes_left, left, right)
        return node, pmf

    @func
    def pmf(self, context: LightSampleContext, light: int) -> float:
        """The probability of `sample` giving this light, found by walking up from it."""
        node = light
        pmf = 1.0
        while node != self.root:
            parent = self.parents[node]
            node_record = self.inner_nodes[parent - self.leaf_count]
            left, right = node_record.probabilities(context)
            pmf *= select(node_record.left.node == node, left, right)
            node = parent
        return pmf
