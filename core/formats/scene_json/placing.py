"""The models that the entries of a scene file place. Each is read once, however often it is placed."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import located
from core.formats.import_options import ImportOptions
from core.formats.importers import Importer, open_model, tinted_lights, to_scene_space
from core.formats.models import generated_model, read_model
from core.formats.references import beside
from core.formats.scene_json.object_schema import (
    SHARED_FIELDS,
    AssemblyEntry,
    MeshEntry,
    PlacedEntry,
    ProceduralEntry,
)
from core.formats.scene_json.procedural import Generators
from core.scene import Light, Material, SceneObject
from core.scene.document import Group, Model, Part
from core.scene.document.node import AnyPart

OPTIONS = tuple(vars(ImportOptions()))


class Models:
    """`options` are the caller's choices, which override those of the entries."""

    def __init__(self, file: Path, generators: Generators, options: ImportOptions) -> None:
        self._file = file
        self._generators = generators
        self._options = options
        self.importers: dict[str, Importer] = {}
        self._models: dict[object, Model] = {}

    def importer(self, reference: str) -> Importer:
        path = beside(self._file, reference)
        identity = os.path.realpath(path)
        if identity not in self.importers:
            self.importers[identity] = open_model(path)
        return self.importers[identity]

    def model(self, entry: AssemblyEntry, override: Material | None, place: str) -> Model:
        """Give what an entry brings, before its transform and its overrides."""
        if isinstance(entry, MeshEntry):
            source = self.importer(entry.file), *(getattr(entry, name) for name in OPTIONS)
        else:
            assert isinstance(entry, ProceduralEntry)
            source = entry.generator.lower(), entry.seed
        key = source, id(override), *(getattr(entry, name) for name in SHARED_FIELDS)
        if key not in self._models:
            self._models[key] = with_links(self._read(entry, override, place), entry)
        return self._models[key]

    def with_options(self, value: Mapping[str, Any], entry: AssemblyEntry) -> Mapping[str, Any]:
        """Give an entry as it must be written to bring the same parts without the caller's choices."""
        return {**value, **self._chosen(entry).as_keys()} if isinstance(entry, MeshEntry) else value

    def in_world(self, entry: AssemblyEntry, override: Material | None) -> list[Part]:
        """Give a glTF's parts as its importer itself places them, or none for any other model.

        Release 1.0 placed them so, and its frames hold hashes of just that rounding.
        """
        transform = entry.transform()
        if not isinstance(entry, MeshEntry) or np.array_equal(transform, np.eye(4)):
            return []
        importer = self.importer(entry.file)
        if importer.format_name != "glTF":
            return []
        options = self._options_for(entry)
        transform = transform @ to_scene_space(importer, options)
        parts: list[Part] = [*importer.objects(transform, override, options)]
        parts += tinted_lights(importer, transform, options)
        return [linked(part, entry) for part in parts]

    def _read(self, entry: MeshEntry | ProceduralEntry, override: Material | None, place: str) -> Model:
        if isinstance(entry, ProceduralEntry):
            with located(place):
                return generated_model(self._generators.parts(entry.generator, entry.seed), override)
        importer = self.importer(entry.file)
        with located(f"{place}.VARIANT"):
            ImportOptions(variant=entry.variant).check_variant(importer.variants)
        with located(f"{place}.FILE"):
            model = read_model(importer, self._options_for(entry), override)
        overruled = {key: getattr(entry, key.lower()) for key in self._chosen(entry).as_keys()}
        return replace(model, overruled=overruled)

    def _chosen(self, entry: MeshEntry) -> ImportOptions:
        """The caller's choices. A model without the chosen variant keeps its own."""
        has_variant = self._options.variant in self.importer(entry.file).variants
        return self._options if has_variant else replace(self._options, variant=None)

    def _options_for(self, entry: MeshEntry) -> ImportOptions:
        chosen = vars(self._chosen(entry))
        return ImportOptions(**{k: getattr(entry, k) if v is None else v for k, v in chosen.items()})


def linked(part: AnyPart, entry: PlacedEntry) -> AnyPart:
    """The entry's `SHARED_FIELDS` replace those that a part has from its model or its generator."""
    stated = {"group": entry.light_group} if isinstance(part, Light) else {}
    if isinstance(part, SceneObject):
        stated = {name: getattr(entry, name) for name in SHARED_FIELDS}
    changes: dict[str, Any] = {name: value for name, value in stated.items() if value is not None}
    return replace(part, **changes) if changes else part


def with_links(model: Model, entry: PlacedEntry) -> Model:
    if all(getattr(entry, name) is None for name in SHARED_FIELDS):
        return model
    nodes = (
        node if isinstance(node.content, Group) else replace(node, content=linked(node.content, entry))
        for node in model.nodes
    )
    if animation := model.animation:
        animation = replace(animation, dormant=[(linked(part, entry), to) for part, to in animation.dormant])
    return replace(model, nodes=tuple(nodes), animation=animation)
