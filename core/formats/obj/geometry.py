"""The statements of an OBJ file: its vertices and faces, and the names that group them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.errors import SceneError, located
from core.formats.notes import Notes
from core.formats.polygons import Attribute, PolygonMesh
from core.formats.polygons.attributes import linear_colors, top_down
from core.formats.reading import read_text
from core.formats.text_lines import Lines, blocks_of_lines
from core.scene import Mesh
from core.scene.arrays import Floats, Integers

LISTS = (b"v", b"vt", b"vn")  # In the order in which a corner indexes them.
NOUNS = ("vertex", "texture coordinate", "normal")
CONTINUATION = re.compile(rb"\\[ \t]*\n")
SLASH = ord("/")
FLAT = -1  # In place of a smoothing group.
UNDRAWN = {
    "p": "points beside faces",
    "l": "lines",
    **dict.fromkeys(("curv", "curv2", "surf"), "free-form curves and surfaces"),
    **dict.fromkeys(("call", "csh"), "calls of other files and programs"),
}


def read_obj(path: Path, crease_angle: float = 0.0) -> Mesh:
    """All faces as one mesh, in the file's coordinates. An angle above 0 smooths those without normals."""
    notes = Notes(path)
    with located(path), np.errstate(all="ignore"):
        return ObjFile(path, notes).polygons.mesh(notes, crease_angle)


@dataclass(frozen=True)
class Grouping:
    """Faces that have these in common make one object."""

    object_name: str = ""
    group: str = ""
    material: str | None = None


class ObjFile:
    def __init__(self, path: Path, notes: Notes) -> None:
        self.libraries: list[str] = []  # What follows each `mtllib`.
        self._rows: tuple[list[Floats], ...] = ([], [], [])  # Of each of `LISTS`, in blocks.
        self._counts = np.zeros(3, int)
        self._faces: list[tuple[Integers, Integers, Integers]] = []  # Line numbers, sizes and corners.
        self._undrawn: set[str] = set()
        # From each of these lines on, faces belong to that part and smoothing group.
        self._part_changes = {0: Grouping()}
        self._group_changes = {0: 0}
        self._group_numbers = {"off": FLAT, "0": FLAT}

        text = read_text(path).encode()
        if b"\0" in text[:4096]:
            raise SceneError("not a Wavefront OBJ file, which is text in UTF-8")
        for lines in blocks_of_lines(_join_continued(text)):
            self._read_block(lines)
        del text
        if not self._faces:
            if not self._counts[0]:
                raise SceneError("has no faces or points to draw")
            self._undrawn.discard(UNDRAWN["p"])  # It is a point cloud, whether or not it says so.
            self._faces.append((np.empty(0, int), np.empty(0, int), np.empty((0, 3), int)))
        notes.ignore(*self._undrawn)

        line_numbers, sizes, corners = (np.concatenate(each) for each in zip(*self._faces, strict=True))
        self._check_range(line_numbers, sizes, corners)
        self.parts = list(dict.fromkeys(self._part_changes.values()))
        self.uses_materials = any(part.material is not None for part in self.parts)
        numbers = {part: number for number, part in enumerate(self.parts)}
        self.part_of_face = _in_force({n: numbers[p] for n, p in self._part_changes.items()}, line_numbers)
        self.polygons = self._polygons(sizes, corners, _in_force(self._group_changes, line_numbers))

    def _read_block(self, lines: Lines) -> None:
        is_other = (lines.word_counts > 0) & ~lines.start_with(b"#")
        is_face = lines.start_with(b"f ")
        so_far = np.empty((np.count_nonzero(is_face), 3), int)  # How long each list is, at each face.
        for which, keyword in enumerate(LISTS):
            is_row = lines.start_with(keyword + b" ")
            is_other &= ~is_row
            so_far[:, which] = self._counts[which] + np.cumsum(is_row)[is_face]
            if is_row.any():
                self._rows[which].append(_read_rows(keyword, lines.select(is_row, len(keyword))))
                self._counts[which] += np.count_nonzero(is_row)
        if is_face.any():
            faces = lines.select(is_face, 1).without_comments()
            self._faces.append((faces.numbers, *_read_faces(faces, so_far)))
        others = lines.select(is_other & ~is_face)
        for number, line in zip(others.numbers.tolist(), others.text.decode().split("\n"), strict=False):
            self._read_statement(number, line)

    def _read_statement(self, number: int, line: str) -> None:
        keyword, rest = split_statement(line)
        part = next(reversed(self._part_changes.values()))
        if keyword == "o":
            self._part_changes[number] = Grouping(rest, "", part.material)
        elif keyword == "g":
            self._part_changes[number] = Grouping(part.object_name, rest, part.material)
        elif keyword == "usemtl":
            self._part_changes[number] = Grouping(part.object_name, part.group, " ".join(rest.split()))
        elif keyword == "s":
            self._group_changes[number] = self._group_numbers.setdefault(rest, len(self._group_numbers))
        elif keyword == "mtllib":
            self.libraries.append(rest)
        elif keyword in UNDRAWN:
            self._undrawn.add(UNDRAWN[keyword])

    def _check_range(self, line_numbers: Integers, sizes: Integers, corners: Integers) -> None:
        for column, count, noun in zip(corners.T, self._counts, NOUNS, strict=True):
            if column.max(initial=0) > count:
                line = line_numbers.repeat(sizes)[(column > count).argmax()]
                raise SceneError(f"line {line}: a face uses a {noun} past the {count:,} that the file has")

    def _polygons(self, sizes: Integers, corners: Integers, groups: Integers) -> PolygonMesh:
        # Indices count from 1, so a first row of zeros serves the corners that have none.
        vertices = np.concatenate([np.empty((0, 6)), *self._rows[0]])
        attributes = {}
        if corners[:, 1].any():
            uvs = np.concatenate([np.zeros((1, 2)), *self._rows[1]])
            attributes["uvs"] = Attribute(top_down(uvs), corners[:, 1].copy())
        if corners[:, 2].any():
            normals = np.concatenate([np.zeros((1, 3)), *self._rows[2]])
            attributes["normals"] = Attribute(normals, corners[:, 2].copy())
        is_colored = ~np.isnan(vertices[:, 5])  # Four numbers are a position and its weight.
        if is_colored.any():
            white = 255 if vertices[is_colored, 3:].max() > 2 else 1
            colors = linear_colors(np.where(is_colored[:, None], vertices[:, 3:], white), white)
            if colors.min() < 1:
                attributes["colors"] = Attribute(colors)

        is_one_group = (groups == groups[:1]).all() and FLAT not in groups[:1]
        groups = np.where(groups == FLAT, len(self._group_numbers) + np.arange(len(sizes)), groups)
        positions = vertices[:, :3].copy()
        return PolygonMesh(positions, sizes, corners[:, 0] - 1, attributes, None if is_one_group else groups)


