"""The node hierarchy, flattened to a list of nodes with their transforms."""

from dataclasses import dataclass

import numpy as np

from core.errors import SceneError
from core.formats.gltf import schema
from core.formats.gltf.accessors import read_floats
from core.formats.gltf.document import Document, look_up
from core.formats.reading import located
from core.scene.arrays import Floats
from core.scene.checks import check_values
from core.scene.transforms import compose, quaternion_rotation

INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


@dataclass(frozen=True)
class PlacedNode:
    index: int
    node: schema.Node
    transform: Floats  # From the node's space to the model's.


def place_nodes(document: Document) -> list[PlacedNode]:
    """The nodes of the default scene, depth first. It is a loop, so that nesting has no limit."""
    placed: dict[int, PlacedNode] = {}
    pending: list[tuple[int, Floats]] = [(index, np.eye(4)) for index in reversed(_roots(document.root))]
    while pending:
        index, parent = pending.pop()
        node = look_up("nodes", document.root.nodes, index)
        with located(f"nodes[{index}]"):
            if index in placed:
                raise SceneError("is reached twice: it has two parents, or is part of a cycle")
            transform = parent @ _local_transform(node)
            check_values("its transform", transform)
        placed[index] = PlacedNode(index, node, transform)
        pending.extend((child, transform) for child in reversed(node.children))
    return list(placed.values())


def _roots(root: schema.Root) -> tuple[int, ...]:
    if root.scenes:
        return look_up("scenes", root.scenes, root.scene).nodes
    children = {child for node in root.nodes for child in node.children}
    return tuple(index for index in range(len(root.nodes)) if index not in children)


def _local_transform(node: schema.Node) -> Floats:
    if node.matrix is None:
        return compose(node.translation, quaternion_rotation(node.rotation), node.scale)
    matrix = np.reshape(node.matrix, (4, 4), order="F")
    matrix[3] = (0, 0, 0, 1)  # It must be affine, but exporters leave rounding errors here.
    return matrix


def mesh_transforms(document: Document, placed: PlacedNode) -> list[Floats]:
    """Where a node draws its mesh: once, or once for each instance of EXT_mesh_gpu_instancing."""
    instancing = placed.node.extensions.instancing if placed.node.extensions else None
    given = {
        name: read_floats(document, instancing.attributes[name], len(default))
        for name, default in INSTANCE_DEFAULTS.items()
        if instancing and name in instancing.attributes
    }
    if not given:
        return [placed.transform]
    count, *other_counts = {len(values) for values in given.values()}
    if other_counts or count == 0:
        raise SceneError("the attributes of its instances must all have the same count, of 1 or more")
    for name, values in given.items():
        check_values(f"the {name} of its instances", values)
    columns = [
        given[name].tolist() if name in given else [d] * count for name, d in INSTANCE_DEFAULTS.items()
    ]
    return [
        placed.transform @ compose(translation, quaternion_rotation(rotation), scale)
        for translation, rotation, scale in zip(*columns, strict=True)
    ]
