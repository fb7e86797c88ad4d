"""MTL files, whose Phong materials are approximated by physically based ones.

Exporters disagree about many statements. Blender's writes its own material into them, which is read back.
"""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.errors import SceneError, located
from core.formats.colors import factors
from core.formats.glossiness import phong_roughness
from core.formats.looks import Look, Map, Role
from core.formats.notes import Notes
from core.formats.obj.geometry import split_statement
from core.formats.reading import read_text
from core.formats.references import find_asset
from core.formats.validation import excerpt
from core.scene import Wrap
from core.scene.arrays import Color
from core.scene.checks import LARGEST
from core.scene.color import XYZ_TO_RGB

NUMBERS = (
    "ka",
    "kd",
    "ks",
    "ke",
    "tf",
    "ns",
    "ni",
    "d",
    "tr",
    "illum",
    "pr",
    "pm",
    "ps",
    "pc",
    "pcr",
    "aniso",
)
ROLES: dict[str, Role] = {
    **{"map_kd": "base_color", "map_ke": "emission", "map_d": "opacity", "map_pr": "roughness"},
    **{"map_pm": "metallic", "norm": "normal", "map_kn": "normal", "map_bump": "bump", "bump": "bump"},
}
BLENDER_ROLES: dict[str, Role] = {"map_ns": "roughness", "map_refl": "metallic", "refl": "metallic"}
# A path tracer finds ambient light and reflections by itself.
NEEDLESS = ("map_ka", "sharpness", "map_aat", "anisor")
NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
MAP_OPTION = re.compile(
    rf"\s-(?:(o|s|t|mm)((?:\s++{NUMBER}(?=\s)){{1,3}})"
    r"|(bm|clamp|imfchan|blend[uv]|boost|cc|texres|type)\s++(\S+))"
)
CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}
# The illumination models.
MATT, MIRRORS, REFRACTING, TRANSPARENT = (0, 1), (3, 5, 8), (6, 7), (4, 9)


class Library:
    """The materials of one MTL file."""

    def __init__(self, path: Path, notes: Notes) -> None:
        self._path = path
        self._notes = notes
        text = read_text(path)
        self._is_from_blender = bool(re.match(r"\s*#\s*Blender", text))
        self._statements: dict[str, dict[str, tuple[int, str]]] = {}  # With the number of each one's line.
        current: dict[str, tuple[int, str]] = {}
        for number, line in enumerate(text.split("\n"), start=1):
            keyword, rest = split_statement(line)
            if keyword.lower() == "newmtl":
                current = self._statements[" ".join(rest.split())] = {}
            elif rest and not keyword.startswith("#"):
                current[keyword.lower()] = number, rest
        self.names = self._statements.keys()
        self.images: list[Path] = []  # Those of the looks so far.

    def look(self, name: str) -> Look:
        roles = ROLES | BLENDER_ROLES if self._is_from_blender else ROLES
        values: dict[str, Color] = {}
        maps: dict[Role, Map] = {}
        fields: dict[str, Any] = {}
        for keyword, (number, rest) in self._statements[name].items():
            with located(f"{self._path.name}: line {number}"):
                if keyword in NUMBERS and rest.startswith("spectral"):
                    self._notes.ignore("spectral colours")
                elif keyword in NUMBERS:
                    values[keyword] = _three_numbers(rest)
                elif keyword in roles:
                    options, reference = _split_options(rest)
                    maps[roles[keyword]] = self._map(options, reference)
                    if roles[keyword] in ("normal", "bump"):
                        fields["normal_scale"] = _three_numbers(options.get("bm", "1"))[0]
        known = {*NUMBERS, *roles, *NEEDLESS}
        self._notes.ignore(*(f"MTL's {excerpt(word)}" for word in self._statements[name].keys() - known))

        fields |= _common(values, maps)
        fields |= _from_blender(values) if self._is_from_blender else _from_phong(values, maps)
        if "pr" not in values and not self._is_from_blender and fields["specular"]:
            self._notes.notice("its Phong materials are approximated by physically based ones")
        return Look(name, fields | _physically_based(values), maps)

    def _map(self, options: dict[str, str], reference: str) -> Map:
        self.images.append(find_asset(self._path, reference))
        scale_u, scale_v, *_ = map(float, [*options.get("s", "").split(), "1", "1"])
        offset_u, offset_v, *_ = map(float, [*options.get("o", "").split(), "0", "0"])
        base, gain, *_ = map(float, [*options.get("mm", "0").split(), "1"])
        return replace(
            Map.of_file(self.images[-1]),
            channel=CHANNELS.get(options.get("imfchan", "")),
            scale=(gain, gain, gain, 1.0),
            bias=(base, base, base, 0.0),
            wraps=(Wrap.CLAMP, Wrap.CLAMP) if options.get("clamp") == "on" else Map.wraps,
            uv_transform=((scale_u, 0.0, offset_u), (0.0, scale_v, offset_v)),
        )


