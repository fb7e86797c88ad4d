"""An importer for a made-up format, which has a triangle's nine coordinates on each line."""

import numpy as np

from core import Material, Mesh, SceneObject
from core.errors import located
from core.formats.importers import IMPORTERS, Importer
from core.formats.limits import Size
from core.formats.reading import read_file

FLOOR = "-1 0 -1  -1 0 1  1 0 1\n-1 0 -1  1 0 1  1 0 -1\n"


class TriangleImporter(Importer):
    format_name = "A triangle list"

    def __init__(self, path):
        with located(path):
            corners = np.array(read_file(path).split(), np.float32).reshape(-1, 3)
            self.size = Size(objects=1, triangles=len(corners) // 3)
            self._mesh = Mesh(corners, np.arange(len(corners)).reshape(-1, 3))
        self.files = (path,)

    def objects(self, transform, override, options):
        return [SceneObject(self._mesh, override or Material(), transform)]


def add_format(monkeypatch, importer=TriangleImporter):
    """The one line in the table."""
    monkeypatch.setitem(IMPORTERS, ".tri", f"{__name__}:TriangleImporter")
    monkeypatch.setattr(f"{__name__}.TriangleImporter", importer)
