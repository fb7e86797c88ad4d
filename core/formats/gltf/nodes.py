"""The node hierarchy: which nodes are drawn, and where. Walks are loops, as nesting may be deep."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.gltf import schema
from core.formats.gltf.accessors import read_floats, read_stored
from core.formats.gltf.document import Document, look_up
from core.formats.hierarchy import ModelNode
from core.scene.animation import Clip, Rig
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Floats, Vector
from core.scene.checks import check_values, is_within
from core.scene.transforms import compose, decompose, quaternion_rotation

INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


class Hierarchy:
    def __init__(self, document: Document) -> None:
        root = document.root
        self._document = document
        parents = _parents(root.nodes)
        tops = [index for index in range(len(root.nodes)) if index not in parents]
        order = list(_descend(root.nodes, tops))
        if len(order) < len(root.nodes):
            stray = min(parents.keys() - order)
            raise SceneError(f"nodes[{stray}]: its parents form a cycle")

        # The nodes of the default scene, depth first. A hidden one draws nothing, but its camera still works.
        self.in_scene = list(_descend(root.nodes, _scene_roots(document))) if root.scenes else order
        hidden = set(_descend(root.nodes, [index for index in order if root.nodes[index].is_hidden]))
        self.drawn = [index for index in self.in_scene if index not in hidden]
        # From each node's space to the model's. A skin may need those of nodes that are not drawn.
        self.transforms = _local_transforms(root.nodes)
        self.transforms[tops, :3, 3] += _center(document)
        for index in order:
            if index in parents:
                self.transforms[index] = self.transforms[parents[index]] @ self.transforms[index]
        if self.in_scene and not is_within(self.transforms[self.in_scene]):
            for index in self.in_scene:
                with located(f"nodes[{index}]"):
                    check_values("its transform", self.transforms[index])

    def rig(self, clips: tuple[Clip, ...]) -> Rig:
        """Give the nodes as a rig. It has one more, above them all, for the centre that CESIUM_RTC adds."""
        nodes = [*self._document.root.nodes, schema.Node(translation=_center(self._document))]
        parents = _parents(nodes)
        top = len(nodes) - 1
        transforms = _local_transforms(nodes)
        components = _components(nodes)
        has_matrix = np.array([bool(node.matrix) for node in nodes])
        for stated, found in zip(components, decompose(transforms[has_matrix]), strict=True):
            stated[has_matrix] = found
        return Rig(
            parents=np.array([*(parents.get(index, top) for index in range(top)), NO_PARENT]),
            transforms=transforms,
            clips=clips,
            is_hidden=np.array([node.is_hidden for node in nodes]),
            components=components,
        )


def model_nodes(root: schema.Root, hierarchy: Hierarchy) -> dict[int, ModelNode]:
    """The nodes that are drawn, by their indices. One without a name takes that of its mesh."""
    parents = _parents(root.nodes)
    nodes: dict[int, ModelNode] = {}
    for index in hierarchy.drawn:
        node = root.nodes[index]
        name = node.name or (node.mesh is not None and root.meshes[node.mesh].name) or ""
        nodes[index] = ModelNode(name, nodes.get(parents.get(index, -1)), hierarchy.transforms[index])
    return nodes


def _parents(nodes: Sequence[schema.Node]) -> dict[int, int]:
    parents: dict[int, int] = {}
    for index, node in enumerate(nodes):
        for child in node.children:
            look_up("nodes", nodes, child)
            if child in parents:
                raise SceneError(f"nodes[{child}]: is a child twice: it has two parents, or is in a cycle")
            parents[child] = index
    return parents


def _descend(nodes: Sequence[schema.Node], tops: Sequence[int]) -> Iterator[int]:
    """Each node at or below `tops` once, parents first."""
    pending, seen = [(index, 1) for index in reversed(tops)], set()
    while pending:
        index, level = pending.pop()
        limits.NESTING.check(level)
        if index not in seen:
            seen.add(index)
            pending += [(child, level + 1) for child in reversed(look_up("nodes", nodes, index).children)]
            yield index


def _scene_roots(document: Document) -> tuple[int, ...]:
    scenes, default = document.root.scenes, document.root.scene
    roots = look_up("scenes", scenes, default).nodes
    if len(scenes) > 1:
        document.notes.notice(f"has {len(scenes)} scenes, and shows its default one, scenes[{default}]")
    return roots


def _center(document: Document) -> Vector:
    """What CESIUM_RTC adds to all positions. A file that can do without it stays where it is."""
    extensions = document.root.extensions
    if not (extensions and extensions.rtc and "CESIUM_RTC" in document.required_extensions):
        return 0.0, 0.0, 0.0
    x, y, z = extensions.rtc.center
    return x, z, -y


def _components(nodes: Sequence[schema.Node]) -> tuple[Floats, Floats, Floats]:
    return (
        np.array([node.translation for node in nodes], float).reshape(-1, 3),
        quaternion_rotation(np.reshape([node.rotation for node in nodes], (-1, 4))),
        np.array([node.scale for node in nodes], float).reshape(-1, 3),
    )


def _local_transforms(nodes: Sequence[schema.Node]) -> Floats:
    transforms = compose(*_components(nodes))
    matrices = {index: node.matrix for index, node in enumerate(nodes) if node.matrix}
    columns = np.reshape(list(matrices.values()), (-1, 4, 4))
    transforms[list(matrices), :3] = columns.swapaxes(1, 2)[:, :3]  # Exporters leave errors in the last row.
    return transforms


def instance_count(document: Document, node: schema.Node) -> int:
    """How often a node draws its mesh: once, or as often as EXT_mesh_gpu_instancing says."""
    if node.extensions is None:
        return 1
    counts = {len(read_stored(document, index, kind)) for index, kind in _instance_accessors(node).values()}
    if len(counts) > 1 or 0 in counts:
        raise SceneError("the attributes of its instances must all have the same count, of 1 or more")
    return counts.pop() if counts else 1


def instance_transforms(document: Document, node: schema.Node, transform: Floats) -> Sequence[Floats]:
    """Where a node with `transform` draws its mesh."""
    accessors = _instance_accessors(node)
    if not accessors:
        return [transform]
    count = instance_count(document, node)
    parts = {name: np.tile(default, (count, 1)).astype(float) for name, default in INSTANCE_DEFAULTS.items()}
    for name, (index, kind) in accessors.items():
        parts[name][:] = read_floats(document, index, kind)
        check_values(f"the {name} of its instances", parts[name])
    return list(
        transform @ compose(parts["TRANSLATION"], quaternion_rotation(parts["ROTATION"]), parts["SCALE"])
    )


def _instance_accessors(node: schema.Node) -> dict[str, tuple[int, str]]:
    """The index of each attribute's accessor, and the type that it must have."""
    if not (node.extensions and node.extensions.instancing):
        return {}
    given = node.extensions.instancing.attributes
    return {name: (given[name], f"VEC{len(d)}") for name, d in INSTANCE_DEFAULTS.items() if name in given}
