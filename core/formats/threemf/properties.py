"""The materials, colours and textures that a 3MF model's triangles point at."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.errors import SceneError, located
from core.formats.looks import PAINTED, PLAIN, Look, Map
from core.formats.notes import Notes
from core.formats.polygons import Attribute
from core.formats.polygons.attributes import linear_colors, top_down
from core.formats.threemf.model import NO_PROPERTY, Group, Model
from core.formats.threemf.package import Package
from core.formats.validation import excerpt
from core.scene import Wrap
from core.scene.arrays import Floats, Integers, as_vector

WRAPS = {"wrap": Wrap.REPEAT, "mirror": Wrap.MIRROR, "clamp": Wrap.CLAMP, "none": Wrap.CLAMP}
COLORED = replace(PAINTED, fields=PLAIN.fields)


@dataclass(frozen=True)
class _Table:
    """A row for each entry of a group."""

    looks: list[Look]
    colors: Floats
    uvs: Floats

    def rows(self, indices: list[int]) -> "_Table":
        if not all(0 <= index < len(self.looks) for index in indices):
            raise SceneError(f"an index is past the {len(self.looks):,} entries of the group that it uses")
        return _Table([self.looks[index] for index in indices], self.colors[indices], self.uvs[indices])


class Properties:
    """All groups of one model, joined into one table."""

    def __init__(self, model: Model, package: Package, notes: Notes) -> None:
        self._model = model
        self._package = package
        self._notes = notes
        self._tables = {NO_PROPERTY: _Table([PLAIN], np.ones((1, 4)), np.zeros((1, 2)))}
        for number, group in model.groups.items():
            with located(f"{group.kind} {number}"):
                try:
                    self._tables[number] = self._table(group)
                except KeyError as error:
                    raise SceneError(f"{error} is missing") from error
                except (ValueError, IndexError) as error:
                    raise SceneError(str(error)[:100]) from error

        self._ids = np.array(sorted(self._tables))
        tables = [self._tables[number] for number in sorted(self._tables)]
        self._lengths = np.array([len(table.looks) for table in tables])
        self._colors = np.concatenate([table.colors for table in tables]).astype(np.float32)
        self._uvs = np.concatenate([table.uvs for table in tables]).astype(np.float32)
        numbers: dict[Look, int] = {}
        rows = [numbers.setdefault(look, len(numbers)) for table in tables for look in table.looks]
        self._look_numbers = np.array(rows)
        self.looks = list(numbers)

    def of(self, properties: Integers) -> tuple[Integers, dict[str, Attribute]]:
        """Give each triangle's index into `looks`, and its corners' attributes, from `Object.properties`."""
        groups = np.searchsorted(self._ids, properties[:, 0]).clip(max=len(self._ids) - 1)
        if (is_unknown := self._ids[groups] != properties[:, 0]).any():
            raise SceneError(
                f"there is no group of properties with the id {properties[is_unknown.argmax(), 0]}"
            )
        indices = properties[:, 1:] * (properties[:, :1] != NO_PROPERTY)
        if ((indices < 0) | (indices >= self._lengths[groups, None])).any():
            raise SceneError("a triangle uses a property that is past the end of its group")
        rows = indices + (np.cumsum(self._lengths) - self._lengths)[groups, None]
        look_numbers = self._look_numbers[rows[:, 0]]
        looks = [self.looks[number] for number in np.unique(look_numbers)]
        used, corners = np.unique(rows.ravel(), return_inverse=True)
        attributes = {}
        if COLORED in looks:
            attributes["colors"] = Attribute(self._colors[used], corners)
        if any(look.maps for look in looks):
            attributes["uvs"] = Attribute(self._uvs[used], corners)
        return look_numbers, attributes

    def _table(self, group: Group) -> _Table:
        count = len(group.entries)
        colors: Floats = np.ones((count, 4))
        uvs = np.zeros((count, 2))
        if group.kind == "basematerials":
            colors = self._read_colors([entry["displaycolor"] for entry in group.entries])
            looks = [
                Look(entry.get("name", ""), {**PLAIN.fields, "base_color": as_vector(color[:3])})
                for entry, color in zip(group.entries, colors, strict=True)
            ]
            return _Table(looks, colors, uvs)
        if group.kind == "colorgroup":
            return _Table([COLORED] * count, self._read_colors([e["color"] for e in group.entries]), uvs)
        if group.kind == "texture2dgroup":
            uvs[:] = np.reshape([(float(entry["u"]), float(entry["v"])) for entry in group.entries], (-1, 2))
            return _Table([self._textured(int(group.attributes["texid"]))] * count, colors, top_down(uvs))
        if group.kind == "compositematerials":
            bases = self._earlier(group.attributes["matid"]).rows(_integers(group.attributes["matindices"]))
            for color, entry in zip(colors, group.entries, strict=True):
                shares = np.array(entry["values"].split(), float)[: len(bases.looks)]
                if shares.sum() > 0:
                    color[:] = shares @ bases.colors[: len(shares)] / shares.sum()
            return _Table([COLORED] * count, colors, uvs)

        layers = group.attributes["pids"].split()
        if len(layers) > 1:
            self._notes.notice("of properties in layers, only the top one is shown")
        stacks = [_integers(entry["pindices"]) for entry in group.entries]
        tops = [stack[len(layers) - 1] if len(stack) >= len(layers) else 0 for stack in stacks]
        return self._earlier(layers[-1]).rows(tops)

    def _earlier(self, number: str) -> _Table:
        if int(number) not in self._tables:
            raise SceneError(f"no group before it has the id {excerpt(number)}")
        return self._tables[int(number)]

    def _read_colors(self, texts: list[str]) -> Floats:
        encoded = np.empty((len(texts), 3), np.uint8)
        for row, text in zip(encoded, texts, strict=True):
            if not (match := re.fullmatch(r"#([0-9a-f]{6})([0-9a-f]{2})?", text.strip().lower())):
                raise SceneError(f"a colour must be #RRGGBB or #RRGGBBAA, not {excerpt(text)}")
            row[:] = list(bytes.fromhex(match[1]))
            if match[2] not in (None, "ff"):
                self._notes.ignore("the alpha of its colours")
        return linear_colors(encoded, white=255)

    def _textured(self, number: int) -> Look:
        if number not in self._model.textures:
            raise SceneError(f"there is no texture2d with the id {number}")
        texture = self._model.textures[number]
        wrap_u, wrap_v = (WRAPS.get(texture.get(f"tilestyle{axis}", "wrap"), Wrap.REPEAT) for axis in "uv")
        path = texture["path"]
        is_nearest = texture.get("filter") == "nearest"
        image = Map(path, partial(self._package.read, path), wraps=(wrap_u, wrap_v), nearest=is_nearest)
        return Look(f"texture {number}", PLAIN.fields, {"base_color": image})


def _integers(text: str) -> list[int]:
    return [int(word) for word in text.split()]
