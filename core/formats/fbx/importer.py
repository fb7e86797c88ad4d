"""An FBX file as objects to place in a scene."""

from pathlib import Path
from typing import Any

import assimp_py
import numpy as np

from core.errors import SceneError, located
from core.formats import limits
from core.formats.fbx.materials import Looks
from core.formats.fbx.records import Records
from core.formats.hierarchy import ModelNode
from core.formats.import_options import AXES
from core.formats.importers import UPRIGHT
from core.formats.looks import PAINTED, PLAIN
from core.formats.parts import Part, PartsImporter
from core.formats.polygons import Attribute, PolygonMesh
from core.formats.polygons.attributes import linear_colors, top_down
from core.formats.reading import read_file
from core.formats.validation import excerpt
from core.scene.arrays import Floats
from core.scene.checks import check_positive

# The binding takes only triangles, and sorting by type gives points and lines meshes of their own.
STEPS = (
    assimp_py.Process_ValidateDataStructure
    | assimp_py.Process_Triangulate
    | assimp_py.Process_SortByPType
    | assimp_py.Process_JoinIdenticalVertices
)
MIN_MEAN_COSINE = 0.75  # Between a mesh's faces and normals that belong to it, however coarse it is.


class FbxImporter(PartsImporter):
    """There is an object for each material of each node that has a mesh."""

    format_name = "FBX"

    def read(self) -> None:
        records = Records(read_file(self.path))
        scene = None if records.is_without_meshes else _import(self.path)  # Assimp refuses such a file.
        self.notes.ignore(*records.unread())
        self.meters_per_unit = records.meters_per_unit
        check_positive("its unit", self.meters_per_unit)
        self.size = limits.Size()
        self._placements: list[tuple[ModelNode, int]] = []
        self._polygons: dict[int, PolygonMesh] = {}
        if scene is None:
            return

        # Assimp's root makes +y point up. That turn is taken out again, since the user may choose another.
        root = np.array(scene.root_node.transformation)
        self.up_axis = AXES[np.abs(root[1, :3]).argmax()]
        to_file = np.eye(4)
        to_file[:3, :3] = np.transpose(UPRIGHT[self.up_axis])
        self._placements = _placements(scene.root_node, to_file)

        is_skinned = records.has("Skin")
        looks = Looks(self.path, records, self.notes)
        meshes = {number: scene.meshes[number] for _, number in self._placements}
        materials = {
            n: looks.look(scene.materials[n]) for n in sorted({m.material_index for m in meshes.values()})
        }
        self._looks = {number: materials[mesh.material_index] for number, mesh in meshes.items()}
        for number, mesh in meshes.items():
            if mesh.colors and self._looks[number] is PLAIN:
                self._looks[number] = PAINTED
            elif mesh.colors:  # Beside a material, they most often hold masks for a game's shaders.
                self.notes.ignore("the vertex colours of meshes that have a material")
            with located(f"mesh {excerpt(mesh.name)}"):
                self._polygons[number] = _polygons(mesh, has_colors=self._looks[number] is PAINTED)
            if is_skinned and not _fits_its_normals(self._polygons[number]):
                del self._polygons[number].attributes["normals"]
        self.files += tuple(dict.fromkeys(looks.images))
        self.size = limits.Size(
            len(self._placements), sum(each.triangle_count for each in self._polygons.values())
        )

    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        meshes = {number: each.meshes(self.notes, crease_angle) for number, each in self._polygons.items()}
        return [
            Part(node.name, mesh, self._looks[number], node.transform, node)
            for node, number in self._placements
            for mesh in meshes[number].values()
        ]


def _import(path: Path) -> Any:
    try:
        return assimp_py.import_file(str(path), STEPS)
    except (RuntimeError, ValueError) as error:
        cause = str(error).rpartition(f"{path}':")[2].strip() or "it has no meshes"
        raise SceneError(f"cannot be read as FBX: {cause[:200]}") from error


def _fits_its_normals(polygons: PolygonMesh) -> bool:
    """Maya writes the normals of a skin's pose beside the positions of its rest."""
    if "normals" not in polygons.attributes or not polygons.triangle_count:
        return True
    triangles = polygons.vertices.reshape(-1, 3)
    a, b, c = polygons.positions[triangles.T]
    faces = np.cross(b - a, c - a)
    cosines = np.einsum("ij,ij->i", faces, polygons.attributes["normals"].values[triangles[:, 0]])
    return bool(cosines.sum() >= MIN_MEAN_COSINE * np.linalg.norm(faces, axis=1).sum())


def _placements(root: Any, transform: Floats) -> list[tuple[ModelNode, int]]:
    """List the node and the mesh's index for each use of a mesh."""
    placements = []
    waiting = [(root, ModelNode("", None, transform))]
    while waiting:
        source, parent = waiting.pop()
        transform = parent.transform @ np.array(source.transformation)
        transform[3] = 0, 0, 0, 1
        node = ModelNode(source.name, parent, transform)
        placements += [(node, number) for number in source.mesh_indices]
        waiting += [(child, node) for child in reversed(source.children)]
    return placements


def _polygons(mesh: Any, has_colors: bool) -> PolygonMesh:
    def rows(values: memoryview) -> Floats:
        return np.array(values).reshape(mesh.num_vertices, -1)

    attributes = {}
    if mesh.normals:
        attributes["normals"] = Attribute(rows(mesh.normals))
    if mesh.texcoords:
        attributes["uvs"] = Attribute(top_down(rows(mesh.texcoords[0])))
    if has_colors:
        attributes["colors"] = Attribute(linear_colors(rows(mesh.colors[0])[:, :3]))
    vertices = np.array(mesh.indices, np.int32)
    sizes = np.full(mesh.num_faces, len(vertices) // max(mesh.num_faces, 1))
    return PolygonMesh(rows(mesh.vertices), sizes, vertices, attributes)
