"""What a node draws: the primitives of its mesh, posed, each with its material."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.errors import located
from core.formats.gltf import schema
from core.formats.gltf.batches import read_small_meshes
from core.formats.gltf.document import Document
from core.formats.gltf.glass import GlassRule
from core.formats.gltf.materials import Look
from core.formats.gltf.meshes import read_mesh
from core.formats.gltf.posing import joint_matrices
from core.formats.import_options import Glass
from core.scene import Mesh
from core.scene.arrays import Floats


@dataclass(slots=True)
class Part:
    mesh: Mesh
    look: Look
    is_skinned: bool  # Then its joints have put it in the model's space, and its node does not move it.
    primitive: schema.Primitive


class Parts:
    """Reads each mesh once for each pose that nodes give it."""

    def __init__(
        self,
        document: Document,
        node_transforms: Floats,
        looks: Mapping[schema.Primitive, Look],
        glass: Glass | None,
    ) -> None:
        """`looks` has all the primitives that have triangles to draw."""
        self._document = document
        self._node_transforms = node_transforms
        self._looks = looks
        self._glass = glass
        self._small = dict(
            read_small_meshes(document, [p for p, look in looks.items() if look.uv_sets == (0,)])
        )
        self._parts: dict[tuple[int, int | None, tuple[float, ...]], list[Part]] = {}

    def of(self, mesh: int, skin: int | None, weights: tuple[float, ...]) -> list[Part]:
        pose = mesh, skin, weights
        if pose not in self._parts:
            self._parts[pose] = self._read(*pose)
        return self._parts[pose]

    def _read(self, index: int, skin: int | None, weights: tuple[float, ...]) -> list[Part]:
        document, source = self._document, self._document.root.meshes[index]
        joints = None if skin is None else joint_matrices(document, skin, self._node_transforms)
        parts = []
        for number, primitive in enumerate(source.primitives):
            look = self._looks.get(primitive)
            if look is None:
                continue
            if primitive in self._small:
                parts.append(Part(self._small[primitive], look, is_skinned=False, primitive=primitive))
                continue
            is_skinned = joints is not None and "JOINTS_0" in primitive.attributes
            with located(f"meshes[{index}].primitives[{number}]"):
                mesh = read_mesh(
                    document, primitive, look, weights or source.weights, joints if is_skinned else None
                )
            if mesh is not None:
                parts.append(Part(mesh, look, is_skinned, primitive))

        if glass := [part for part in parts if part.look.material.transmission]:
            rule = GlassRule(document, self._glass, [part.mesh for part in parts])
            for part in glass:
                if not rule.is_solid(part.mesh, part.look.thickness):
                    part.look = part.look.thin_walled
                    if part.look.material.dispersion and self._glass is None:
                        document.notes.warn(
                            "dispersion has no effect on thin glass; --glass solid makes it solid"
                        )
        return parts
