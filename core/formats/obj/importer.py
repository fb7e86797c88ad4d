"""An OBJ file and its MTL files as objects to place in a scene."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.errors import SceneError
from core.formats.hierarchy import NodesByPath
from core.formats.limits import Size
from core.formats.looks import PAINTED, PLAIN, Look
from core.formats.obj.geometry import ObjFile
from core.formats.obj.mtl import Library
from core.formats.parts import Part, PartsImporter
from core.formats.points import triangles_for_points
from core.formats.references import find_asset
from core.formats.validation import excerpt

NO_MATERIAL = (None, "", "(null)", "None", "default")  # What exporters write for faces that have none.


class ObjImporter(PartsImporter):
    """There is an object for each material of each `o` and `g`."""

    format_name = "OBJ"

    def read(self) -> None:
        self._file = ObjFile(self.path, self.notes)
        used = [self._file.parts[number] for number in np.unique(self._file.part_of_face)]
        self._polygons, self._transform = self._file.polygons.near_origin()
        triangles = self._polygons.triangle_count or triangles_for_points(len(self._polygons.positions))
        self.size = Size(objects=len(used) or 1, triangles=triangles)
        self._looks = self._read_looks(dict.fromkeys(part.material for part in used))

    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        file = self._file
        if not len(self._polygons.sizes):
            look = PAINTED if "colors" in self._polygons.attributes else PLAIN
            return [
                Part(self.path.stem, mesh, look, self._transform)
                for mesh in self._polygons.points(self.notes)
            ]
        painted = {PLAIN: PAINTED}
        nodes = NodesByPath()
        parts = []
        for number, mesh in self._polygons.meshes(self.notes, crease_angle, file.part_of_face).items():
            source = file.parts[number]
            look = self._looks.get(source.material, PLAIN)
            if mesh.colors is not None and mesh.colors.min() < 1 and "base_color" not in look.maps:
                look = painted.setdefault(look, replace(look, has_vertex_colors=True))
            name = "/".join(dict.fromkeys(filter(None, (source.object_name, source.group))))
            parts.append(Part(name or self.path.stem, mesh, look, self._transform, node=nodes.at(name)))
        return parts

    def _read_looks(self, names: Iterable[str | None]) -> dict[str | None, Look]:
        libraries = []
        paths = self._library_paths()
        for path in paths:
            try:
                libraries.append(Library(path, self.notes))
            except SceneError as error:  # Models are often passed on without it, and are still worth seeing.
                self.notes.warn(f"{path}: {error}; its materials are plain grey")

        owners = {name: library for library in reversed(libraries) for name in library.names}
        looks: dict[str | None, Look] = {}
        undefined = []
        for name in names:
            if name is not None and name in owners:
                looks[name] = owners[name].look(name)
            elif name is None and len(owners) == 1 and not self._file.uses_materials:  # As scanners write it.
                [(only, library)] = owners.items()
                looks[name] = library.look(only)
            elif name is not None and name not in NO_MATERIAL:
                looks[name] = replace(PLAIN, name=name)
                undefined.append(name)
        if undefined and len(libraries) == len(paths):
            others = f" and {len(undefined) - 1:,} more" if len(undefined) > 1 else ""
            self.notes.warn(f"no MTL file defines {excerpt(undefined[0])}{others}; that is plain grey")
        self.files += (*paths, *dict.fromkeys(image for library in libraries for image in library.images))
        return looks

    def _library_paths(self) -> list[Path]:
        """A statement may name several files, and a name may hold spaces."""
        statements = dict.fromkeys(self._file.libraries)
        names = [name for rest in statements for name in re.split(r"(?i)(?<=\.mtl)\s+|(?<=\.mtl\")\s+", rest)]
        paths = list(dict.fromkeys(find_asset(self.path, name) for name in names))
        # Renaming both files leaves the old name in the statement.
        namesake = find_asset(self.path, f"{self.path.stem}.mtl")
        is_lost = self._file.uses_materials and not any(map(os.path.exists, paths))
        return [namesake] if is_lost and os.path.exists(namesake) else paths  # noqa: PTH110 (`exists` may raise.)
