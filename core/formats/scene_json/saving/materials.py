"""`Materials`: one entry for each material that an object cannot get from its model or generator."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from core.formats.scene_json.labels import distinct_materials, material_labels
from core.formats.scene_json.material_schema import PLAIN
from core.formats.scene_json.saving.entries import Json, without
from core.formats.scene_json.saving.material_keys import changed_entry, differences, new_textures
from core.formats.scene_json.saving.paths import Paths
from core.scene import Material, SceneObject
from core.scene.document import Document, Model, SourceFile


class MaterialTable:
    """Starts as the source's. An entry is changed in place if nothing needs it as it was.

    `models` are those that will keep their own materials, by the labels that they will have.
    """

    def __init__(
        self, document: Document, source: SourceFile, models: Mapping[str, Model], paths: Paths
    ) -> None:
        self._source = source
        self._models = models
        self._paths = paths
        self._stated: dict[str, Json] = source.content.get("Materials", {})
        self._orphans: set[str] = set()  # The keys of the edits of a model that has gone.
        self._stated = {key: self._relabelled(key, entry) for key, entry in self._stated.items()}
        self._entries = dict(self._stated)
        self.by_key = dict(source.materials)
        self._follow_edits(document)
        self._keys = {material: key for key, material in reversed(self.by_key.items())}
        self._numbers: Counter[str] = Counter()

    def key(self, material: Material, before: Material | None, preferred: str | None = None) -> str:
        """The key that gives `material` to an object which had `before`. It adds an entry if it must."""
        if preferred is not None and self.by_key[preferred] == material:
            return preferred
        if material not in self._keys:
            key = stem = material.name or "material"
            while key in self._entries:
                self._numbers[stem] += 1
                key = f"{stem} {self._numbers[stem] + 1}"
            self._entries[key] = self._new_entry(key, material, before)
            self.by_key[key] = material
            self._keys[material] = key
        return self._keys[material]

    def entries(self, objects: Sequence[Json]) -> dict[str, Json]:
        """Give the entries, without the edits that the saved `objects` have ceased to use."""
        used = set(_references(objects))
        disused = set(_references(self._source.content.get("Objects", []))) - used
        dropped = {key for key in disused if _kind(self._entries[key]) == "edited"} | (self._orphans - used)
        remade = {key: self._new_entry(key, self.by_key[key], None) for key in self._orphans & used}
        return without(self._entries | remade, dropped)

    def _relabelled(self, key: str, entry: Json) -> Json:
        """A model's label changes when an earlier one of the same name comes or goes."""
        if _kind(entry) != "edited" or entry.get("FROM") is None:
            return entry
        model = self._source.models[entry["FROM"]]
        labels = [label for label, other in self._models.items() if other is model]
        if not labels:
            self._orphans.add(key)
        return entry if not labels or entry["FROM"] in labels else entry | {"FROM": labels[0]}

    def _follow_edits(self, document: Document) -> None:
        objects = {id: part for id, part in document.placed.items() if isinstance(part, SceneObject)}
        in_use = set(distinct_materials(objects.values()))
        originals = {e["MATERIAL"] for e in self._stated.values() if _edits_one_of_the_file(e)}
        successors: defaultdict[int, list[SceneObject]] = defaultdict(list)
        for node, new in objects.items():
            if isinstance(old := self._source.placed.get(node), SceneObject):
                successors[id(old.material)].append(new)
        for key, before in self._source.materials.items():
            if before in in_use or key in originals or _kind(self._stated[key]) == "specularglossiness":
                continue
            users = Counter(part.material for part in successors[id(before)])
            if after := next((m for m, _ in users.most_common() if _can_replace(before, m)), None):
                self._entries[key] = changed_entry(self._stated[key], before, after, self._paths)
                self.by_key[key] = after

    def _new_entry(self, key: str, material: Material, before: Material | None) -> Json:
        """Start from what has most of its textures. A material keeps its name through edits, as a rule."""

        def distance(start: tuple[Json, Material]) -> tuple[int, bool, bool, bool, int]:
            other = start[1]
            is_named = bool(material.name) and other.name == material.name
            changes = len(differences(other, material))
            return (
                len(new_textures(other, material)),
                not is_named,
                other != before,
                other is not PLAIN,
                changes,
            )

        entry, original = min(self._starts, key=distance)
        entry = changed_entry(without(entry, ["NAME"]), original, material, self._paths)
        return entry if key == material.name else entry | {"NAME": material.name}

    @cached_property
    def _starts(self) -> list[tuple[Json, Material]]:
        """Every material that was read, with an entry that makes it and can be changed."""
        starts: list[tuple[Json, Material]] = [({"TYPE": "Principled"}, PLAIN)]
        for source, model in self._models.items():
            for label, material in material_labels(model.objects).items():
                starts.append(({"TYPE": "Edited", "FROM": source, "MATERIAL": label}, material))
        for key, entry in without(self._stated, self._orphans).items():
            if _kind(entry) == "specularglossiness":  # It has too few keys, and may bake a texture.
                entry = {"TYPE": "Edited", "MATERIAL": key}
            starts.append((entry, self._source.materials[key]))
        return starts


def _can_replace(before: Material, after: Material) -> bool:
    """A mesh's `MATERIAL` decides whether its second UV set is read, so that need must stay the same."""
    second_sets = {any(texture.uv_set for texture in m.textures.values()) for m in (before, after)}
    return after.name == before.name and len(second_sets) == 1


def _kind(entry: Json) -> str:
    return str(entry["TYPE"]).lower()


def _edits_one_of_the_file(entry: Json) -> bool:
    return _kind(entry) == "edited" and entry.get("FROM") is None


def _references(objects: Sequence[Json]) -> Iterator[str]:
    for entry in (entry for entry in objects if _kind(entry) != "group"):
        sections = ("BY_MATERIAL", "BY_PART") if _kind(entry) in ("mesh", "procedural") else ()
        for user in (entry, *(o for section in sections for o in entry.get(section, {}).values())):
            if user and user.get("MATERIAL") is not None:
                yield user["MATERIAL"]
