"""A glTF file as objects to place in a scene, or as a scene of its own."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np

from core.formats.gltf.cameras import read_cameras
from core.formats.gltf.document import Document
from core.formats.gltf.extensions import UNSUPPORTED_MATERIALS
from core.formats.gltf.materials import Materials
from core.formats.gltf.meshes import Part, read_parts
from core.formats.gltf.nodes import mesh_transforms, place_nodes
from core.formats.reading import located
from core.scene import Camera, Environment, Material, Mesh, Scene, SceneObject, Sky
from core.scene.arrays import Floats
from core.scene.framing import frame_box
from core.scene.shapes import bounds_of
from core.scene.transforms import is_invertible
from core.settings import MAX_IMAGE_SIDE, RenderSettings

log = logging.getLogger(__name__)


class Model:
    """An open glTF file. However often it is placed, its meshes and materials are read once and shared."""

    def __init__(self, path: Path) -> None:
        with located(path):
            self._document = Document(path)
            self._nodes = place_nodes(self._document)
        self._parts: dict[int, list[Part]] = {}
        self._document.ignore(*(self._document.unsupported_extensions - UNSUPPORTED_MATERIALS))

    def objects(self, transform: Floats, override: Material | None = None) -> list[SceneObject]:
        """One object for each primitive drawn. With an `override`, no material or texture is read."""
        document = self._document
        objects: list[SceneObject] = []
        with located(document.path):
            for placed in self._nodes:
                node = placed.node
                if node.mesh is None:
                    continue
                if node.skin is not None:
                    document.ignore("skins")
                parts = [(p.mesh, override or self._materials.get(p.material)) for p in self._mesh(node.mesh)]
                name = node.name or document.root.meshes[node.mesh].name or f"node {placed.index}"
                with located(f"nodes[{placed.index}]"):
                    for instance in mesh_transforms(document, placed):
                        objects += _place(parts, transform @ instance, name)
        if not objects:
            document.warn("has no triangles to draw")
        return objects

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        with located(self._document.path):
            return read_cameras(self._document, self._nodes, bounds)

    @cached_property
    def _materials(self) -> Materials:
        return Materials(self._document)

    def _mesh(self, index: int) -> list[Part]:
        if index not in self._parts:
            self._parts[index] = read_parts(self._document, index)
        return self._parts[index]


def _place(parts: list[tuple[Mesh, Material]], transform: Floats, name: str) -> list[SceneObject]:
    if is_invertible(transform):
        return [SceneObject(mesh, material, transform, name) for mesh, material in parts]
    # glTF allows a scale of zero. On one axis it leaves a flat shape, and on more it hides the node.
    linear, offset = transform[:3, :3], transform[:3, 3]
    if np.linalg.matrix_rank(linear) < 2:
        return []
    return [
        SceneObject(
            Mesh(mesh.positions @ linear.T + offset, mesh.triangles, uvs=mesh.uvs), material, name=name
        )
        for mesh, material in parts
    ]


def load_gltf_scene(path: Path) -> Scene:
    """A model by itself, seen by its first camera or by one that frames it, under the default sky."""
    model = Model(path)
    objects = tuple(model.objects(np.eye(4)))
    bounds = bounds_of(objects)
    cameras = tuple(model.cameras(bounds))
    width, height = RenderSettings.resolution
    with located(path):
        camera = cameras[0] if cameras else frame_box(*bounds, aspect=width / height)
    if camera.aspect:
        width = min(max(round(height * camera.aspect), 1), MAX_IMAGE_SIDE)
    log.info("%s: glTF has no environment, so the default sky lights it; --env none turns it off", path)
    return Scene(
        objects=objects,
        camera=camera,
        cameras=cameras,
        environment=Environment(Sky()),
        settings=RenderSettings(resolution=(width, height)),
        name=path.stem,
    )
