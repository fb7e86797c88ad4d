"""Whether meshes close, which way they face, and what they surround."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.scene.arrays import Floats, Integers, Vector
from core.scene.lights import local_lights
from core.scene.scene import Scene
from core.scene.shapes import Mesh, SceneObject, rough_boxes_of
from core.scene.topology import GOLDEN_RATIO_64, vertex_hashes

BATCH = 2**14  # So many faces' numbers stay in the processor's cache.
ROOM = 0.85  # The share of all directions in which a room has walls. A box without one side has less.
WALL = 0.02  # The least share of one object among those walls.
MAX_WALL_FACES = 2**18  # A denser mesh is not searched for a room, which would delay every large scan.
MAX_WALLS = 32
WHOLE = 0.999  # A winding number that is 1 but for rounding.


class Closure(NamedTuple):
    """For each mesh, sums over its faces. Those of meshes in one space add up."""

    border: Integers  # A hash of its unpaired edges: 0 if it runs along each as often one way as the other.
    volume: Floats  # Between its faces and the plane z = `level`. It is negative if they face inwards.
    level: Floats
    area: Floats  # Signed, as seen along z. Moving the plane changes the volume by this for each unit.


def closure_of(meshes: Sequence[Mesh]) -> Closure:
    """It needs no sorting, and takes small meshes by the thousand."""
    counts = np.cumsum([len(mesh.triangles) for mesh in meshes])
    cuts = [0, *(np.flatnonzero(np.diff(counts // BATCH)) + 1).tolist(), len(meshes)]
    batches = [_closure_of_batch(meshes[start:stop]) for start, stop in pairwise(cuts)]
    return Closure(*map(np.concatenate, zip(*batches, strict=True)))


def _closure_of_batch(meshes: Sequence[Mesh]) -> Closure:
    vertex_counts = np.array([len(mesh.positions) for mesh in meshes])
    face_counts = np.array([len(mesh.triangles) for mesh in meshes])
    first_vertices, first_faces = (np.cumsum(counts) - counts for counts in (vertex_counts, face_counts))
    positions = np.concatenate([mesh.positions for mesh in meshes])
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    offsets = first_vertices.repeat(face_counts)

    # An edge from p to q counts f(p) g(q) - f(q) g(p), so the same edge backwards cancels it.
    f = vertex_hashes(positions)
    g = (f ^ f >> np.uint64(29)) * GOLDEN_RATIO_64
    x, y, z = positions.T.astype(float, order="C")
    level = np.add.reduceat(z, first_vertices) / vertex_counts
    z -= level.repeat(vertex_counts)

    border = np.empty(len(triangles), np.uint64)
    volume, area = np.empty((2, len(triangles)))
    for start in range(0, len(triangles), BATCH):
        faces = slice(start, start + BATCH)
        corners = np.add(triangles[faces].T, offsets[faces], order="C")
        (fa, fb, fc), (ga, gb, gc) = f.take(corners), g.take(corners)
        border[faces] = fa * (gb - gc) + fb * (gc - ga) + fc * (ga - gb)
        (xa, xb, xc), (ya, yb, yc) = x.take(corners), y.take(corners)
        area[faces] = ((xb - xa) * (yc - ya) - (xc - xa) * (yb - ya)) / 2
        volume[faces] = area[faces] * z.take(corners).mean(axis=0)
    border, volume, area = (np.add.reduceat(terms, first_faces) for terms in (border, volume, area))
    return Closure(border, volume, level, area)


def faces_around(placed: SceneObject, point: Floats | Vector) -> Iterator[Floats]:
    """Yield a mesh's corners in batches of 3 × faces × 3, in world space but relative to a point.

    They are counter-clockwise from the front, even if the transform mirrors.
    """
    assert isinstance(placed.shape, Mesh)
    linear = placed.transform[:3, :3]
    positions = placed.shape.positions @ linear.T.astype(float) + (placed.transform[:3, 3] - point)
    triangles = placed.shape.triangles[:, :: -1 if np.linalg.det(linear) < 0 else 1]
    for start in range(0, len(triangles), BATCH):
        yield positions[triangles[start : start + BATCH].T]


def solid_angles(corners: Floats) -> Floats:
    """Of each face from the origin, which is positive from behind (Van Oosterom and Strackee 1983)."""
    a, b, c = corners
    la, lb, lc = np.linalg.norm(corners, axis=2)
    below = la * lb * lc + (a * b).sum(axis=1) * lc + (b * c).sum(axis=1) * la + (c * a).sum(axis=1) * lb
    return np.asarray(2 * np.arctan2((a * np.cross(b, c)).sum(axis=1), below))


def winding_number(placed: SceneObject, point: Floats | Vector) -> float:
    """It is 1 inside a closed mesh, -1 inside one that faces inwards, and 0 outside."""
    return sum(float(solid_angles(corners).sum()) for corners in faces_around(placed, point)) / (4 * np.pi)


def volume_around(placed: SceneObject, point: Floats) -> float:
    """The signed volume of the cones from a point to the faces."""
    return sum(float((a * np.cross(b, c)).sum()) for a, b, c in faces_around(placed, point)) / 6


def dark_room_walls(objects: Sequence[SceneObject]) -> list[SceneObject]:
    """Find the walls and ceiling of a room that faces inwards, hides their backs, and holds no emitter.

    The camera sees into it from outside, where light does not get in. The greatest part comes first.
    """
    if not any(o.material.visibility == "front" for o in objects):
        return []
    if any(o.material.unlit or any(o.material.emission) for o in objects):
        return []
    lows, highs = rough_boxes_of(objects)
    center = (lows.min(axis=0) + highs.max(axis=0)) / 2
    looms = np.linalg.norm(highs - lows, axis=1) > np.linalg.norm((lows + highs) / 2 - center, axis=1) / 2
    shares = {
        index: -winding_number(objects[index], center)
        for index in np.flatnonzero(looms).tolist()
        if objects[index].material.hides_back and _may_be_wall(objects[index])
    }
    if sum(shares.values()) < ROOM:
        return []
    walls = [index for index, share in shares.items() if share > WALL and highs[index, 1] > center[1]]
    return [objects[index] for index in sorted(walls, key=lambda index: -shares[index])]


def light_tight_shell(scene: Scene) -> SceneObject | None:
    """Find an opaque, closed shell into which the camera looks, and which holds no light.

    It is one mesh, or else the walls, the floor and the ceiling of the whole scene. Of those it gives one.
    """
    objects = scene.objects
    if not objects:
        return None
    lows, highs = rough_boxes_of(objects)
    glows = np.array([o.material.unlit or any(o.material.emission) for o in objects])
    lamps = np.reshape([light.position for light in local_lights(scene.lights)], (-1, 3))
    eye = scene.camera.eye + scene.camera.near * scene.camera.basis()[2]
    outer_walls = _outer_walls(lows, highs)
    for point, is_eye in ((eye, True), (np.array(scene.camera.look_at), False)):
        around = np.flatnonzero(((lows < point) & (highs > point)).all(axis=1) & ~glows)
        for shell in filter(len, [*around[:, None], outer_walls]):
            low, high = lows[shell].min(axis=0), highs[shell].max(axis=0)
            has_lamp = ((lamps >= low) & (lamps <= high)).all(axis=1).any()
            has_glow = ((highs[glows] >= low) & (lows[glows] <= high)).all(axis=1).any()
            parts: list[SceneObject] = [objects[index] for index in shell]
            if not (has_lamp or has_glow) and _shuts_in(parts, point, is_eye):
                return parts[0]
    return None


def _outer_walls(lows: Floats, highs: Floats) -> Integers:
    """Index the boxes that reach most sides of the box around them all, if they are several."""
    low, high = lows.min(axis=0), highs.max(axis=0)
    margin = WALL * (high - low)
    sides = (lows <= low + margin).sum(axis=1) + (highs >= high - margin).sum(axis=1)
    walls = np.flatnonzero(sides > 3)
    return walls if 1 < len(walls) <= MAX_WALLS else walls[:0]


def _may_be_wall(placed: SceneObject) -> bool:
    return isinstance(placed.shape, Mesh) and len(placed.shape.triangles) <= MAX_WALL_FACES


def _shuts_in(parts: Sequence[SceneObject], point: Floats, is_eye: bool) -> bool:
    """From outside, the camera can look in only through hidden backs."""
    hides_backs = all(placed.material.hides_back for placed in parts)
    if not ((is_eye or hides_backs) and all(map(_is_opaque_wall, parts))):
        return False
    winding = sum(winding_number(placed, point) for placed in parts)
    is_closed = abs(winding) > WHOLE and abs(winding - round(winding)) < 1 - WHOLE
    return is_closed and (winding < 0 or not hides_backs)


def _is_opaque_wall(placed: SceneObject) -> bool:
    material = placed.material
    is_clear = material.transmission or material.diffuse_transmission or material.alpha_mode != "opaque"
    return _may_be_wall(placed) and not (is_clear or material.surfaceless or material.is_outline)
