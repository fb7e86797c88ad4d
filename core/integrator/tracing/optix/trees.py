"""A scene as OptiX traverses it: one tree of instances, over trees of triangles and one of spheres.

Each primitive says whether it calls the any-hit program. That is only a hint, which spares rays from being
traced twice. So an edit of a material need not build anything.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.box import Box
from core.bvh.geometry import Geometry, Primitive
from core.bvh.ray import BAKED
from core.device import Array, func, kernel
from core.device.language import select, static, u64, vec4
from core.device.math import ROUNDING, largest
from core.device.optix import accel
from core.device.optix.accel import Accel, Placement
from core.integrator.tracing.optix.twins import Twins
from core.scene import Mesh
from core.scene.panes import NOT_A_PANE
from core.shading.material import OPAQUE
from core.shading.world import World
from core.upload.scene import UploadedScene

VERTEX_STRIDE = Array[Primitive].element_size // 3

MeshTrees = dict[tuple[Mesh, int], Accel]  # By a shared mesh and its first primitive, in their order.


@dataclass(frozen=True)
class OptixTrees:
    top: Accel  # An instance's id is its number less `BAKED`.
    twins: Twins
    meshes: MeshTrees
    baked: dict[range, Accel]  # In world space, by their primitives.

    @staticmethod
    def build(scene: UploadedScene, world: World, previous: "OptixTrees | None") -> "OptixTrees":
        """It takes over each tree of `previous` in which nothing has moved."""
        storage = scene.shapes.storage
        geometry = world.shapes.geometry
        twins = Twins.find(geometry, storage)
        hints = Array[int].empty(storage.primitives)
        _hint_primitives(world, twins, storage.shared_triangles, storage.primitives, hints)

        # Build the trees of the bottom level.
        known = previous.meshes if previous else {}
        meshes = {
            (mesh, first): known.get((mesh, first))
            or _build(geometry, range(first, first + len(mesh.triangles)), hints, is_animated=False)
            for mesh, first in storage.starts_by_mesh.items()
        }
        kept = _unmoved(previous.baked, scene) if previous else {}
        animated = _animated_triangles(scene)
        cuts = storage.shared_triangles, animated.start, animated.stop, storage.triangles, storage.primitives
        spans = [range(start, end) for start, end in pairwise(cuts) if start < end]
        baked = {span: kept.get(span) or _build(geometry, span, hints, span == animated) for span in spans}

        # Place them in the top level.
        count = len(storage.instances)
        placements = Array[Placement].empty(count + len(baked))
        handles = np.array([tree.handle for tree in meshes.values()], np.uint64)
        _place(world, twins, Array[u64].of(handles[storage.mesh[storage.instances]]), count, placements)
        placements.part(count, len(baked)).write(_in_place(list(baked.values())))
        return OptixTrees(accel.over_instances(placements), twins, meshes, baked)


def _build(geometry: Geometry, span: range, hints: Array[int], is_animated: bool) -> Accel:
    """Build over some triangles, or over all spheres."""
    hints = hints.part(span.start, len(span))
    if span.start < geometry.triangle_count:
        vertices = geometry.primitives.part(span.start, len(span)).address
        return accel.over_triangles(vertices, VERTEX_STRIDE, span.start, hints, quickly=is_animated)
    boxes = Array[Box].empty(len(span))
    _bound_spheres(geometry, len(span), boxes)
    return accel.over_boxes(boxes.address, span.start, hints)


def _animated_triangles(scene: UploadedScene) -> range:
    """Give the baked ones from the first that is animated to the last, which have a tree of their own."""
    storage = scene.shapes.storage
    objects = np.intersect1d(scene.animated, storage.baked)
    if not len(objects):
        return range(storage.triangles, storage.triangles)
    return range(storage.first[objects[0]], storage.first[objects[-1]] + storage.count[objects[-1]])


def _unmoved(baked: dict[range, Accel], scene: UploadedScene) -> dict[range, Accel]:
    moved = scene.shapes.storage.first[scene.moved]
    return {
        span: tree
        for span, tree in baked.items()
        if scene.keeps_meshes and not ((span.start <= moved) & (moved < span.stop)).any()
    }


def _in_place(trees: list[Accel]) -> NDArray[Any]:
    table = Placement.table(len(trees))
    table["x"], table["y"], table["z"] = np.eye(3, 4)
    table["first_record"] = [tree.first_record for tree in trees]
    table["mask"] = accel.VISIBLE_TO_ALL
    table["tree"] = [tree.handle for tree in trees]
    return table


@func
def _may_be_passed(world: World, twins: Twins, material_index: int, owner: int) -> bool:
    """Whether a ray is likely to go on from a hit on that object, past it or in search of its twin."""
    material = world.materials.parameters[material_index]
    is_alpha_tested = material.alpha_mode != OPAQUE or material.is_outline or material.is_backdrop
    is_pane = material.may_be_pane or world.panes.kind(owner) != NOT_A_PANE
    return is_alpha_tested or is_pane or twins.of_objects[owner] != 0


@kernel
def _hint_primitives(world: World, twins: Twins, shared: int, count: int, hints: Array[int]) -> None:
    for index in range(count):
        calls_any_hit = twins.of_primitives[index] != 0
        if index >= shared:  # A shared mesh has its material from each instance.
            primitive = world.shapes.geometry.primitives[index]
            calls_any_hit = calls_any_hit or _may_be_passed(
                world, twins, primitive.material, primitive.object
            )
        hints[index] = select(calls_any_hit, 1, 0)


@kernel
def _bound_spheres(geometry: Geometry, count: int, boxes: Array[Box]) -> None:
    for index in range(count):
        sphere = geometry.spheres[index]
        reach = sphere.reach()
        reach += ROUNDING * (128.0 * largest(reach) + 4.0 * abs(sphere.center))  # As a wide node's margin.
        boxes[index] = Box(sphere.center - reach, sphere.center + reach)


@kernel
def _place(world: World, twins: Twins, trees: Array[u64], count: int, placements: Array[Placement]) -> None:
    if static(world.shapes.geometry.instanced):
        for index in range(count):
            instance = world.shapes.geometry.instances[index]
            calls_any_hit = _may_be_passed(world, twins, instance.material, instance.object)
            placements[index] = Placement(
                x=vec4(instance.to_world.x, instance.origin.x),
                y=vec4(instance.to_world.y, instance.origin.y),
                z=vec4(instance.to_world.z, instance.origin.z),
                id=index - BAKED,
                first_record=accel.TRIANGLE_RECORDS,
                mask=accel.VISIBLE_TO_ALL,
                flags=select(calls_any_hit, accel.INSTANCE_ENFORCES_ANY_HIT, 0),
                tree=trees[index],
                padding=u64(0),
            )
