"""Binding the parts of an animated file to the rig of its nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from core.errors import SceneError, located
from core.formats.gltf import schema
from core.formats.gltf.document import Document
from core.formats.gltf.lights import Lights
from core.formats.gltf.meshes import read_deformer
from core.formats.gltf.nodes import Hierarchy, instance_count, instance_transforms
from core.formats.gltf.parts import Part, Parts
from core.formats.gltf.pointers import rest_weights
from core.formats.gltf.posing import inverse_bind_matrices
from core.formats.gltf.variants import material_index
from core.scene import Light, Material, Mesh, SceneObject
from core.scene.animation import Binding, Clip, Keys, ModelAnimation, Rig, Skin, Track
from core.scene.animation.rig import MOVES
from core.scene.arrays import Floats
from core.scene.deformation import Deformer, blended
from core.scene.shapes import Shape
from core.scene.transforms import is_invertible


class Drawn(NamedTuple):
    """What an object was made from."""

    node: int
    part: Part
    instance: int


class Rigging:
    """What all readings of one file share."""

    def __init__(self, document: Document, hierarchy: Hierarchy, clips: tuple[Clip, ...]) -> None:
        self.document = document
        self.in_scene = hierarchy.in_scene
        self.rig = rig = hierarchy.rig(clips)
        self._skin = cache(self._read_skin)
        self._deformer = cache(self._read_deformer)
        self._offsets = cache(self._instance_offsets)

        def keyed(*properties: str) -> np.ndarray:
            return np.asarray(np.any([rig.moved_by(clip, *properties) for clip in clips], axis=0))

        self._moves = keyed(*MOVES)
        self._morphed = {
            track.target for clip in clips for track in clip.tracks if track.property == "weights"
        }
        # The nodes that are hidden at rest and may show, and those that are scaled to nothing and may grow.
        may_show = rig.rest.is_hidden & keyed("visible")
        self.hidden = [node for node in hierarchy.in_scene if may_show[node]]
        moving = (node for node in hierarchy.drawn if self._moves[node])
        self.collapsed = dict.fromkeys(
            node for node in moving if not is_invertible(hierarchy.transforms[node])
        )

    def of_object(self, rig: Rig, drawn: Drawn, shape: Shape, material: int | None, name: str) -> Binding:
        """`shape` is the part's mesh as the object has it, and `material` is what its tracks would name."""
        node, part = drawn.node, drawn.part
        skin = self.document.root.nodes[node].skin if part.is_skinned else None
        is_morphed = node in self._morphed and bool(part.primitive.targets)
        is_bent = skin is not None and self._moves[self._skin(skin).joints].any()
        deformer = self._deformer(part.primitive, skin, part.mesh, shape) if is_morphed or is_bent else None
        return Binding(
            rig,
            node,
            offset=None if part.is_skinned else self._offsets(node)[drawn.instance],
            target=material,
            name=name,
            deformer=deformer,
            skin=self._skin(skin) if deformer and skin is not None else None,
            weights=rest_weights(self.document, node),
        )

    def _instance_offsets(self, node: int) -> Sequence[Floats]:
        return instance_transforms(self.document, self.document.root.nodes[node], np.eye(4))

    def _read_skin(self, index: int) -> Skin:
        return Skin(
            np.array(self.document.root.skins[index].joints), inverse_bind_matrices(self.document, index)
        )

    def _read_deformer(
        self, primitive: schema.Primitive, skin: int | None, as_read: Mesh, mesh: Mesh
    ) -> Deformer | None:
        joints = None
        if skin is not None:
            joints = self.rig.rest.transforms[self._skin(skin).joints] @ self._skin(skin).inverse_binds
        try:
            with located("a mesh is not deformed"):
                deformer = read_deformer(self.document, primitive, joints)
                if len(deformer.positions) != len(mesh.positions):
                    raise SceneError("it is made of points")
        except SceneError as error:
            self.document.notes.warn(str(error))
            return None
        return deformer if mesh is as_read else _lifted(deformer, mesh.positions - as_read.positions, joints)


