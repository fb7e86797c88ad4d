"""Posing the objects, lights and cameras of one model's rig, at one time of one clip."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import cast

import numpy as np

from core.scene.animation.clip import Clip
from core.scene.animation.fields import Values, camera_with, light_with, material_with
from core.scene.animation.rig import MOVES, NO_PARENT, Binding, Rig, Skin
from core.scene.arrays import Floats, as_vector
from core.scene.camera import Camera
from core.scene.deformation import Pose
from core.scene.document import Document, Id, Part
from core.scene.document.node import inverse, product, transformed
from core.scene.lights import Light
from core.scene.material import Material
from core.scene.shapes import SceneObject
from core.scene.transforms import is_invertible, with_volume


class Poser:
    """Poses the parts of one rig at one time. It gives None for a part that does not show."""

    def __init__(self, rig: Rig, clip: Clip, own_time: float) -> None:
        self._rig = rig
        self._own_time = own_time
        self._state = rig.at(clip, own_time)
        self._moves = rig.moved_by(clip, *MOVES)
        self._joints: dict[Skin, Floats] = {}
        self._materials: dict[Hashable, Material] = {}

    def leaf(self, document: Document, id: Id, binding: Binding) -> Part | None:
        if self._state.is_hidden[binding.node] or binding.is_replaced:
            return None
        part = document.placed[id]
        rest, now = self._rig.rest.transforms[binding.node], self._state.transforms[binding.node]
        has_moved = binding.offset is not None and rest.tobytes() != now.tobytes()
        if isinstance(part, SceneObject):
            transform = part.transform
            if has_moved and binding.offset is not None:
                transform = transform @ np.linalg.solve(rest @ binding.offset, now @ binding.offset)
            return self._object(part, binding, transform)

        node = document.nodes[id]
        light = self._light(transformed(cast(Light, node.content), inverse(node.model_space)), binding)
        moved = _moved_light(light, self._light_motion(light, binding.node)) if has_moved else light
        return transformed(moved, product(document.frames[node.parent], node.model_space)) if moved else None

    def dormant(self, part: Part, binding: Binding, frame: Floats) -> Part | None:
        if self._state.is_hidden[binding.node]:
            return None
        transform = frame @ self._rig.space
        if binding.offset is not None:
            transform = transform @ self._state.transforms[binding.node] @ binding.offset
        if isinstance(part, SceneObject):
            return self._object(part, binding, transform @ part.transform)
        return _moved_light(self._light(part, binding), transform)

    def camera(self, camera: Camera, binding: Binding, frame: Floats) -> Camera:
        placement = frame @ self._rig.space
        transform = placement @ self._state.transforms[binding.node]
        if is_invertible(transform):
            _, up, back, eye = transform[:3].T
            look_at = eye - math.dist(camera.eye, camera.look_at) * back / math.hypot(*back)
            up = up / math.hypot(*up)
            camera = replace(camera, eye=as_vector(eye), look_at=as_vector(look_at), up=as_vector(up))
        values = dict(self._values("camera", binding))
        for length in values.keys() & {"focus", "view_height", "aperture", "near"}:
            values[length] = values[length] * math.hypot(*placement[:3, 0])
        return camera_with(camera, values) if values else camera

    def _light_motion(self, light: Light, node: int) -> Floats:
        """Give the motion from rest, in the model's space, of a light that its file puts at a node's origin.

        One that was moved from there keeps that offset in the parent's space, and turns about its new place.
        """
        motion = self._motion(node)
        if light.location is not None:
            origin = self._rig.space @ self._rig.rest.transforms[node][:, 3]
            difference = self._motion(self._rig.parents[node]) - motion
            motion[:3, 3] += difference[:3, :3] @ (light.location - origin[:3])
        return motion

    def _motion(self, node: int) -> Floats:
        if node == NO_PARENT:
            return np.eye(4)
        space = self._rig.space
        rest, now = space @ self._rig.rest.transforms[node], space @ self._state.transforms[node]
        return np.asarray(now @ np.linalg.inv(rest))

    def _object(self, placed: SceneObject, binding: Binding, transform: Floats) -> SceneObject | None:
        solid = transform if transform is placed.transform else with_volume(transform)
        if solid is None:
            return None
        pages = {flipbook.field: flipbook.at(self._own_time) for flipbook in binding.flipbooks}
        if (shape := pages.pop("shape", placed.shape)) is None:
            return None
        if shape is not placed.shape:
            placed = replace(placed, shape=shape)
        material = placed.material
        values = self._values("material", binding)
        if material.name == binding.name and (values or pages):
            key = id(material), binding.target
            if key not in self._materials:
                self._materials[key] = material_with(
                    replace(material, **pages) if pages else material, values
                )
            material = self._materials[key]
        moves = binding.offset is not None and bool(self._moves[binding.node])
        return placed.posed(solid, material, self._pose(binding), moves)

    def _pose(self, binding: Binding) -> Pose | None:
        if binding.deformer is None:
            return None
        weights = self._state.values.get(("node", binding.node), {}).get("weights", binding.weights)
        if binding.vertex_cache:
            distances = abs(np.arange(len(weights)) - binding.vertex_cache.at(self._own_time))
            weights = np.maximum(1 - distances, 0)
        if (skin := binding.skin) and skin not in self._joints:
            self._joints[skin] = skin.to_object @ self._state.transforms[skin.joints] @ skin.inverse_binds
        return Pose(
            binding.deformer, weights[: binding.deformer.target_count], self._joints[skin] if skin else None
        )

    def _light(self, light: Light, binding: Binding) -> Light:
        values = self._values("light", binding)
        return light_with(light, values) if values else light

    def _values(self, subject: str, binding: Binding) -> Values:
        return {} if binding.target is None else self._state.values.get((subject, binding.target), {})


def _moved_light(light: Light, transform: Floats) -> Light | None:
    """A light whose node is scaled to nothing has no direction to shine in."""
    has_direction = light.axis is None or np.linalg.norm(transform[:3, :3] @ light.axis) > 0
    return light.transformed(transform) if has_direction else None
