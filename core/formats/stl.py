"""Reads STL, in text and in binary. Its facets' normals are unused: they only repeat the corners' order."""

import re

import numpy as np

from core.errors import SceneError
from core.formats import limits
from core.formats.looks import PAINTED, PLAIN
from core.formats.parts import Part, PartsImporter
from core.formats.polygons import Attribute, PolygonMesh
from core.formats.polygons.attributes import linear_colors
from core.formats.reading import read_file, read_text
from core.formats.text_lines import Lines, blocks_of_lines
from core.scene.arrays import Floats, Integers
from core.scene.color import to_srgb
from core.scene.topology import weld

HEADER = 84  # Free text, and then the number of facets.
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("color", "<u2")])
TEXT_START = re.compile(rb"(\xef\xbb\xbf)?\s*solid", re.IGNORECASE)


class StlImporter(PartsImporter):
    """There is an object for each `solid`."""

    format_name = "STL"
    up_axis = "z"
    meters_per_unit = 0.001

    def read(self) -> None:
        data = read_file(self.path)
        self._names = [""]
        self._solids: Integers | None = None  # For each facet.
        # Many binary files start with "solid" too. Their count and their numbers hold zero bytes.
        if TEXT_START.match(data) and b"\0" not in data[HEADER - 4 : 4096]:
            self._polygons = self._read_text()
        else:
            self._polygons = _read_binary(data)
        if not self._polygons.triangle_count:
            raise SceneError("has no facets to draw")
        self.size = limits.Size(objects=len(self._names), triangles=self._polygons.triangle_count)

    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        meshes = self._polygons.meshes(self.notes, crease_angle, self._solids)
        look = PAINTED if self._polygons.attributes else PLAIN
        return [Part(self._names[solid] or self.path.stem, mesh, look) for solid, mesh in meshes.items()]

    def _read_text(self) -> PolygonMesh:
        corners, corner_lines, loop_ends, solid_lines = [], [], [], []
        self._names = []
        for lines in blocks_of_lines(read_text(self.path).encode()):
            lowered = Lines(lines.text.lower(), lines.numbers)
            vertices = lowered.select(lowered.start_with(b"vertex "), skip=len("vertex"))
            corners.append(vertices.table(3, 3))
            corner_lines.append(vertices.numbers)
            loop_ends.append(lines.numbers[lowered.start_with(b"endloop")])
            solids = lines.select(lowered.start_with(b"solid"), skip=len("solid"))
            self._names += [name.strip() for name in solids.text.decode().split("\n")[:-1]]
            solid_lines.append(solids.numbers)

        ends = np.concatenate(loop_ends)
        positions = np.concatenate(corners)
        sizes = np.diff(np.searchsorted(np.concatenate(corner_lines), ends), prepend=0)
        if (sizes < 3).any():
            raise SceneError(f"line {ends[(sizes < 3).argmax()]}: a facet needs three vertices")
        if sizes.sum() < len(positions):
            raise SceneError("the file ends in the middle of a facet")
        self._solids = np.searchsorted(np.concatenate(solid_lines), ends) - 1
        return _joined(positions, sizes, {})


def _read_binary(data: bytes) -> PolygonMesh:
    if len(data) < HEADER:
        raise SceneError("not an STL file: it is too short" if data else "the file is empty")
    room = (len(data) - HEADER) // FACET.itemsize
    count = int.from_bytes(data[HEADER - 4 : HEADER], "little") or room  # Some writers leave it at 0.
    if count > room:
        raise SceneError(f"its header declares {count:,} facets, but the file has room for {room:,}")
    limits.TRIANGLES.check(count)
    facets = np.frombuffer(data, FACET, count, HEADER)
    colors = _facet_colors(data[: HEADER - 4], facets["color"])
    attributes = {} if colors is None else {"colors": colors}
    return _joined(facets["corners"].reshape(-1, 3), np.full(count, 3, np.int32), attributes)


def _facet_colors(header: bytes, words: Integers) -> Attribute | None:
    """A facet's last word may hold five bits of each colour, and a flag.

    Materialise puts a default colour in the header, red in the low bits, and sets the flag for that default.
    VisCAM puts blue there, and sets the flag for a colour that counts.
    """
    default = re.search(rb"COLOR=(...)", header, re.DOTALL)
    if not default and not (words >> 15).any():
        return None
    distinct, indices = np.unique(words, return_inverse=True)
    channels = (distinct[:, None] >> np.array([0, 5, 10]) & 31) / 31
    is_flagged = distinct[:, None] >> 15 == 1
    if default:
        encoded = np.where(is_flagged, np.frombuffer(default[1], np.uint8) / 255, channels)
    else:
        encoded = np.where(is_flagged, channels[:, ::-1], to_srgb(np.array(PLAIN.fields["base_color"])))
    # Programs that know no colours leave zeros, under whatever header they have copied.
    return Attribute(linear_colors(encoded), indices.repeat(3)) if distinct.any() else None


def _joined(corners: Floats, sizes: Integers, attributes: dict[str, Attribute]) -> PolygonMesh:
    """Each facet has corners of its own. Those at one place become one vertex, in the file's order."""
    if not len(corners):
        return PolygonMesh(corners, sizes, np.empty(0, int))
    places = weld(corners if corners.dtype == np.float32 else corners - np.nan_to_num(corners[0]))
    chosen = np.empty(places.max() + 1, int)
    chosen[places] = np.arange(len(places))
    is_chosen = np.zeros(len(places), bool)
    is_chosen[chosen] = True
    numbers = np.cumsum(is_chosen, dtype=np.int32) - 1
    return PolygonMesh(corners[is_chosen], sizes, numbers[chosen][places], attributes)
