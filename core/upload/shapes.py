"""The shapes of a scene's objects on the device: baked, as spheres, or as instances."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Geometry, Primitive
from core.bvh.instance import Instance
from core.bvh.wide_tree import WideTree
from core.device import Array
from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats, Integers
from core.scene.boundaries import drawn_transform
from core.scene.features import SceneFeatures
from core.scene.storage import Storage
from core.shading.shapes import Corners, ObjectAttributes, Shapes
from core.upload.animated import AnimatedMeshes
from core.upload.attributes import UploadedAttributes, upload_attributes
from core.upload.baking import Piece, bake
from core.upload.keeping import RunLabels, Runs, copy_triangles

Table = NDArray[Any]
NONE: Integers = np.zeros(0, int)


class Labels(NamedTuple):
    """The index of each object's material, and that of its first light."""

    materials: Integers
    first_lights: Integers


class UploadedShapes:
    def __init__(
        self,
        objects: Sequence[SceneObject],
        storage: Storage,
        labels: Labels,
        features: SceneFeatures,
        previous: "UploadedShapes | None" = None,
        previous_objects: Sequence[SceneObject] = (),
    ) -> None:
        """What `previous` holds already, as `previous_objects` placed it, is copied from there."""
        self.storage = storage
        old_attributes = previous._attributes if previous else None
        self._attributes: UploadedAttributes
        self._object_table, self._attributes = upload_attributes(objects, storage.first, old_attributes)
        self._instance_table = Instance.table(len(storage.instances))
        self._sphere_table = Ellipsoid.table(len(storage.spheres))
        primitives = Array[Primitive].empty(storage.primitives)
        spheres = len(storage.spheres)
        geometry = Geometry(
            primitives, Array[Ellipsoid].empty(spheres), Array[Instance].empty(0), storage.triangles, False
        )
        per_object = Array[ObjectAttributes].empty(len(objects))
        corners = Array[Corners].empty(storage.triangles)
        self.without_instances = Shapes(
            geometry, corners, per_object, self._attributes.values, features.textured
        )

        self.is_animated = np.array([placed.is_animated for placed in objects], bool)
        animated = [objects[index] for index in storage.baked[self.is_animated[storage.baked]].tolist()]
        self.animated_meshes: AnimatedMeshes = AnimatedMeshes(
            animated, previous.animated_meshes if previous else None
        )
        self._store_shared_meshes(previous)
        kept = self._keep_baked(objects, labels, previous, previous_objects) if previous else NONE
        self.place(objects, np.arange(len(objects)), labels, features, kept)

    def with_instances(self, trees: Sequence[WideTree] = ()) -> Shapes:
        """Give the shapes with their instances. To be traced, they need a tree for each shared mesh."""
        storage = self.storage
        shapes = self.without_instances
        table = self._instance_table
        if not len(table):
            return shapes
        for name in WideTree.fields if trees else ():
            addresses = np.array([getattr(tree, name).address for tree in trees], np.uint64)
            table["tree"][name]["address"] = addresses[storage.mesh[storage.instances]]
        geometry = replace(shapes.geometry, instances=Array[Instance].of(table, trees), instanced=True)
        return replace(shapes, geometry=geometry)

    def place(
        self,
        objects: Sequence[SceneObject],
        which: Integers,
        labels: Labels,
        features: SceneFeatures,
        kept: Integers = NONE,
    ) -> None:
        """Give some of the objects their transforms and labels. That overwrites what is on the device.

        The triangles of those that are `kept` are in place already.
        """
        self.without_instances = shapes = replace(self.without_instances, textured=features.textured)
        storage = self.storage
        if not len(which):
            return
        transforms = np.array([drawn_transform(objects[index]) for index in which], float).reshape(-1, 4, 4)

        # Bake the meshes that are not instanced.
        is_baked = np.isin(which, storage.baked) & ~np.isin(which, kept)
        pieces = _labelled(Piece.table(is_baked.sum()), which[is_baked], labels)
        pieces["first_primitive"] = storage.first[which[is_baked]]
        baked, to_world = which[is_baked], transforms[is_baked]
        moves = self.is_animated[baked]
        meshes = [cast(Mesh, objects[index].shape) for index in baked[~moves]]
        bake(meshes, to_world[~moves], pieces[~moves], shapes.geometry.primitives, shapes.corners)
        self.animated_meshes.bake(
            objects, baked[moves], to_world[moves], pieces[moves], shapes, self._attributes
        )

        # Place the instances and the spheres.
        for table, members, place in (
            (self._instance_table, storage.instances, _place_instances),
            (self._sphere_table, storage.spheres, _place_spheres),
        ):
            is_member = np.isin(which, members)
            place(table, np.searchsorted(members, which[is_member]), transforms[is_member])
        _labelled(self._instance_table, storage.instances, labels)
        spheres = _labelled(Primitive.table(len(storage.spheres)), storage.spheres, labels, light="light")
        shapes.geometry.primitives.part(storage.triangles, len(spheres)).write(spheres)
        shapes.geometry.spheres.write(self._sphere_table)

        # Tangents stay in object space, so each object needs its transform for them.
        linear = transforms[:, :3, :3]
        tangent_to_world = linear / np.abs(linear).max(axis=(1, 2), keepdims=True, initial=0)
        _set_matrices(self._object_table["tangent_to_world"], which, tangent_to_world)
        self._object_table["handedness"][which] = np.sign(np.linalg.det(linear))
        shapes.per_object.write(self._object_table)

    def _store_shared_meshes(self, previous: "UploadedShapes | None") -> None:
        shapes = self.without_instances
        starts = self.storage.starts_by_mesh
        known = previous.storage.starts_by_mesh if previous else {}
        if previous and (kept := [mesh for mesh in starts if mesh in known]):
            runs = Runs.of(
                [known[m] for m in kept], [starts[m] for m in kept], [len(m.triangles) for m in kept]
            )
            blank = np.zeros(len(kept), int)  # Each instance has its own labels.
            copy_triangles(previous.without_instances, shapes, runs, RunLabels.of(blank, blank, blank))

        meshes = [mesh for mesh in starts if mesh not in known]
        pieces = Piece.table(len(meshes))
        pieces["first_primitive"] = [starts[mesh] for mesh in meshes]
        transforms = np.tile(np.eye(4), (len(meshes), 1, 1))
        bake(meshes, transforms, pieces, shapes.geometry.primitives, shapes.corners)

    def _keep_baked(
        self,
        objects: Sequence[SceneObject],
        labels: Labels,
        previous: "UploadedShapes",
        previous_objects: Sequence[SceneObject],
    ) -> Integers:
        """Copy the triangles of each object that `previous` has baked in the same place, and list those."""
        storage = self.storage
        known = {_baked_as(previous_objects[index]): index for index in previous.storage.baked.tolist()}
        found = np.array([known.get(_baked_as(objects[index]), -1) for index in storage.baked.tolist()], int)
        found[self.is_animated[storage.baked]] = -1  # Those are as quick to bake, and may need new tangents.
        kept = storage.baked[found >= 0]
        if len(kept):
            runs = Runs.of(
                previous.storage.first[found[found >= 0]], storage.first[kept], storage.count[kept]
            )
            new_labels = RunLabels.of(kept, labels.materials[kept], labels.first_lights[kept])
            copy_triangles(previous.without_instances, self.without_instances, runs, new_labels)
        return kept


