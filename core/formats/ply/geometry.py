"""What the tables of a PLY file mean."""

from pathlib import Path

import numpy as np

from core.errors import SceneError, located
from core.formats.notes import Notes
from core.formats.ply.header import Header
from core.formats.ply.tables import Table, read_tables
from core.formats.polygons import Attribute, PolygonMesh
from core.formats.polygons.attributes import linear_colors, top_down
from core.formats.reading import read_unpacked
from core.scene import Mesh
from core.scene.arrays import Floats, Integers

# Programs spell the same properties in several ways.
UVS = (("u", "v"), ("s", "t"), ("texture_u", "texture_v"), ("texture_s", "texture_t"))
COLORS = (("red", "green", "blue"), ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))
SPLAT_COLORS = ("f_dc_0", "f_dc_1", "f_dc_2")
FIRST_HARMONIC = 0.28209479  # The constant spherical harmonic, of which those are the coefficients.
CORNERS = ("vertex_indices", "vertex_index")
NO_TABLE = Table({}, {})


def read_ply(path: Path, crease_angle: float = 0.0) -> Mesh:
    """The file's mesh, in its own coordinates. If it has no normals, an angle above 0 smooths it."""
    notes = Notes(path)
    with located(path), np.errstate(all="ignore"):
        return PlyFile(path, notes).polygons.mesh(notes, crease_angle)


class PlyFile:
    def __init__(self, path: Path, notes: Notes) -> None:
        data = read_unpacked(path)
        self._header = Header(data)
        self._tables = read_tables(data, self._header)
        self._notes = notes
        self.comments = self._header.comments
        positions = self._columns("vertex", ("x", "y", "z"))
        if positions is None:
            raise SceneError("has no vertices with an x, a y and a z")
        sizes, vertices = self._faces()
        positions = positions.astype(np.result_type(positions, np.float32), copy=False)
        self.polygons = PolygonMesh(positions, sizes, vertices, self._attributes(sizes))
        # MeshLab's index, for each face, into the images that the comments name.
        numbers = self._columns("face", ("texnumber",))
        self.texture_numbers: Integers | None = None
        if numbers is not None and len(numbers) == len(sizes):
            self.texture_numbers = _indices(numbers[:, 0])
        unread = {name for name, table in self._tables.items() if table.columns} - {
            "vertex",
            "face",
            "tristrips",
        }
        notes.ignore(*(f"the element {name!r}" for name in unread))

    def _faces(self) -> tuple[Integers, Integers]:
        faces, strips = (self._tables.get(name, NO_TABLE) for name in ("face", "tristrips"))
        for name in CORNERS:
            if name in faces.lengths:
                return faces.lengths[name], _indices(faces.columns[name])
            if name in strips.lengths:
                triangles = _unstrip(strips.lengths[name], _indices(strips.columns[name]))
                return np.full(len(triangles), 3), triangles.ravel()
        if any(map(len, faces.columns.values())):
            raise SceneError("its faces have no list called vertex_indices")
        return np.empty(0, int), np.empty(0, int)

    def _attributes(self, sizes: Integers) -> dict[str, Attribute]:
        attributes = {}
        if (normals := self._columns("vertex", ("nx", "ny", "nz"))) is not None:
            attributes["normals"] = Attribute(normals)

        faces = self._tables.get("face", NO_TABLE)
        if len(sizes) and np.array_equal(faces.lengths.get("texcoord", ()), 2 * sizes):
            uvs = faces.columns["texcoord"].reshape(-1, 2)
            attributes["uvs"] = Attribute(top_down(uvs), np.arange(len(uvs)))
        elif (vertex_uvs := self._columns("vertex", *UVS)) is not None:
            attributes["uvs"] = Attribute(top_down(vertex_uvs))
        elif "texcoord" in faces.lengths:
            self._notes.ignore("texture coordinates that only some faces have")

        if (colors := self._colors("vertex")) is not None:
            attributes["colors"] = Attribute(colors)
        elif (harmonics := self._columns("vertex", SPLAT_COLORS)) is not None:
            self._notes.approximate("Gaussian splats as points")
            attributes["colors"] = Attribute(linear_colors((0.5 + FIRST_HARMONIC * harmonics).clip(0, 1), 1))
        elif (colors := self._colors("face")) is not None and len(colors) == len(sizes):
            attributes["colors"] = Attribute(colors, np.arange(len(sizes)).repeat(sizes))
        return attributes

    def _colors(self, element: str) -> Floats | None:
        """Give linear colours, or None for plain white, which many programs write for no colour."""
        for names in COLORS:
            if (encoded := self._columns(element, names)) is not None:
                white = self._header.elements[element].properties[names[0]].white
                if white == 1 and encoded.max() > 2:  # Some programs write bytes as floats.
                    white = 255
                if (alpha := self._columns(element, ("alpha",))) is not None and 0 < alpha.mean() < white:
                    self._notes.ignore("the alpha of its colours")
                return None if encoded.min() >= white else linear_colors(encoded, white)
        return None

    def _columns(self, element: str, *spellings: tuple[str, ...]) -> np.ndarray | None:
        table = self._tables.get(element, NO_TABLE)
        for names in spellings:
            if all(name in table.columns and name not in table.lengths for name in names):
                return np.column_stack([table.columns[name] for name in names])
        return None


def _indices(column: np.ndarray) -> Integers:
    indices = column.astype(np.int32, copy=False)
    if indices is not column and not (is_same := indices == column).all():
        raise SceneError(f"{column[is_same.argmin()]} is not a valid index")
    return indices


def _unstrip(lengths: Integers, indices: Integers) -> Integers:
    """The triangles of strips, each of which ends with its row or at an index of −1."""
    indices = np.insert(indices, np.cumsum(lengths), -1)
    places = np.arange(len(indices))
    in_strip = places - np.maximum.accumulate(np.where(indices == -1, places, -1))
    lasts = np.flatnonzero(in_strip >= 3)
    triangles = indices[lasts[:, None] + (-2, -1, 0)]
    is_backwards = in_strip[lasts] % 2 == 0
    triangles[is_backwards] = triangles[is_backwards, ::-1]
    return np.asarray(triangles)
