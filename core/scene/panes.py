"""Finding the solid glass that hardly bends light, so that shadow rays may go straight through it.

A *wall* is a thin shell whose two faces undo each other's refraction: a window, a windscreen, or the hollow
bulb or the cover of a lamp. A *globe* is a solid ball around a lamp, whose rays meet it head on. Each is
found by following a few rays through it. Photons carry the light of all other glass.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.casters import some_texels
from core.scene.lamps import Lamps
from core.scene.lights import Light
from core.scene.material import PANE_ALPHA, Material
from core.scene.refraction import GlassMesh, Points, refracted, unit
from core.scene.shapes import Mesh, SceneObject, Shape, indices_by_material, rough_boxes_of
from core.scene.winding import points_in_boxes

NOT_A_PANE, WALL, GLOBE = range(3)
_THIN_BUT_CURVED = -1  # It is a wall only if a lamp beside it sees it as one.

RAYS = 96
MIN_SHARE = 0.85  # Of the rays, that must be bent by less than the limit. A pane's edges take the rest.
MAX_BEND = math.radians(0.5)  # Of light from anywhere, which is tried at 45°.
MAX_BEND_BESIDE_LAMP = math.radians(1)
MAX_BEND_AROUND_LAMP = math.radians(3)  # This only moves the lamp by a twentieth of its bulb's radius.
MAX_THICKNESS = 0.06  # Of a wall, over the side of a square with its area. Thicker ones need no rays.
LAMP_REACH = 3.0  # A lamp is beside a shell within this many times its box.
MAX_LAMP_SIZE = 0.3  # Over that of its globe. Total reflection would trap the light of a larger one.
MAX_LAMPS = 4  # That are tried for one object.
MAX_POSED_VERTICES = 2**11

Lamp = tuple[float, ...]  # Its centre and its radius, where an object's box goes from -1 to 1.

# By an object's proportions, its index of refraction, and the places of its lamps.
_known: WeakKeyDictionary[Mesh, dict[Hashable, int]] = WeakKeyDictionary()


def may_be_solid_pane(material: Material) -> bool:
    may_be_smooth = material.roughness**2 <= PANE_ALPHA or material.metallic_roughness_texture is not None
    is_whole = material.alpha_mode == "opaque" and not material.filling
    return material.is_solid_glass and may_be_smooth and is_whole and not _is_patterned(material)


def _is_patterned(material: Material) -> bool:
    """Whether most of its normal map bends light."""
    if not material.normal_texture:
        return False
    slopes = np.linalg.norm(some_texels(material.normal_texture)[:, :2] / 127.5 - 1, axis=1)
    return bool(np.median(slopes) * abs(material.normal_scale * (material.ior - 1)) > MAX_BEND)


def pane_kinds(objects: Sequence[SceneObject], lights: Sequence[Light]) -> Integers:
    """Give `WALL`, `GLOBE` or `NOT_A_PANE` for each object."""
    kinds = np.full(len(objects), NOT_A_PANE)
    if which := indices_by_material(objects, may_be_solid_pane):
        candidates = [_as_measured(objects[index]) for index in which]
        lamps = _lamps_near(candidates, Lamps.of(objects, lights))
        kinds[which] = list(map(_kind, candidates, _proportions(candidates), lamps))
    return kinds


def _as_measured(placed: SceneObject) -> SceneObject:
    """A deformed mesh is measured in its pose, unless it is so large that a frame would wait for that."""
    if placed.pose is None or len(placed.pose.deformer.positions) > MAX_POSED_VERTICES:
        return placed
    return replace(placed, shape=placed.posed_shape, pose=None)


def _proportions(objects: Sequence[SceneObject]) -> Floats:
    """Each object's metric tensor, which stays the same when it is moved, turned or scaled evenly."""
    linear = np.array([placed.transform[:3, :3] for placed in objects], float)
    metrics = linear.transpose(0, 2, 1) @ linear
    lengths = np.sqrt(np.einsum("ijj->ij", metrics))
    cosines = metrics / lengths[:, :, None] / lengths[:, None, :]
    return np.asarray(np.c_[np.log(lengths / lengths[:, :1]), cosines.reshape(-1, 9)].round(3) + 0.0)


def _stretch(proportions: Floats) -> Floats:
    """Give a linear map with those proportions. It is the same for all objects that share a verdict."""
    values, vectors = np.linalg.eigh(proportions[3:].reshape(3, 3))
    return np.asarray((vectors * np.sqrt(values.clip(min=1e-6))) @ vectors.T * np.exp(proportions[:3]))


