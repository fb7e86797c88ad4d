"""Finding the closed rooms that no light gets into, and that would therefore render black."""

from collections.abc import Sequence

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.enclosure import winding_number
from core.scene.lights import local_lights
from core.scene.scene import Scene
from core.scene.shapes import Mesh, SceneObject, rough_boxes_of

ROOM = 0.85  # The share of all directions in which a room has walls. A box without one side has less.
WALL = 0.02  # The least share of one object among those walls.
MAX_WALL_FACES = 2**18  # A denser mesh is not searched for a room, which would delay every large scan.
MAX_WALLS = 32
WHOLE = 0.999  # A winding number that is 1 but for rounding.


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
