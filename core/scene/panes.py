"""Finding the solid glass that hardly bends light, so that shadow rays may go straight through it.

A *wall* is a thin shell whose two faces undo each other's refraction: a window, a windscreen, or the hollow
bulb or the cover of a lamp. A *globe* is a solid ball around a lamp, whose rays meet it head on. Each is
found by following a few rays through it. Photons carry the light of all other glass.
"""

import math
from collections.abc import Hashable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.lights import Light, local_lights
from core.scene.material import PANE_ALPHA, Material
from core.scene.refraction import GlassMesh, Points, refracted, unit
from core.scene.shapes import Mesh, SceneObject, Shape
from core.scene.winding import points_in_boxes

NOT_A_PANE, WALL, GLOBE = range(3)

RAYS = 96
MIN_SHARE = 0.85  # Of the rays, that must be bent by less than the limit. A pane's edges take the rest.
MAX_BEND = math.radians(0.5)  # Of light from anywhere, which is tried at 45°.
MAX_BEND_BESIDE_LAMP = math.radians(1)
MAX_BEND_AROUND_LAMP = math.radians(3)  # This only moves the lamp by a twentieth of its bulb's radius.
MAX_THICKNESS = 0.06  # Of a wall, over the side of a square with its area. Thicker ones need no rays.
LAMP_REACH = 3.0  # A lamp is beside a shell within this many times its box.
MAX_LAMP_SIZE = 0.3  # Over that of its globe. Total reflection would trap the light of a larger one.
MAX_LAMPS = 4  # That are tried for one object.

# By an object's proportions, its index of refraction, and the places of its lamps.
_known: WeakKeyDictionary[Mesh, dict[Hashable, int]] = WeakKeyDictionary()


def may_be_solid_pane(material: Material) -> bool:
    may_be_smooth = material.roughness**2 <= PANE_ALPHA or material.metallic_roughness_texture is not None
    return (
        material.is_solid_glass and may_be_smooth and material.alpha_mode == "opaque" and not material.filling
    )


def pane_kinds(objects: Sequence[SceneObject], lights: Sequence[Light]) -> Integers:
    """Give `WALL`, `GLOBE` or `NOT_A_PANE` for each object."""
    kinds = np.full(len(objects), NOT_A_PANE)
    materials = {id(placed.material): placed.material for placed in objects}
    suitable = {key for key, material in materials.items() if may_be_solid_pane(material)}
    if suitable:
        which = [index for index, placed in enumerate(objects) if id(placed.material) in suitable]
        candidates = [objects[index] for index in which]
        emitters = [placed for placed in objects if any(placed.material.emission)]
        lamps = _lamps_near(candidates, emitters, lights)
        kinds[which] = list(map(_kind, candidates, _proportions(candidates), lamps))
    return kinds


def _proportions(objects: Sequence[SceneObject]) -> Floats:
    """Each object's metric tensor, which stays the same when it is moved, turned or scaled evenly."""
    linear = np.array([placed.transform[:3, :3] for placed in objects], float)
    metrics = linear.transpose(0, 2, 1) @ linear
    lengths = np.sqrt(np.einsum("ijj->ij", metrics))
    cosines = metrics / lengths[:, :, None] / lengths[:, None, :]
    return np.asarray(np.c_[np.log(lengths / lengths[:, :1]), cosines.reshape(-1, 9)].round(3) + 0.0)