def _lamps_near(objects: Sequence[SceneObject], lamps: Lamps) -> list[list[Lamp]]:
    """Describe the lamps that are nearest to each object."""
    lows, highs = rough_boxes_of(objects)
    centers = (lows + highs) / 2
    radii = (highs - lows).max(axis=1, keepdims=True) / 2

    near: list[list[int]] = [[] for _ in objects]
    reaches = LAMP_REACH * radii
    for found, owners in points_in_boxes(lamps.centers, centers - reaches, centers + reaches):
        for lamp, owner in zip(found.tolist(), owners.tolist(), strict=True):
            near[owner].append(lamp)

    described: list[list[Lamp]] = [[] for _ in objects]
    for owner in (owner for owner, found in enumerate(near) if found):
        placed = objects[owner]
        offsets = lamps.centers[near[owner]] - centers[owner]
        places = np.linalg.solve(placed.transform[:3, :3], offsets.T).T / _half_sides(placed.shape)
        rows = np.c_[places, lamps.radii[near[owner]] / radii[owner]].round(2)
        nearest = np.lexsort((*rows.T, np.abs(places).max(axis=1)))[:MAX_LAMPS]
        described[owner] = list(map(tuple, rows[nearest].tolist()))
    return described


def _half_sides(shape: Shape) -> Floats:
    sides = np.ptp(shape.box, axis=0)
    return np.asarray(np.maximum(sides, 1e-6 * sides.max() or 1.0) / 2)


def _kind(placed: SceneObject, proportions: Floats, lamps: list[Lamp]) -> int:
    inner = [lamp for lamp in lamps if max(map(abs, lamp[:3])) < 1]
    if not isinstance(placed.shape, Mesh):
        return GLOBE if inner and _is_globe(proportions, inner, placed.material.ior) else NOT_A_PANE

    # A wall for all light is one for every lamp outside it. A thick body is none for any.
    mesh = placed.shape
    known = _known.setdefault(mesh, {})

    def remembered(lamp: Lamp | None) -> int:
        key = proportions.tobytes(), placed.material.ior, lamp
        if key not in known:
            known[key] = _measured(mesh, _stretch(proportions), placed.material.ior, lamp)
        return known[key]

    if inner:
        kinds = set(map(remembered, inner))
        return kinds.pop() if len(kinds) == 1 else NOT_A_PANE
    for_all_light = remembered(None)
    if for_all_light != _THIN_BUT_CURVED:
        return for_all_light
    return WALL if WALL in map(remembered, lamps) else NOT_A_PANE


def _is_globe(proportions: Floats, lamps: list[Lamp], ior: float) -> bool:
    """Whether a sphere is round, with small lamps at its centre."""
    skew = np.abs(proportions - [0, 0, 0, *np.eye(3).flat]).max()
    return all(
        (math.hypot(*place) + skew) * abs(ior - 1) < MAX_BEND_AROUND_LAMP and size < MAX_LAMP_SIZE
        for *place, size in lamps
    )


def _measured(mesh: Mesh, linear: Floats, ior: float, lamp: Lamp | None) -> int:
    """Follow rays through the mesh, from a lamp or else from all around."""
    glass = GlassMesh(mesh, linear)
    if not glass.area:
        return NOT_A_PANE
    is_thin = 0 < 2 * glass.volume / glass.area < MAX_THICKNESS * math.sqrt(glass.area / 2)
    rng = np.random.default_rng(0)
    points = glass.spread_points(RAYS, rng)
    if lamp is None:
        aside = unit(np.cross(points.normals, rng.normal(size=(RAYS, 3))))
        if is_thin and _is_wall(glass, points, unit(aside - points.normals), ior, MAX_BEND):
            return WALL
        return _THIN_BUT_CURVED if is_thin else NOT_A_PANE

    *place, size = lamp
    origin = linear @ (mesh.box.mean(axis=0) + place * _half_sides(mesh))
    directions = unit(points.positions - origin)
    entries = glass.first_hits(np.tile(origin, (RAYS, 1)), directions)
    limit = MAX_BEND_AROUND_LAMP if max(map(abs, place)) < 1 else MAX_BEND_BESIDE_LAMP
    if np.mean((directions * entries.normals).sum(axis=1) > 0) > 0.5:  # The lamp is in the glass itself.
        leaves_straight = _are_straight(directions, refracted(directions, entries.normals, ior), limit)
        return GLOBE if leaves_straight and size < MAX_LAMP_SIZE else NOT_A_PANE
    return WALL if is_thin and _is_wall(glass, entries, directions, ior, limit) else NOT_A_PANE


def _is_wall(glass: GlassMesh, entries: Points, directions: Floats, ior: float, limit: float) -> bool:
    inside = refracted(directions, entries.normals, ior)
    exits = glass.first_hits(entries.positions, inside)
    return _are_straight(directions, refracted(inside, exits.normals, ior), limit)


def _are_straight(before: Floats, after: Floats, limit: float) -> bool:
    return bool(np.mean(np.linalg.norm(after - before, axis=1) < limit) >= MIN_SHARE)
