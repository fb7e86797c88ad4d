"""The materials of a file, with their textures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from core.errors import located
from core.formats.glossiness import GlossinessConverter
from core.formats.gltf.document import Document
from core.formats.gltf.material_fields import Fields, material_fields
from core.formats.gltf.material_schema import MaterialExtensions, TextureInfo
from core.formats.gltf.textures import Textures
from core.formats.validation import validate
from core.scene import Material
from core.scene.checks import snap_to_range
from core.scene.material import MATERIAL_PARAMETERS
from core.scene.parameters import SHARE, Bounded

DEFAULT_MATERIAL = Material(name="default", base_color=(1.0, 1.0, 1.0), metallic=1.0, roughness=1.0)
POINT_MATERIAL = Material.diffuse((1.0, 1.0, 1.0), "points")  # For those that have none.
RANGES = {name: p.kind for name, p in MATERIAL_PARAMETERS.items() if isinstance(p.kind, Bounded)}
RANGES["glossiness"] = SHARE


@dataclass(frozen=True, eq=False)
class Look:
    """A material, and what the meshes that wear it need to know."""

    material: Material  # Glass is solid until `thin_walled` is chosen for a mesh.
    uv_sets: tuple[int, ...] = (0,)  # The file's sets that its textures call the first and the second.
    thickness: float | None = None  # That of its volume, if it has one.
    has_vertex_colors: bool = True  # Whether those of a mesh, if any, tint it.

    @cached_property
    def thin_walled(self) -> "Look":
        return replace(self, material=replace(self.material, thin_walled=True))


class Materials:
    """The materials of one file. Only those that are asked for are read, and each only once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._textures = Textures(document)
        self._converter = GlossinessConverter()
        self._looks: dict[int | None, Look] = {None: Look(DEFAULT_MATERIAL)}

    @property
    def read(self) -> list[Material]:
        """The materials that have been asked for so far."""
        return [look.material for look in self._looks.values()]

    def looks(self, indices: Iterable[int | None]) -> Mapping[int | None, Look]:
        """A table with at least these materials. None stands for the default one."""
        new = [index for index in dict.fromkeys(indices) if index is not None and index not in self._looks]
        drafts = {index: _Draft(self._document, index) for index in new}
        self._textures.load(info.index for draft in drafts.values() for info in draft.infos.values())
        for index, draft in drafts.items():
            with located(f"materials[{index}]"):
                self._looks[index] = draft.finish(self._textures, self._converter)
        return self._looks


class _Draft:
    """A material that waits for its images."""

    def __init__(self, document: Document, index: int) -> None:
        source = document.decode("materials", index)
        self._document = document
        self._name = source.name or f"material {index}"
        with located(f"materials[{index}]"):
            self._extensions = validate(MaterialExtensions, source.extensions, "extensions")
            self._fields = material_fields(source, self._extensions)
        self.infos = {slot: info for slot, info in self._fields.items() if isinstance(info, TextureInfo)}

    def finish(self, textures: Textures, converter: GlossinessConverter) -> Look:
        uv_sets = self._uv_sets()
        fields = self._clamped(self._fields)
        for slot, info in self.infos.items():
            fields[slot] = textures.get(
                info, slot, uv_sets.index(info.uv_set) if info.uv_set in uv_sets else 0
            )
        if "glossiness" in fields:
            fields |= converter.fields(fields.pop("glossiness"), fields["specular_color_texture"])
        volume = self._extensions.volume
        return Look(Material(name=self._name, **fields), uv_sets, volume.thickness_factor if volume else None)

    def _uv_sets(self) -> tuple[int, ...]:
        """A mesh has room for two sets, so it carries just those that its material uses."""
        used = list(dict.fromkeys(info.uv_set for info in self.infos.values()))
        if len(used) > 2:
            self._document.notes.warn(
                "a material uses more than two UV sets, so its first stands in for the rest"
            )
        return tuple(sorted(used[:2])) or (0,)

    def _clamped(self, fields: Fields) -> Fields:
        """Exporters do write factors out of their range, and viewers clamp them."""
        fields = dict(fields)
        for name, allowed in RANGES.items():
            if name not in fields:
                continue
            low, high = float(allowed.low), float(allowed.high)
            fields[name] = snap_to_range(fields[name], low, high)
            if fields[name] < low or fields[name] > high:
                self._document.notes.warn(
                    f"a material's {name.replace('_', ' ')} is outside {low:g} to {high:g}, and is clamped"
                )
                fields[name] = min(max(fields[name], low), high)
        return fields