def _baked_as(placed: SceneObject) -> tuple[object, ...]:
    """Give all that an object's triangles in world space depend on."""
    return placed.shape, placed.pose, placed.transform.tobytes(), placed.material.surfaceless


def _labelled(table: Table, objects: Integers, labels: Labels, light: str = "first_light") -> Table:
    table["object"] = objects
    table["material"] = labels.materials[objects]
    table[light] = labels.first_lights[objects]
    return table


def _place_instances(table: Table, rows: Integers, transforms: Floats) -> None:
    linear = transforms[:, :3, :3]
    _set_matrices(table["to_world"], rows, linear)
    _set_matrices(table["to_local"], rows, np.linalg.inv(linear))
    table["origin"][rows] = transforms[:, :3, 3]
    table["handedness"][rows] = np.sign(np.linalg.det(linear))


def _place_spheres(table: Table, rows: Integers, transforms: Floats) -> None:
    to_world = 0.5 * transforms[:, :3, :3]  # A scene's sphere has radius 0.5, and an ellipsoid's has 1.
    _set_matrices(table["to_world"], rows, to_world)
    _set_matrices(table["to_local"], rows, np.linalg.inv(to_world))
    determinants = np.linalg.det(to_world)
    table["center"][rows] = transforms[:, :3, 3]
    table["volume_scale"][rows] = abs(determinants)
    table["handedness"][rows] = np.sign(determinants)


def _set_matrices(column: Table, rows: Integers, matrices: Floats) -> None:
    for index, axis in enumerate("xyz"):
        column[axis][rows] = matrices[:, index]
