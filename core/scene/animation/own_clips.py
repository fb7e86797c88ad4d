"""Playing the clips that the user has made, as edits of the document."""

from dataclasses import replace

import numpy as np

from core.scene.animation.fields import Values, light_with, material_with
from core.scene.animation.rig import MOVES, ValuesByTarget, gather_values, rotation_matrices
from core.scene.arrays import Floats
from core.scene.document import Document, Group, Id, Node
from core.scene.document.node import inverse, product
from core.scene.lights import Light
from core.scene.material import Material
from core.scene.shapes import SceneObject
from core.scene.transforms import compose, decompose, with_volume


class OwnClips:
    def __init__(self, document: Document) -> None:
        self._document = document
        tracks = [track for clip in document.own_clips for track in clip.tracks if track.subject != "camera"]
        keyed = [track.target for track in tracks if track.target in document.nodes]
        self.leaves = [id for id in document.tree.below(keyed) if id in document.placed]  # That may change.
        moved = [
            track.target for track in tracks if track.property in MOVES and track.target in document.nodes
        ]
        self.moving = [id for id in document.tree.below(moved) if id in document.placed]

    def at(self, seconds: float) -> tuple[Document, Values]:
        """Give the document at that time, and the camera's values. A later clip overrules an earlier one."""
        document = self._document
        values: ValuesByTarget = {}
        for clip in document.own_clips:
            of_clip: ValuesByTarget = {}
            for kind, name, targets, sampled in clip.sample(clip.own_time(seconds)):
                gather_values(
                    of_clip, kind, name, [0] * len(targets) if kind == "camera" else targets, sampled
                )
            for key, own in of_clip.items():
                values[key] = values.get(key, {}) | own
        camera_values = values.pop(("camera", 0), {})

        nodes: dict[Id, Node] = {}
        for (subject, target), own in values.items():
            if target not in document.nodes:
                continue
            if subject == "node":
                nodes[target] = _moved(nodes.get(target, document.nodes[target]), own)
                continue
            materials: dict[int, Material] = {}
            for below in document.tree.below([target]):
                node = nodes.get(below, document.nodes[below])
                if subject == "light" and isinstance(node.content, Light):
                    nodes[below] = replace(node, content=light_with(node.content, own))
                elif subject == "material" and isinstance(node.content, SceneObject):
                    old = node.content.material
                    if id(old) not in materials:
                        materials[id(old)] = material_with(old, own)
                    nodes[below] = replace(node, content=replace(node.content, material=materials[id(old)]))
        return document.with_nodes(nodes.values()) if nodes else document, camera_values


def _moved(node: Node, values: Values) -> Node:
    """Give the node with the values of its tracks. One that is scaled to nothing is hidden."""
    content = node.content
    if "visible" in values:
        node = replace(node, visible=bool(values["visible"] >= 0.5))
    if isinstance(content, Light):
        position = {"position": values["translation"]} if "translation" in values else {}
        return replace(node, content=light_with(content, position))
    if not values.keys() - {"visible", "weights"}:
        return node

    # A group turns about its pivot.
    transform = product(content.transform, content.pivot) if isinstance(content, Group) else content.transform
    moved = with_volume(_with_components(transform, values))
    if moved is None:
        return replace(node, visible=False)
    if isinstance(content, Group):
        moved = product(moved, inverse(content.pivot))
    return replace(node, content=replace(content, transform=moved))


def _with_components(transform: Floats, values: Values) -> Floats:
    if "matrix" in values:
        return np.vstack([values["matrix"][:3], transform[3]])
    translation, rotation, scale = decompose(transform)
    for name in ("rotation", "angles"):
        if name in values:
            (rotation,) = rotation_matrices(name, values[name][None])
    return compose(values.get("translation", translation), rotation, values.get("scale", scale))
