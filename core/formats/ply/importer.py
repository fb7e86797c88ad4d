"""A PLY file as objects to place in a scene."""

import re

from core.formats.limits import Size
from core.formats.looks import PAINTED, PLAIN, Look, Map
from core.formats.parts import Part, PartsImporter
from core.formats.ply.geometry import PlyFile
from core.formats.points import triangles_for_points
from core.formats.references import find_asset

TEXTURE_FILE = re.compile(r"TextureFile\s+(.+)", re.IGNORECASE)


class PlyImporter(PartsImporter):
    format_name = "PLY"

    def read(self) -> None:
        file = PlyFile(self.path, self.notes)
        self._polygons, self._transform = file.polygons.near_origin()
        if any("Blender" in comment for comment in file.comments):  # Its exporter keeps its own axes.
            self.up_axis = "z"

        named = [match[1] for match in map(TEXTURE_FILE.fullmatch, file.comments) if match]
        images = [find_asset(self.path, name) for name in named if "uvs" in self._polygons.attributes]
        self._looks = {
            number: Look(image.stem, maps={"base_color": Map.of_file(image)})
            for number, image in enumerate(images)
        }
        self._texture_numbers = file.texture_numbers if images else None
        self.files += tuple(images)
        triangles = self._polygons.triangle_count or triangles_for_points(len(self._polygons.positions))
        self.size = Size(objects=len(images) or 1, triangles=triangles)

    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        if len(self._polygons.sizes):
            meshes = self._polygons.meshes(self.notes, crease_angle, self._texture_numbers)
        else:
            meshes = dict(enumerate(self._polygons.points(self.notes)))
        untextured = PAINTED if "colors" in self._polygons.attributes else PLAIN
        return [
            Part(self.path.stem, mesh, self._looks.get(n, untextured), self._transform)
            for n, mesh in meshes.items()
        ]