def split_statement(line: str) -> tuple[str, str]:
    """The first word, and the rest. A name in that may hold spaces, or a #."""
    keyword, rest, *_ = *line.split(maxsplit=1), "", ""
    return keyword, rest.strip()


def _join_continued(text: bytes) -> bytes:
    """A backslash continues a line. One at the end of a comment is more likely part of a Windows path."""
    if not CONTINUATION.search(text):
        return text
    return CONTINUATION.sub(b" ", re.sub(rb"(?m)^#.*", b"", text))


def _read_rows(keyword: bytes, lines: Lines) -> Floats:
    lines = lines.without_comments()
    if keyword == b"v":
        return lines.table(3, 6, missing=np.nan)  # A colour may follow the position.
    return lines.table(1, 2) if keyword == b"vt" else lines.table(3, 3)


def _read_faces(faces: Lines, so_far: Integers) -> tuple[Integers, Integers]:
    """Give each face's size, and the three indices of each corner, which count from 1 and are 0 if absent."""
    sizes = faces.word_counts
    filled = Lines(faces.text.replace(b"//", b"/0/"), faces.numbers)
    fields = Lines(filled.text.replace(b"/", b" "), faces.numbers)
    values = fields.values(int)
    firsts = np.flatnonzero(filled.characters[fields.word_starts - 1] != SLASH)
    if len(firsts) != sizes.sum():
        has_all = [b" /" not in b" ".join([b"", *line.split()]) for line in faces.text.split(b"\n")]
        faces.require(np.array(has_all), "a corner of a face has no vertex")
        raise SceneError(f"lines {faces.numbers[0]} to {faces.numbers[-1]}: a face is not valid")
    widths = np.diff(firsts, append=len(values))
    corners = values.take(firsts[:, None] + np.arange(3), mode="clip") * (np.arange(3) < widths[:, None])

    is_good = corners[:, 0] != 0
    if (is_relative := corners < 0).any():
        corners = np.where(is_relative, corners + 1 + so_far.repeat(sizes, axis=0), corners)
        is_good &= ~(is_relative & (corners < 1)).any(axis=1)
    if not is_good.all():
        line = faces.numbers.repeat(sizes)[is_good.argmin()]
        raise SceneError(f"line {line}: a face has an index of 0, or one that counts back past the start")
    return sizes, corners.clip(max=np.iinfo(np.int32).max).astype(np.int32)


def _in_force(changes: dict[int, int], line_numbers: Integers) -> Integers:
    """Give the value of the last change before each line."""
    return np.array(list(changes.values()))[np.searchsorted(list(changes), line_numbers) - 1]
