"""A model's own tree of nodes, as its importer tells it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.scene.arrays import Floats


@dataclass(frozen=True, eq=False, slots=True)
class ModelNode:
    name: str  # It is empty if the file gives none.
    parent: "ModelNode | None" = field(default=None, repr=False)
    transform: Floats = field(default_factory=lambda: np.eye(4))  # To the file's own space.


@dataclass(frozen=True)
class Holders:
    """The node that holds each of a model's objects, and each of its lights. A list may be left empty."""

    objects: Sequence[ModelNode | None] = ()
    lights: Sequence[ModelNode | None] = ()


class NodesByPath:
    """The nodes of a format that names its parts by paths, such as "chair/seat"."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[ModelNode | None, str], ModelNode] = {}

    def at(self, path: str) -> ModelNode | None:
        node = None
        for name in path.split("/"):
            if (node, name) not in self._nodes:
                self._nodes[node, name] = ModelNode(name, node)
            node = self._nodes[node, name]
        return node
