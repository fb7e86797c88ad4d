"""What the importers of plain models share. Each only has to list its file's parts."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from core.errors import located
from core.formats.hierarchy import Holders, ModelNode
from core.formats.import_options import Glass, ImportOptions
from core.formats.importers import Importer
from core.formats.looks import Look, Materials
from core.formats.notes import Notes
from core.formats.polygons import CREASE_ANGLE
from core.formats.validation import excerpt
from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.shapes import Shape
from core.scene.topology import is_closed
from core.scene.transforms import is_invertible


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    shape: Shape
    look: Look
    transform: Floats = field(default_factory=lambda: np.eye(4))  # To the file's own space.
    node: ModelNode | None = None
    origin: object = None  # What its importer needs to animate it, if it may be.
    is_hidden: bool = False  # Then only an animation shows it.


class PartsImporter(Importer):
    """An open file whose meshes and materials are made once, however often it is placed.

    Arithmetic on a file's numbers may overflow. numpy is kept quiet about that, since results are checked.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: tuple[Path, ...] = (path,)
        self.notes = Notes(path)
        self._materials = Materials(path, self.notes)
        self._parts = cache(self.parts)
        self._uncolored = cache(_without_colors)
        self._thin = cache(_thin_walled)
        self._is_closed = cache(is_closed)
        self.drawn: list[Part] = []  # For each object that `objects` has given last.
        self.dormant: list[tuple[Part, SceneObject]] = []  # The others that an animation may show, unplaced.
        with located(path), np.errstate(all="ignore"):
            self.read()

    @abstractmethod
    def read(self) -> None:
        """Read the file, and set `size`."""

    @abstractmethod
    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        """What it draws. The angle smooths the meshes that have no normals."""

    def objects(
        self, transform: Floats, override: Material | None, options: ImportOptions
    ) -> list[SceneObject]:
        """One object for each part. An `override` replaces materials and vertex colours unread."""
        crease_angle = CREASE_ANGLE if options.crease_angle is None else options.crease_angle
        objects = []
        self.drawn = []
        self.dormant = []
        with located(self.path), np.errstate(all="ignore"):
            parts = self._parts(crease_angle, options.variant)
            materials = [override] * len(parts) if override else self._materials_of(parts, options.glass)
            for part, material in zip(parts, materials, strict=True):
                placement = transform @ part.transform
                is_drawn = is_invertible(placement) and not part.is_hidden
                if not (is_drawn or part.origin):
                    self.notes.warn("parts with a scale of zero are left out")
                    continue
                shape = part.shape
                if override or not part.look.has_vertex_colors:
                    shape = self._uncolored(shape)
                if not is_drawn:
                    self.dormant.append((part, SceneObject(shape, material, name=part.name)))
                    continue
                with located(excerpt(part.name)):
                    objects.append(SceneObject(shape, material, placement, part.name))
                self.drawn.append(part)
        if not (objects or self.size.lights):
            self.notes.warn("has no triangles to draw")
        return objects

    def holders(self) -> Holders:
        return Holders([part.node for part in self.drawn])

    def _materials_of(self, parts: list[Part], glass: Glass | None) -> list[Material]:
        """Unless the user chooses, glass is solid if it is closed, alone or with the rest of its node."""
        table = self._materials.of(dict.fromkeys(part.look for part in parts))
        materials = [table[part.look] for part in parts]
        nodes: defaultdict[str, dict[Mesh, None]] = defaultdict(dict)
        for part in parts:
            if isinstance(part.shape, Mesh):
                nodes[part.name][part.shape] = None
        for index, (part, material) in enumerate(zip(parts, materials, strict=True)):
            if (material.transmission or part.look.may_become_glass) and glass != "solid":
                is_solid = glass is None and (
                    not isinstance(part.shape, Mesh)
                    or self._is_closed((part.shape,))
                    or self._is_closed(tuple(nodes[part.name]))
                )
                materials[index] = material if is_solid else self._thin(material)
        return materials


def _without_colors(shape: Shape) -> Shape:
    return replace(shape, colors=None) if isinstance(shape, Mesh) and shape.colors is not None else shape


def _thin_walled(glass: Material) -> Material:
    return replace(glass, thin_walled=True)