def _split_options(statement: str) -> tuple[dict[str, str], str]:
    """A map's options, and the name of its file, which may hold spaces. Maya writes options after that."""
    text = f" {statement} "
    options = {match[1] or match[3]: match[2] or match[4] for match in MAP_OPTION.finditer(text)}
    return options, MAP_OPTION.sub("", text).strip()


def _three_numbers(text: str) -> Color:
    """One number stands for three. Some exporters write the decimal comma of their user's language."""
    words = text.partition("#")[0].replace(",", ".").removeprefix("-halo").removeprefix("xyz").split()
    try:
        red, green, blue = map(float, words[:3] if len(words) > 1 else words * 3)
    except ValueError:
        raise SceneError(f"expected one number or three, not {excerpt(text)}") from None
    if not all(abs(value) < LARGEST for value in (red, green, blue)):
        raise SceneError(f"expected finite numbers, not {excerpt(text)}")
    if text.startswith("xyz"):
        red, green, blue = (XYZ_TO_RGB @ (red, green, blue)).tolist()
    return max(red, 0.0), max(green, 0.0), max(blue, 0.0)


def _number(values: dict[str, Color], keyword: str, default: float, most: float = math.inf) -> float:
    return min(max(values[keyword]), most) if keyword in values else default


def _common(values: dict[str, Color], maps: dict[Role, Map]) -> dict[str, Any]:
    # Tr is 1 − d, but MeshLab and others write 1 for a surface that is opaque.
    transparency = _number(values, "tr", 0.0, most=1.0) % 1
    emission = values.get("ke", (0.0, 0.0, 0.0))
    return {
        "base_color": values.get("kd", (0.8, 0.8, 0.8)),
        "emission": (1.0, 1.0, 1.0) if "emission" in maps and not any(emission) else emission,
        "opacity": _number(values, "d", 1 - transparency, most=1.0),
        # Many write 1 or 0 where they mean nothing by it, and that would take all gloss away.
        "ior": ior if (ior := _number(values, "ni", 0.0)) > 1 else 1.5,
    }


def _from_blender(values: dict[str, Color]) -> dict[str, Any]:
    is_metal = _number(values, "illum", 2) in (3, 6)
    return {
        "roughness": 1 - math.sqrt(_number(values, "ns", 250.0, most=1000.0) / 1000),
        "specular": 2 * _number(values, "ks", 0.5, most=0.5),
        "metallic": _number(values, "ka", 1.0, most=1.0) if is_metal else 0.0,
        "transmission": _number(values, "tf", 0.0, most=1.0) if "pr" in values else 0.0,
    }


def _from_phong(values: dict[str, Color], maps: dict[Role, Map]) -> dict[str, Any]:
    model = _number(values, "illum", 2)
    highlight = _number(values, "ks", 0.5 if "pr" in values else 0.0, most=1.0)
    fields: dict[str, Any] = {
        "roughness": phong_roughness(_number(values, "ns", 30.0)),
        "specular": 0.0 if model in MATT else min(2 * highlight, 1.0),
    }
    # Maya gives every material model 4, so that alone does not make glass.
    is_seen_through = _number(values, "d", 1.0) < 1 and _number(values, "ni", 1.0) > 1
    if model in REFRACTING or (model in TRANSPARENT and is_seen_through):
        # Some write the light that passes as Tf, and some the light that does not. Only its hue is safe.
        tint, _ = factors(values.get("tf", (1.0, 1.0, 1.0)))
        return {"transmission": 1.0, "base_color": tint, "roughness": 0.0, "specular": 1.0, "opacity": 1.0}
    if (
        model in MIRRORS
        and "ks" in values
        and "base_color" not in maps
        and highlight > _number(values, "kd", 0)
    ):
        return fields | {"metallic": 1.0, "base_color": values["ks"], "roughness": 0.0}
    if model in TRANSPARENT and "d" not in values and 0 < _number(values, "tf", 1.0) < 1:
        return fields | {"opacity": _number(values, "tf", 1.0)}  # As Maya writes it.
    return fields


def _physically_based(values: dict[str, Color]) -> dict[str, Any]:
    """The statements of the PBR extension win over all else."""
    names = {"pr": "roughness", "pm": "metallic", "pc": "clearcoat", "pcr": "clearcoat_roughness"}
    names["aniso"] = "anisotropy"
    fields: dict[str, Any] = {
        names[key]: _number(values, key, 0.0, most=1.0) for key in names.keys() & values
    }
    if "ps" in values:
        fields |= {"sheen_color": values["ps"], "sheen_roughness": 0.5}
    return fields
