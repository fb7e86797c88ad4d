"""Motion vectors: where a point of this frame was in the one before.

Points are in a camera's own space, so their precision does not depend on where in the world it is. Every lens
counts as a pinhole at its centre.
"""

from dataclasses import dataclass

import numpy as np

from core.device import Array, Record, func
from core.device.language import select, vec2, vec3
from core.device.math import TINY, Matrix, dot, length, normalize
from core.realtime.frame import FAR
from core.scene import Camera
from core.scene.arrays import Floats

STILL = -1  # In place of the index of an object's move.
MIN_COSINE = 0.02
MAX_SLOPE = 0.1  # Of the distance. Any more is taken for another surface.


@dataclass(frozen=True)
class View:
    """What a frame was seen through."""

    camera: Camera
    aspect: float

    def to_world(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3] = np.transpose(self.camera.basis())
        matrix[:3, 3] = self.camera.eye
        return matrix

    def projection(self) -> "Projection":
        half_view = self.camera.half_height * vec2(self.aspect, -1)
        return Projection(half_view, vec2(*self.camera.view_center), bool(self.camera.view_height))


class Projection(Record):
    half_view: vec2  # From the centre of the picture to its bottom right corner, at distance 1.
    center: vec2  # From the axis to that centre.
    orthographic: bool

    @func
    def direction(self, film: vec2) -> vec3:
        field = self.center + self.half_view * (2.0 * film - 1.0)
        return normalize(vec3(select(self.orthographic, vec2(0.0), field), 1.0))

    @func
    def point(self, film: vec2, distance: float) -> vec3:
        field = self.center + self.half_view * (2.0 * film - 1.0)
        return vec3(select(self.orthographic, field, 0.0), 0.0) + distance * self.direction(film)

    @func
    def film(self, point: vec3) -> vec2:
        depth = max(point.z, 1e-6 * length(point), TINY)  # What is behind the camera lands far off the film.
        field = point.xy / select(self.orthographic, 1.0, depth)
        return 0.5 + 0.5 * (field - self.center) / self.half_view

    @func
    def distance(self, point: vec3) -> float:
        return select(self.orthographic, point.z, length(point))


class Affine(Record):
    linear: Matrix
    offset: vec3

    @staticmethod
    def of(matrix: Floats) -> "Affine":
        return Affine(Matrix.of(matrix[:3, :3]), vec3(*matrix[:3, 3]))


class Reprojected(Record):
    """A point of this frame, as the last one saw it."""

    film: vec2
    distance: float
    parallax: float  # The angle between the two directions from which it is seen.
    was_in_view: bool


class Motion(Record):
    now: Projection
    before: Projection
    to_camera: Matrix  # From world space to this frame's camera space.
    still: Affine  # From this frame's camera space to the last one's, for whatever has not moved.
    moves: Array[Affine]  # The same for each object that has.
    move_of_object: Array[int]  # An index into `moves`, or `STILL`.
    objects: int  # The length of that. Any further object is still.
    # For each pixel, what its surface's deformation adds to the offset of its move. It may be null.
    shifts: Array[vec3]

    @staticmethod
    def between(before: View, now: View, moves: dict[int, Floats]) -> "Motion":
        """`moves` has the matrix that takes each moved object back to where it was, in world space."""
        to_old_camera = np.linalg.inv(before.to_world())
        to_world = now.to_world()
        table, indices = Array[Affine](0), Array[int](0)
        objects = max(moves, default=-1) + 1
        if moves:
            matrices = (to_old_camera @ np.array(list(moves.values())) @ to_world)[:, :3]
            rows = Affine.table(len(moves))
            rows["offset"] = matrices[..., 3]
            for index, axis in enumerate("xyz"):
                rows["linear"][axis] = matrices[:, index, :3]
            move_of_object = np.full(objects, STILL, np.int32)
            move_of_object[list(moves)] = range(len(moves))
            table, indices = Array[Affine].of(rows), Array[int].of(move_of_object)
        still = Affine.of(to_old_camera @ to_world)
        to_camera = Matrix.of(to_world[:3, :3].T)
        return Motion(
            now.projection(), before.projection(), to_camera, still, table, indices, objects, Array[vec3](0)
        )

    @func
    def of_pixel(self, pixel: int, index: int) -> Affine:
        """Give the move of what a pixel of the frame shows of the object with that index."""
        move = self.still
        if 0 <= index < self.objects:  # noqa: SIM102
            if self.move_of_object[index] != STILL:
                move = self.moves[self.move_of_object[index]]
        if self.shifts.address != 0:
            move.offset += self.shifts[pixel]
        return move

    @func
    def reproject(self, film: vec2, distance: float, move: Affine) -> Reprojected:
        turned = move.linear.times(self.now.point(film, distance))
        point = turned + move.offset
        was_at = self.before.film(point)
        if self.now.orthographic and distance >= FAR:  # Parallel rays all see the same point of the sky.
            was_at = film
        was_in_view = point.z > 0.0 and 0.0 <= was_at.x <= 1.0 and 0.0 <= was_at.y <= 1.0
        parallax = length(normalize(point) - normalize(turned))
        if self.now.orthographic:
            parallax = length(normalize(move.linear.times(vec3(0.0, 0.0, 1.0))) - vec3(0.0, 0.0, 1.0))
        return Reprojected(was_at, self.before.distance(point), parallax, was_in_view)

    @func
    def slope(self, film: vec2, normal: vec3, distance: float, rows: int) -> float:
        """How much a surface's distance may differ from pixel to pixel, in an image of so many rows."""
        width = 2.0 * abs(self.now.half_view.y) / rows * select(self.now.orthographic, 1.0, distance)
        cosine = abs(dot(self.to_camera.times(normal), self.now.direction(film)))
        cosine = select(dot(normal, normal) > 0.0, max(cosine, MIN_COSINE), 1.0)
        return min(width / cosine, MAX_SLOPE * distance)
