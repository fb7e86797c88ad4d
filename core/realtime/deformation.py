"""The motion vectors of deformed objects: each pixel's point of a triangle, in this pose and in the last."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.device import Array, Record, func, kernel
from core.device.language import ivec3, static, vec3
from core.device.math import Matrix
from core.realtime.frame import Frame, TrianglePoint
from core.realtime.motion import STILL, View
from core.scene import SceneObject
from core.upload.animated import mesh_key
from core.upload.deforming import DevicePose, upload_poses
from core.upload.shapes import UploadedShapes

Reposed = Mapping[int, tuple[SceneObject, SceneObject]]  # As they were and as they are, by their indices.


class PoseChange(Record):
    before: DevicePose
    now: DevicePose
    faces: Array[ivec3]
    first_primitive: int
    to_old_camera: Matrix  # From object space as it was, to the last frame's camera space.

    @func
    def shift(self, point: TrianglePoint) -> vec3:
        """Give the way from where the point would have been in this pose to where it was."""
        vertices = self.faces[point.primitive - self.first_primitive]
        weights = vec3(1.0 - point.u - point.v, point.u, point.v)
        shift = vec3(0.0)
        for corner in static(range(3)):
            vertex = vertices[corner]
            old = self.before.position(vertex, self.before.skinning(vertex))
            new = self.now.position(vertex, self.now.skinning(vertex))
            shift += weights[corner] * (old - new)
        return self.to_old_camera.times(shift)


def pixel_shifts(
    frame: Frame, reposed: Reposed, placed: Sequence[SceneObject], shapes: UploadedShapes, before: View
) -> Array[vec3]:
    """Give `Motion.shifts` for a frame that has its `points`. `placed` are the objects on the device."""
    meshes = shapes.animated_meshes
    poses = upload_poses(
        [each.pose for pair in reposed.values() for each in pair if each.pose], meshes.deformers
    )
    to_old_camera = before.to_world()[:3, :3].T
    changes = [
        PoseChange(
            poses[2 * row],
            poses[2 * row + 1],
            meshes.sources[mesh_key(placed[index])].faces,
            int(shapes.storage.first[index]),
            Matrix.of(to_old_camera @ old.transform[:3, :3]),
        )
        for row, (index, (old, _)) in enumerate(reposed.items())
    ]
    rows = np.full(max(reposed) + 1, STILL, np.int32)
    rows[list(reposed)] = range(len(reposed))
    shifts = Array[vec3].empty(len(frame.first_hits))
    _write_shifts(shifts, frame, Array[PoseChange].of(changes), Array[int].of(rows), len(rows))
    return shifts


@kernel
def _write_shifts(
    shifts: Array[vec3], frame: Frame, changes: Array[PoseChange], change_of_object: Array[int], objects: int
) -> None:
    for index in range(frame.grid.count()):
        hit = frame.first_hits[index]
        shift = vec3(0.0)
        if 0 <= hit.object < objects and hit.distance > 0.0:  # noqa: SIM102
            if change_of_object[hit.object] != STILL:
                change = changes[change_of_object[hit.object]]
                shift = change.shift(frame.points[index])
        shifts[index] = shift