def _lamps_near(
    objects: Sequence[SceneObject], emitters: Sequence[SceneObject], lights: Sequence[Light]
) -> list[list[tuple[float, ...]]]:
    """For each object, the centre and the radius of the lamps nearest to it, with its box from -1 to 1."""
    local = local_lights(lights)
    lamp_centers, lamp_reaches = _boxes(emitters)
    lamp_centers = np.r_[lamp_centers, np.reshape([light.position for light in local], (-1, 3))]
    lamp_radii = np.r_[lamp_reaches.max(axis=1), [light.bounding_radius for light in local]]
    centers, reaches = _boxes(objects)
    radii = reaches.max(axis=1, keepdims=True)

    near: list[list[int]] = [[] for _ in objects]
    for lamps, owners in points_in_boxes(
        lamp_centers, centers - LAMP_REACH * radii, centers + LAMP_REACH * radii
    ):
        for lamp, owner in zip(lamps.tolist(), owners.tolist(), strict=True):
            near[owner].append(lamp)

    described: list[list[tuple[float, ...]]] = [[] for _ in objects]
    for owner in (owner for owner, lamps in enumerate(near) if lamps):
        placed = objects[owner]
        offsets = lamp_centers[near[owner]] - centers[owner]
        places = np.linalg.solve(placed.transform[:3, :3], offsets.T).T / _half_sides(placed.shape)
        rows = np.c_[places, lamp_radii[near[owner]] / radii[owner]].round(2)
        nearest = np.lexsort((*rows.T, np.abs(places).max(axis=1)))[:MAX_LAMPS]
        described[owner] = list(map(tuple, rows[nearest].tolist()))
    return described


def _boxes(objects: Sequence[SceneObject]) -> tuple[Floats, Floats]:
    """The centre of each object's box in world space, and how far that reaches along each axis."""
    transforms = np.reshape([placed.transform for placed in objects], (-1, 4, 4))
    boxes = np.reshape([placed.shape.box for placed in objects], (-1, 2, 3))
    centers = np.einsum("ijk,ik->ij", transforms[:, :3, :3], boxes.mean(axis=1)) + transforms[:, :3, 3]
    return centers, np.einsum("ijk,ik->ij", np.abs(transforms[:, :3, :3]), np.ptp(boxes, axis=1) / 2)


def _half_sides(shape: Shape) -> Floats:
    sides = np.ptp(shape.box, axis=0)
    return np.asarray(np.maximum(sides, 1e-6 * sides.max() or 1.0) / 2)


def _kind(placed: SceneObject, proportions: Floats, lamps: list[tuple[float, ...]]) -> int:
    inner = [lamp for lamp in lamps if max(map(abs, lamp[:3])) < 1]
    if not isinstance(placed.shape, Mesh):
        return GLOBE if inner and _is_globe(proportions, inner, placed.material.ior) else NOT_A_PANE

    # A wall for all light is one for every lamp outside it. A thick body is none for any.
    mesh = placed.shape
    known = _known.setdefault(mesh, {})

    def remembered(lamp: tuple[float, ...] | None) -> int:
        key = proportions.tobytes(), placed.material.ior, lamp
        if key not in known:
            known[key] = _measured(placed, mesh, lamp)
        return known[key]

    if inner:
        kinds = set(map(remembered, inner))
        return kinds.pop() if len(kinds) == 1 else NOT_A_PANE
    for_all_light = remembered(None)
    if for_all_light != _THIN_BUT_CURVED:
        return for_all_light
    return WALL if WALL in map(remembered, lamps) else NOT_A_PANE


_THIN_BUT_CURVED = -1


def _is_globe(proportions: Floats, lamps: list[tuple[float, ...]], ior: float) -> bool:
    """Whether a sphere is round, with small lamps at its centre."""
    skew = np.abs(proportions - [0, 0, 0, *np.eye(3).flat]).max()
    return all(
        (math.hypot(*place) + skew) * abs(ior - 1) < MAX_BEND_AROUND_LAMP and size < MAX_LAMP_SIZE
        for *place, size in lamps
    )


def _measured(placed: SceneObject, mesh: Mesh, lamp: tuple[float, ...] | None) -> int:
    """Follow rays through the mesh, from a lamp or else from all around."""
    linear = placed.transform[:3, :3]
    glass = GlassMesh(mesh, linear)
    if not glass.area:
        return NOT_A_PANE
    is_thin = 0 < 2 * glass.volume / glass.area < MAX_THICKNESS * math.sqrt(glass.area / 2)
    rng = np.random.default_rng(0)
    points = glass.spread_points(RAYS, rng)
    ior = placed.material.ior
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
