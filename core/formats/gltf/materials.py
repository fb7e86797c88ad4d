"""The materials of a file, with their textures."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from core.formats.gltf.document import Document
from core.formats.gltf.extensions import UNSUPPORTED_MATERIALS
from core.formats.gltf.material_fields import Fields, material_fields
from core.formats.gltf.material_schema import MaterialExtensions, TextureInfo
from core.formats.gltf.textures import Textures
from core.formats.reading import located
from core.formats.validation import validate
from core.scene import Material

DEFAULT_MATERIAL = Material(name="default", base_color=(1.0, 1.0, 1.0), metallic=1.0, roughness=1.0)
SHARES = (
    *("opacity", "metallic", "roughness", "specular", "transmission"),
    *("clearcoat", "clearcoat_roughness", "sheen_roughness", "anisotropy", "iridescence"),
)


@dataclass(frozen=True, eq=False)
class Look:
    """A material, and what the meshes that wear it need to know."""

    material: Material  # Glass is solid until `thin_walled` is chosen for a mesh.
    uv_sets: tuple[int, ...] = (0,)  # The file's sets that its textures call the first and the second.
    thickness: float | None = None  # That of its volume, if it has one.

    @cached_property
    def thin_walled(self) -> "Look":
        return replace(self, material=replace(self.material, thin_walled=True))


def read_looks(document: Document, indices: Iterable[int | None]) -> dict[int | None, Look]:
    """The materials with these indices, where None stands for the default one. Others are not read."""
    document.ignore(*(document.unsupported_extensions & UNSUPPORTED_MATERIALS))
    drafts = {index: _Draft(document, index) for index in dict.fromkeys(indices) if index is not None}
    textures = Textures(document, [info.index for draft in drafts.values() for info in draft.infos.values()])
    looks: dict[int | None, Look] = {None: Look(DEFAULT_MATERIAL)}
    for index, draft in drafts.items():
        with located(f"materials[{index}]"):
            looks[index] = draft.finish(textures)
    return looks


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

    def finish(self, textures: Textures) -> Look:
        uv_sets = self._uv_sets()
        fields = self._clamped(self._fields)
        for slot, info in self.infos.items():
            fields[slot] = textures.get(
                info, slot, uv_sets.index(info.uv_set) if info.uv_set in uv_sets else 0
            )
        if self._extensions.specular_glossiness and (packed := fields.get("specular_color_texture")):
            fields["roughness"], fields["metallic_roughness_texture"] = textures.roughness_from_glossiness(
                packed, glossiness=1 - fields["roughness"]
            )
        volume = self._extensions.volume
        return Look(Material(name=self._name, **fields), uv_sets, volume.thickness_factor if volume else None)

    def _uv_sets(self) -> tuple[int, ...]:
        """A mesh has room for two sets, so it carries just those that its material uses."""
        used = list(dict.fromkeys(info.uv_set for info in self.infos.values()))
        if len(used) > 2:
            self._document.warn("a material uses more than two UV sets, so its first stands in for the rest")
        return tuple(sorted(used[:2])) or (0,)

    def _clamped(self, fields: Fields) -> Fields:
        """Exporters do write factors outside [0, 1], and viewers clamp them."""
        fields = dict(fields)
        for name in SHARES:
            if name in fields and (fields[name] < 0 or fields[name] > 1):
                self._document.warn(
                    f"a material's {name.replace('_', ' ')} is outside 0 to 1, and is clamped"
                )
                fields[name] = min(max(fields[name], 0.0), 1.0)
        return fields
