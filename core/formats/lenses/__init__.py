"""Lens tables in pbrt's format, and the lenses that come with Wavelight."""

import math
import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.errors import SceneError, located
from core.formats.reading import require_file
from core.scene.camera import IDEAL_LENSES, Lens
from core.scene.lens import LensSurface, Prescription
from core.scene.lens.prescription import AIR, MAX_SURFACES

SHIPPED_LENSES = ("double-gauss", "wide-angle")
LENS_NAMES = (*IDEAL_LENSES, *SHIPPED_LENSES)
COLUMNS = ("radius", "thickness", "index", "diameter")
MAX_BYTES = 2**20
# What a spreadsheet writes in place of a number, in any language: #N/A, #DIV/0!, #¡VALOR! or ####.
SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][^\s\da-z]+(0!)?|#{3,}")


def find_lens(name: str, file: Path) -> Lens:
    """The lens of that name, in any letter case, or else the one in `file`."""
    for ideal in IDEAL_LENSES:
        if name.lower() == ideal:
            return ideal
    if name.lower() in SHIPPED_LENSES:
        return shipped_lens(name.lower())
    if not file.suffix and not os.path.isfile(file):  # noqa: PTH113  # `Path.is_file` may raise.
        raise SceneError(f"{name!r} is neither a file nor one of {', '.join(LENS_NAMES)}")
    return load_lens(file)


@cache
def shipped_lens(name: str) -> Prescription:
    return replace(load_lens(Path(__file__).with_name(f"{name}.dat")), name=name, file=None)


def load_lens(path: Path) -> Prescription:
    with located(path):
        require_file(path)
        if path.stat().st_size > MAX_BYTES:
            raise SceneError(f"has {path.stat().st_size:,} bytes; the limit for a lens is {MAX_BYTES:,}")
        # Only comments may hold more than ASCII, so their encoding does not matter.
        text = path.read_text("utf-8-sig", errors="replace")
        return Prescription(_with_stop(_surfaces(text)), path.name, path.absolute())


def _surfaces(text: str) -> list[LensSurface]:
    if "\0" in text:
        raise SceneError("this is not text in UTF-8; save it so")
    surfaces: list[LensSurface] = []
    for number, line in enumerate(text.split("\n"), start=1):
        with located(f"line {number}"):
            if words := _words(line):
                if len(surfaces) == MAX_SURFACES:
                    raise SceneError(f"a lens may have at most {MAX_SURFACES} surfaces")
                surfaces.append(_surface(words, number))
    if not surfaces:
        raise SceneError(f"there is no surface in it; each is a line with {', '.join(COLUMNS)}")
    return surfaces


def _words(line: str) -> list[str]:
    """The words before the comment. A row with a spreadsheet's error in it only looks as if it had one."""
    words = line.split()
    cells, rest = words[: len(COLUMNS)], words[len(COLUMNS) :]
    errors = [cell for cell in cells if SPREADSHEET_ERROR.fullmatch(cell)]
    numbers = [cell for cell in cells if not math.isnan(_as_float(cell))]
    is_row = len(errors) + len(numbers) == len(COLUMNS) and (not rest or rest[0].startswith("#"))
    if errors and is_row and "".join(cells).strip("#"):
        raise SceneError(
            f"the {COLUMNS[cells.index(errors[0])]} is {errors[0][:40]!r}, a spreadsheet's error in place of "
            "a number; if it starts a comment, put a space after the first #"
        )
    return line.partition("#")[0].split()


def _surface(words: list[str], line: int) -> LensSurface:
    if len(words) != len(COLUMNS):
        raise SceneError(
            f"expected {len(COLUMNS)} numbers with spaces between them ({', '.join(COLUMNS)}), but found "
            f"{len(words)}; a comment starts with #"
        )
    radius, thickness, index, diameter = map(_number, COLUMNS, words)
    return LensSurface(radius, thickness, index or AIR, diameter, line)


def _number(column: str, word: str) -> float:
    if math.isnan(value := _as_float(word)):
        raise SceneError(f"the {column} must be a number like -12.5, not {word[:40]!r}")
    return value


def _as_float(word: str) -> float:
    """A word that is no number gives NaN."""
    try:
        return float(word.replace("−", "-"))  # As it is copied from print.
    except ValueError:
        return math.nan


def _with_stop(surfaces: list[LensSurface]) -> tuple[LensSurface, ...]:
    """A table without a stop gets one against its front surface."""
    if any(surface.is_stop for surface in surfaces):
        return tuple(surfaces)
    return replace(surfaces[0], radius=0, thickness=0, index=AIR), *surfaces
