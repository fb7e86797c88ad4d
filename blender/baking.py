"""Stepping through the frames to note all that changes, so that constraints and drivers carry over too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from .model_animation import Deformation, Motion
from .placement import Entry, Placed, Warn
from .staging import Stage
from .tracks import frame_rate

# The modifiers and the geometry nodes that change with time, even without keys.
TIMED_MODIFIERS = {"BUILD", "CLOTH", "SOFT_BODY", "WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "FLUID"}
TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
MAX_DEFORMATION_BYTES = 2**31

Describe = Callable[[Placed, list[Placed]], Entry]  # Gives the scene file of a camera and some lights.


def may_move(scene: Any) -> bool:
    things = list(scene.objects)
    blocks = [*things, *(thing.data for thing in things if thing.data)]
    return bool(
        bpy.data.actions
        or scene.rigidbody_world
        or any(marker.camera for marker in scene.timeline_markers)
        or any(block.animation_data for block in blocks)
        or any(modifier.type in TIMED_MODIFIERS for thing in things for modifier in thing.modifiers)
        or any(system.settings.type == "EMITTER" for thing in things for system in thing.particle_systems)
        or any(node.bl_idname in TIMED_NODES for group in bpy.data.node_groups for node in group.nodes)
    )


class Baking:
    """What a stage shows in each frame, and in one more for the last one's motion blur."""

    def __init__(self, scene: Any, stage: Stage, describe: Describe, warn: Warn) -> None:
        frames = range(scene.frame_start, scene.frame_end + 2)
        self.times = np.array(frames) / frame_rate(scene.render)
        self.cameras: list[Entry] = []
        self.lights: list[list[Entry | None]] = [[] for _ in stage.lights]  # None where one does not show.
        self.motion = Motion(len(frames))
        self._stage = stage
        self._warn = warn
        self._meshes = {placed.key: placed for placed in stage.meshes}
        self._known = {placed.key for placed in (*stage.meshes, *stage.lights)}
        self._deforming = {
            placed.data.name: Deformation(*_shape(placed.data.data))
            for placed in stage.meshes
            if _may_deform(placed.object)
        }
        self._bytes = 0

        with _keeping_the_frame(scene):
            for index, frame in enumerate(frames):
                scene.frame_set(frame)
                self._note_frame(index, describe)
        self.motion.deformations = {name: found for name, found in self._deforming.items() if found.shapes}
        for material in {m for stand_in in stage.stand_ins.values() for m in stand_in.data.materials if m}:
            if _has_keys(material.node_tree):
                warn(f'Material "{material.name}": its animation is left out')
        if scene.world and _has_keys(scene.world.node_tree):
            warn("World: its animation is left out")

    def _note_frame(self, index: int, describe: Describe) -> None:
        camera = self._stage.current_camera()
        self.cameras.append(describe(camera, [])["Camera"])
        lights: dict[object, Entry] = {}
        absent = set(self._meshes)
        shaped: set[str] = set()
        for now, shown in self._stage.appearances():
            if now.key not in self._known:
                if shown.type == "LIGHT" or (shown.type == "MESH" and shown.data.polygons):
                    self._warn(f'Object "{now.name}": what does not show in the current frame is left out')
            elif shown.type == "LIGHT":
                lights.update((now.key, entry) for entry in describe(camera, [now])["Lights"])
            elif placed := self._meshes.get(now.key):
                absent.discard(now.key)
                if not np.array_equal(now.matrix, placed.matrix):
                    self.motion.matrices.setdefault(now.key, {})[index] = now.matrix
                if placed.data.name in self._deforming and placed.data.name not in shaped:
                    shaped.add(placed.data.name)
                    self._note_shape(index, placed, shown.data)
        for key in absent:
            self.motion.matrices.setdefault(key, {})[index] = None
        for light, entries in zip(self._stage.lights, self.lights, strict=True):
            entries.append(lights.get(light.key))

    def _note_shape(self, index: int, placed: Placed, mesh: Any) -> None:
        deformation = self._deforming[placed.data.name]
        cause = ""
        if not np.array_equal(_corner_vertices(mesh), deformation.corner_vertices):
            cause = "its faces change"
        elif not np.array_equal(_positions(mesh), deformation.positions):
            positions, normals, _ = _shape(mesh)
            deformation.shapes[index] = positions, normals.astype(np.float16)
            self._bytes += sum(array.nbytes for array in deformation.shapes[index])
            cause = "the frames take too much memory" if self._bytes > MAX_DEFORMATION_BYTES else ""
        if cause:
            self._warn(f'Object "{placed.name}": it keeps its present shape, since {cause}')
            self._bytes -= sum(array.nbytes for shape in deformation.shapes.values() for array in shape)
            del self._deforming[placed.data.name]


@contextmanager
def _keeping_the_frame(scene: Any) -> Iterator[None]:
    """A marker may switch the camera on the way."""
    frame, subframe, camera = scene.frame_current, scene.frame_subframe, scene.camera
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        scene.camera = camera


def _has_keys(block: Any) -> bool:
    return bool(block and block.animation_data and block.animation_data.action)


def _may_deform(thing: Any) -> bool:
    return bool(thing.type != "MESH" or thing.modifiers or thing.data.shape_keys)


def _shape(mesh: Any) -> tuple[Any, Any, Any]:
    normals = np.empty(3 * len(mesh.loops), np.float32)
    mesh.corner_normals.foreach_get("vector", normals)
    return _positions(mesh), normals.reshape(-1, 3), _corner_vertices(mesh)


def _positions(mesh: Any) -> Any:
    positions = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", positions)
    return positions.reshape(-1, 3)


def _corner_vertices(mesh: Any) -> Any:
    vertices = np.empty(len(mesh.loops), np.int32)
    mesh.loops.foreach_get("vertex_index", vertices)
    return vertices
