"""A 3MF file as objects to place in a scene."""

from graphlib import CycleError, TopologicalSorter

import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.looks import Look
from core.formats.parts import Part, PartsImporter
from core.formats.polygons import PolygonMesh
from core.formats.threemf.model import Model, Object, Reference
from core.formats.threemf.package import Package
from core.formats.threemf.properties import Properties
from core.scene import Mesh

Key = tuple[str, int]  # The name of a model part, and the id of an object in it.


class ThreeMfImporter(PartsImporter):
    """There is an object for each material of each mesh that the build places."""

    format_name = "3MF"
    up_axis = "z"

    def read(self) -> None:
        self._package = Package(self.path)
        self._models: dict[str, tuple[Model, Properties]] = {}
        root, _ = self._model(self._package.root_model())
        self.meters_per_unit = root.meters_per_unit
        self._build = root.build
        self._objects = self._reachable_objects()

        # Components can multiply, so their uses are counted before any is followed.
        graph = {key: [part.target for part in each.components] for key, each in self._objects.items()}
        uses: dict[Key, int] = {}
        try:
            for key in TopologicalSorter(graph).static_order():
                uses[key] = 1 + sum(uses[target] for target in graph[key])
                limits.OBJECTS.check(uses[key])
        except CycleError as error:
            raise SceneError(f"object {error.args[1][0][1]} is a component of itself") from error
        triangles = sum(len(each.corners) // 3 for each in self._objects.values())
        self.size = limits.Size(sum(uses[item.target] for item in self._build), triangles)

    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        meshes = {key: self._meshes(key, crease_angle) for key in self._objects}
        parts: list[Part] = []
        waiting = [(item, "") for item in reversed(self._build)]
        while waiting:
            reference, inherited = waiting.pop()
            source = self._objects[reference.target]
            name = source.name or inherited
            for mesh, look in meshes[reference.target]:
                parts.append(Part(name or f"object {reference.target[1]}", mesh, look, reference.transform))
            limits.OBJECTS.check(len(parts))
            for component in reversed(source.components):
                waiting.append((Reference(component.target, reference.transform @ component.transform), name))
        return parts

    def _model(self, name: str) -> tuple[Model, Properties]:
        if name not in self._models:
            model = Model(self._package, name, self.notes)
            self._models[name] = model, Properties(model, self._package, self.notes)
        return self._models[name]

    def _reachable_objects(self) -> dict[Key, Object]:
        objects = {}
        waiting = [item.target for item in self._build]
        while waiting:
            if (key := waiting.pop()) not in objects:
                name, number = key
                model, _ = self._model(name)
                if number not in model.objects:
                    raise SceneError(f"{name} has no object with the id {number}")
                objects[key] = model.objects[number]
                waiting += [component.target for component in objects[key].components]
        return objects

    def _meshes(self, key: Key, crease_angle: float) -> list[tuple[Mesh, Look]]:
        name, number = key
        source = self._objects[key]
        if not source.corners:
            return []
        if not source.is_drawn:
            self.notes.notice("objects of the type `other` are not printed, so they are left out")
            return []
        _, properties = self._models[name]
        with located(f"object {number}"):
            looks, attributes = properties.of(np.reshape(source.properties, (-1, 4)))
            positions = np.reshape(source.coordinates, (-1, 3))
            polygons = PolygonMesh(positions, np.full(len(looks), 3), np.asarray(source.corners), attributes)
            meshes = polygons.meshes(self.notes, crease_angle, looks)
        return [(mesh, properties.looks[look]) for look, mesh in meshes.items()]
