"""A scene as OptiX traverses it: one tree of instances, over trees of triangles and one of spheres.

Each primitive says whether it calls the any-hit program. That is only a hint, which spares rays from being
traced twice. So an edit of a material need not build anything.
"""

from dataclasses import dataclass

import numpy as np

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
from core.scene.storage import Storage
from core.shading.material import OPAQUE
from core.shading.world import World

VERTEX_STRIDE = Array[Primitive].element_size // 3

MeshTrees = dict[tuple[Mesh, int], Accel]  # By a shared mesh and its first primitive, in their order.


@dataclass(frozen=True)
class OptixTrees:
    top: Accel  # An instance's id is its number less `BAKED`.
    twins: Twins
    meshes: MeshTrees
    baked: list[tuple[Accel, int]]  # The trees in world space, each with its first record.

    @staticmethod
    def build(world: World, storage: Storage, known: MeshTrees) -> "OptixTrees":
        geometry = world.shapes.geometry
        twins = Twins.find(geometry, storage)
        hints = Array[int].empty(storage.primitives)
        _hint_primitives(world, twins, storage.shared_triangles, storage.primitives, hints)

        def over_triangles(first: int, count: int) -> Accel:
            vertices = geometry.primitives.part(first, count).address
            return accel.over_triangles(vertices, VERTEX_STRIDE, first, hints.part(first, count))

        # Build the trees of the bottom level.
        meshes = {
            (mesh, first): known.get((mesh, first)) or over_triangles(first, len(mesh.triangles))
            for mesh, first in storage.starts_by_mesh.items()
        }
        baked = []
        if count := storage.triangles - storage.shared_triangles:
            baked.append((over_triangles(storage.shared_triangles, count), accel.TRIANGLE_RECORDS))
        if count := len(storage.spheres):
            boxes = Array[Box].empty(count)
            _bound_spheres(geometry, count, boxes)
            tree = accel.over_boxes(boxes.address, storage.triangles, hints.part(storage.triangles, count))
            baked.append((tree, accel.BOX_RECORDS))

        # Place them in the top level.
        count = len(storage.instances)
        placements = Array[Placement].empty(count + len(baked))
        handles = np.array([tree.handle for tree in meshes.values()], np.uint64)
        _place(world, twins, Array[u64].of(handles[storage.mesh[storage.instances]]), count, placements)
        placements.part(count, len(baked)).write(_unmoved(baked))
        return OptixTrees(accel.over_instances(placements), twins, meshes, baked)


def _unmoved(trees: list[tuple[Accel, int]]) -> np.ndarray:
    table = Placement.table(len(trees))
    table["x"], table["y"], table["z"] = np.eye(3, 4)
    table["first_record"] = [first_record for _, first_record in trees]
    table["mask"] = accel.VISIBLE_TO_ALL
    table["tree"] = [tree.handle for tree, _ in trees]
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