class Binder:
    """Binds one reading of a file, with its own space, materials and units of light."""

    def __init__(
        self,
        rigging: Rigging,
        lights: Lights,
        space: Floats,
        override: Material | None,
        variant: int | None,
        light_scale: float | None,
    ) -> None:
        self._rigging = rigging
        self._nodes = rigging.document.root.nodes
        self._lights = lights
        self._override = override
        self._variant = variant
        self._light_scale = light_scale
        self._dormant_nodes = [*rigging.hidden, *rigging.collapsed]
        self._dormant_lights = Lights(rigging.document, self._dormant_nodes)
        factors = lights.factors(light_scale) | self._dormant_lights.factors(light_scale)
        clips = tuple(_with_light_factors(clip, factors) for clip in rigging.rig.clips)
        self._rig = replace(rigging.rig, space=space, clips=clips)

    def animation(
        self, objects: Sequence[SceneObject], drawn: Sequence[Drawn], parts: Parts
    ) -> ModelAnimation:
        collapsed = self._rigging.collapsed
        return ModelAnimation(
            rig=self._rig,
            objects=[
                Binding(self._rig, each.node, is_replaced=True)
                if each.node in collapsed and not each.part.is_skinned
                else self._of_object(each, placed)
                for each, placed in zip(drawn, objects, strict=True)
            ],
            lights=[replace(self._of_light(n), is_replaced=n in collapsed) for n in self._lights.placed_by],
            cameras=[
                Binding(self._rig, index, target=node.camera, name=node.name or "")
                for index in self._rigging.in_scene
                if (node := self._nodes[index]).camera is not None
            ],
            dormant=[*self._dormant_objects(parts), *self._placed_dormant_lights()],
        )

    def _of_object(self, drawn: Drawn, placed: SceneObject) -> Binding:
        material = None if self._override else material_index(drawn.part.primitive, self._variant)
        return self._rigging.of_object(self._rig, drawn, placed.shape, material, placed.material.name)

    def _of_light(self, node: int) -> Binding:
        return Binding(self._rig, node, target=self._nodes[node].light)

    def _dormant_objects(self, parts: Parts) -> Iterator[tuple[SceneObject, Binding]]:
        for index in self._dormant_nodes:
            node = self._nodes[index]
            links = node.extras.of_object
            for part in () if node.mesh is None else parts.of(node.mesh, node.skin, node.weights):
                if not (part.is_skinned and index in self._rigging.collapsed):  # That is drawn at rest.
                    material = self._override or part.look.material
                    placed = SceneObject(part.mesh, material, np.eye(4), node.name or f"node {index}", *links)
                    for instance in range(instance_count(self._rigging.document, node)):
                        yield placed, self._of_object(Drawn(index, part, instance), placed)

    def _placed_dormant_lights(self) -> Iterator[tuple[Light, Binding]]:
        lights = self._dormant_lights
        placed = lights.placed(np.broadcast_to(np.eye(4), (len(self._nodes), 4, 4)), self._light_scale)
        return zip(placed, map(self._of_light, lights.placed_by), strict=True)


def _lifted(deformer: Deformer, lifts: Floats, joints: Floats | None) -> Deformer:
    """Keep a decal that was lifted off its surface at rest lifted in every pose."""
    if joints is not None and deformer.influences:
        which = np.flatnonzero(lifts.any(axis=1))
        undoing = np.linalg.pinv(blended(deformer.influences, joints)[which, :, :3])
        lifts[which] = np.einsum("vij,vj->vi", undoing, lifts[which])
    return replace(deformer, positions=deformer.positions + lifts)


def _with_light_factors(clip: Clip, factors: dict[int, float]) -> Clip:
    colored = {t.target for t in clip.tracks if t.subject == "light" and t.property == "intensity"}
    tracks = [
        Track("light", light, "brightness", Keys([0], [factors[light]])) for light in colored & factors.keys()
    ]
    return replace(clip, tracks=(*clip.tracks, *tracks)) if tracks else clip
