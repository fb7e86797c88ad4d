"""`Materials`: one entry for each material that an object cannot get from its model or generator."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from core.errors import SceneError
from core.formats.scene_json.labels import distinct_materials, material_labels, source_labels
from core.formats.scene_json.saving.entries import Json, without
from core.formats.scene_json.saving.material_keys import can_become, changed_entry, differences
from core.formats.validation import excerpt
from core.scene import Material, SceneObject
from core.scene.origin import Origin


class MaterialTable:
    """Starts as the source's. An entry is changed in place if nothing needs it as it was."""

    def __init__(self, origin: Origin, objects: Sequence[SceneObject]) -> None:
        self._origin = origin
        self._sources: dict[str, Json] = origin.content.get("Materials", {})
        self._entries = dict(self._sources)
        self.by_key = dict(origin.materials)
        self._follow_edits(objects)
        self._keys = {material: key for key, material in reversed(self.by_key.items())}

    def key(self, material: Material, before: Material, preferred: str | None = None) -> str:
        """The key that gives `material` to an object which had `before`. It adds an entry if it must."""
        if preferred is not None and self.by_key[preferred] == material:
            return preferred
        if material not in self._keys:
            entry, original = self._closest(material, before)
            stem = material.name or "material"
            names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
            key = next(name for name in names if name not in self._entries)
            entry = changed_entry(without(entry, ["NAME"]), original, material, self._origin.file)
            self._entries[key] = entry if key == material.name else entry | {"NAME": material.name}
            self.by_key[key], self._keys[material] = material, key
        return self._keys[material]

    def entries(self, objects: Sequence[Json]) -> dict[str, Json]:
        """Without the edits that the saved `objects` have ceased to use, which would pile up."""
        disused = set(_references(self._origin.content["Objects"])) - set(_references(objects))
        return without(self._entries, (key for key in disused if _kind(self._entries[key]) == "edited"))

    def _follow_edits(self, objects: Sequence[SceneObject]) -> None:
        in_use = set(distinct_materials(objects))
        originals = {e["MATERIAL"] for e in self._sources.values() if _edits_one_of_the_file(e)}
        successors: defaultdict[int, list[SceneObject]] = defaultdict(list)
        for old, new in zip(self._origin.objects, objects, strict=True):
            successors[id(old.material)].append(new)
        for key, before in self._origin.materials.items():
            if before in in_use or key in originals or _kind(self._sources[key]) == "specularglossiness":
                continue
            users = Counter(part.material for part in successors[id(before)])
            if after := next((m for m, _ in users.most_common() if _can_replace(before, m)), None):
                self._entries[key] = changed_entry(self._sources[key], before, after, self._origin.file)
                self.by_key[key] = after

    def _closest(self, material: Material, before: Material) -> tuple[Json, Material]:
        """The entry to start from, and what it makes. A material keeps its name through edits, as a rule."""
        able = [(entry, original) for entry, original in self._starts if can_become(original, material)]
        if not able:
            raise SceneError(
                f"the material {excerpt(material.name)} has textures that no material that was read has"
            )
        named = [start for start in able if start[1].name == material.name]
        own = [start for start in named or able if start[1] == before]
        return min(own or named or able, key=lambda start: len(differences(start[1], material)))

    @cached_property
    def _starts(self) -> list[tuple[Json, Material]]:
        """Every material that was read, with an entry that makes it and can be changed."""
        origin, starts = self._origin, []
        for source, index in source_labels(origin.content["Objects"]).items():
            for label, material in material_labels(origin.placed[index].objects).items():
                starts.append(({"TYPE": "Edited", "FROM": source, "MATERIAL": label}, material))
        for key, entry in self._sources.items():
            if _kind(entry) == "specularglossiness":  # It has too few keys, and may bake a texture.
                entry = {"TYPE": "Edited", "MATERIAL": key}
            starts.append((entry, origin.materials[key]))
        return starts


def _can_replace(before: Material, after: Material) -> bool:
    """A mesh's `MATERIAL` decides whether its second UV set is read, so that need must stay the same."""
    second_sets = {any(texture.uv_set for texture in m.textures.values()) for m in (before, after)}
    return after.name == before.name and can_become(before, after) and len(second_sets) == 1


def _kind(entry: Json) -> str:
    return str(entry["TYPE"]).lower()


def _edits_one_of_the_file(entry: Json) -> bool:
    return _kind(entry) == "edited" and entry.get("FROM") is None


def _references(objects: Sequence[Json]) -> Iterator[str]:
    for entry in objects:
        sections = ("BY_MATERIAL", "BY_PART") if _kind(entry) in ("mesh", "procedural") else ()
        for user in (entry, *(o for section in sections for o in entry.get(section, {}).values())):
            if user.get("MATERIAL") is not None:
                yield user["MATERIAL"]
