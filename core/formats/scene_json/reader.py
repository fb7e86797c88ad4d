"""From a scene file to a `Scene`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from core.errors import SceneError, located
from core.formats.images import load_environment_map
from core.formats.import_options import ImportOptions
from core.formats.importers import IMPORTERS, Importer, open_model, to_scene_space
from core.formats.limits import OBJECTS, Size
from core.formats.reading import beside, parse_json_object, read_file
from core.formats.scene_json.cameras import read_cameras
from core.formats.scene_json.environment_schema import EnvironmentEntry
from core.formats.scene_json.file_schema import VERSION, SceneFile
from core.formats.scene_json.keys import KeyChecker
from core.formats.scene_json.labels import source_labels
from core.formats.scene_json.lights import count_lights, read_lights
from core.formats.scene_json.material_schema import MATERIAL_TYPES
from core.formats.scene_json.materials import Materials, needs_uvs
from core.formats.scene_json.media import Media
from core.formats.scene_json.object_schema import OBJECT_TYPES, CubeEntry, MeshEntry, ObjectEntry, ShapeEntry
from core.formats.scene_json.overrides import Overrides
from core.formats.scene_json.procedural import Generator, Generators, Part
from core.formats.scene_json.settings_schema import render_settings
from core.formats.validation import excerpt
from core.scene import (
    CUBE,
    SPHERE,
    Environment,
    EnvironmentMap,
    Material,
    Mesh,
    Scene,
    SceneObject,
    Sky,
    Sphere,
)
from core.scene.origin import Origin, Placed
from core.scene.shapes import MAPPED_CUBE


def load_json_scene(path: Path, generators: Mapping[str, Generator], options: ImportOptions) -> Scene:
    with located(path):
        return _Reader(path, Generators(generators), options).scene()


class _Reader:
    def __init__(self, path: Path, generators: Generators, options: ImportOptions) -> None:
        self._path = path
        self._generators = generators
        self._media = Media(path, generators)
        self._options = options
        self._keys = KeyChecker(path)
        self._models: dict[str, Importer] = {}
        self._files = [path]

    def scene(self) -> Scene:
        content = self._content()
        _refuse_newer_version(content)
        file = self._keys.entry(SceneFile, content)
        camera, cameras = read_cameras(file, self._path)
        self._files += [lens for view in (camera, *cameras) for lens in view.files]
        size_of_lights = count_lights(file.lights)
        self._check_size(file.objects, size_of_lights, self._generators.min_size)
        materials = self._read_materials(file.materials)
        entries = self._object_entries(file.objects)
        self._check_size(file.objects, size_of_lights, self._generators.size)
        self._options.check_variant(name for model in self._models.values() for name in model.variants)
        own_lights = tuple(read_lights(file.lights, self._keys))
        placed = self._place_all(entries, file.objects, materials)
        overrides = Overrides(self._path, self._keys, materials)
        shown = [overrides.apply(index, entry, placed[index]) for index, entry in enumerate(entries)]
        objects = tuple(part for parts in shown for part in parts.objects)
        environment = self._environment(file.environment)
        medium = None if file.medium is None else self._media.medium(file.medium, "Medium")
        models = [file for model in self._models.values() for file in model.files]  # A variant may add some.
        files = (*self._files, *models, *materials.files, *self._media.files)
        return Scene(
            objects=objects,
            # The file's own come last, so that a light which is added to a scene is saved in its place.
            lights=(*(light for parts in shown for light in parts.lights), *own_lights),
            camera=camera,
            cameras=cameras,
            environment=environment,
            medium=medium,
            settings=render_settings(file.camera, file.settings),
            name=self._path.stem,
            output_name=PureWindowsPath(file.camera.file).name,  # It splits at both kinds of slash.
            files=tuple(dict.fromkeys(path.absolute() for path in files)),
            origin=Origin(
                file=self._path.absolute(),
                content=content | {"Objects": list(map(self._with_options, file.objects, entries))},
                stated_objects=file.objects,
                placed=placed,
                objects=objects,
                materials=materials.by_key,
                lights=own_lights,
            ),
        )

    def _content(self) -> dict[str, Any]:
        data = read_file(self._path)
        if data.count(b"{") > OBJECTS.most:
            _refuse_too_many_entries(data)
        return parse_json_object(data, object_pairs_hook=self._keys.object_from_pairs)

    def _environment(self, entry: EnvironmentEntry) -> Environment:
        source = Environment().source
        if entry.file is not None:
            with located("Environment.FILE"):
                source = self._environment_map(entry.file)
            self._files.append(beside(self._path, entry.file))
        elif entry.sky is not None:
            source = Sky(sun_elevation=entry.sky.sun_elevation, sun_azimuth=entry.sky.sun_azimuth)
        elif entry.rgb is not None:
            source = entry.rgb
        return Environment(source, entry.strength, entry.rotation)

    def _environment_map(self, reference: str) -> EnvironmentMap:
        """A model stands for its own map, which no image may hold: that of a pbrt scene is resampled."""
        path = beside(self._path, reference)
        if path.suffix.lower() not in IMPORTERS:
            return load_environment_map(path)
        source = (self._model(reference).environment() or Environment()).source
        if not isinstance(source, EnvironmentMap):
            raise SceneError(f"{path}: has no environment map")
        return source

    def _read_materials(self, values: dict[str, Any]) -> Materials:
        entries = {
            name: self._keys.typed_entry(MATERIAL_TYPES, value, "Materials", name)
            for name, value in values.items()
        }
        return Materials(self._path, entries, self._media)

    def _object_entries(self, values: list[Any]) -> list[ObjectEntry]:
        return [
            self._keys.typed_entry(OBJECT_TYPES, value, "Objects", index)
            for index, value in enumerate(values)
        ]

    def _check_size(self, values: list[Any], total: Size, generated: Callable[[str, int], Size]) -> None:
        """Refuse too much before any model's meshes are read. `total` is the size of all else.

        Of the entries that name the same thing only the first is checked here, so millions cost no memory.
        """
        sources: set[object] = set()
        repeats: dict[object, Size] = {}  # What each further entry that is spelled alike adds.
        for index, value in enumerate(values):
            spelling = _source_spelling(value)
            if (size := repeats.get(spelling)) is None:
                entry = self._keys.typed_entry(OBJECT_TYPES, value, "Objects", index)
                source, whole = self._size(f"Objects[{index}]", entry, generated)
                repeats[spelling] = replace(whole, triangles=0)
                size = repeats[spelling] if source in sources else whole
                sources.add(source)
            with located(f"up to Objects[{index}]"):
                total += size

    def _size(
        self, place: str, entry: ObjectEntry, generated: Callable[[str, int], Size]
    ) -> tuple[object, Size]:
        """Where its meshes come from, which others may share, and how much it draws."""
        if isinstance(entry, ShapeEntry):
            return None, Size(objects=1)
        if isinstance(entry, MeshEntry):
            with located(f"{place}.FILE"):
                model = self._model(entry.file)
            return model, model.size
        with located(f"{place}.GENERATOR"):
            return (entry.generator.lower(), entry.seed), generated(entry.generator, entry.seed)

    def _place_all(
        self, entries: list[ObjectEntry], values: list[Any], materials: Materials
    ) -> tuple[Placed, ...]:
        """Entries with materials of their own come first, since the others may be given one of those."""
        sources = source_labels(values)
        early = {index: self._place(index, entries[index], materials) for index in sources.values()}
        materials.make_edited({label: early[index] for label, index in sources.items()})
        return tuple(early.get(i) or self._place(i, entry, materials) for i, entry in enumerate(entries))

    def _place(self, index: int, entry: ObjectEntry, materials: Materials) -> Placed:
        parts = [_linked(part, entry) for part in self._parts(index, entry, materials)]
        return Placed(
            tuple(part for part in parts if isinstance(part, SceneObject)),
            tuple(part for part in parts if not isinstance(part, SceneObject)),
        )

    def _parts(self, index: int, entry: ObjectEntry, materials: Materials) -> list[Part]:
        """What one entry of `Objects` adds: a shape, or the objects and lights of a model or a generator."""
        place = f"Objects[{index}]"
        if isinstance(entry, ShapeEntry):
            kind, material = entry.type.lower(), materials.find(entry.material, place)
            with located(place):
                return [
                    SceneObject(_shape(entry, material), material, entry.transform(), name=f"{kind} {index}")
                ]
        override = None if entry.material is None else materials.find(entry.material, place)
        transform = entry.transform()
        if isinstance(entry, MeshEntry):
            model = self._model(entry.file)
            with located(f"{place}.VARIANT"):
                options = self._options_for(entry, model)
            transform = transform @ to_scene_space(model, options)
            with located(f"{place}.FILE"):
                return [*model.objects(transform, override, options), *model.lights(transform, options)]
        parts = self._generators.parts(entry.generator, entry.seed)
        with located(place):
            return [
                replace(part, material=override or part.material, transform=transform @ part.transform)
                if isinstance(part, SceneObject)
                else part.transformed(transform)
                for part in parts
            ]

    def _options_for(self, entry: MeshEntry, model: Importer) -> ImportOptions:
        """The caller's choices override the file's."""
        ImportOptions(variant=entry.variant).check_variant(model.variants)
        chosen = vars(self._options)
        if self._options.variant not in model.variants:
            chosen = chosen | {"variant": None}
        return ImportOptions(
            **{key: getattr(entry, key) if value is None else value for key, value in chosen.items()}
        )

    def _with_options(self, value: dict[str, Any], entry: ObjectEntry) -> dict[str, Any]:
        """An entry as it must be written to give the same parts without the caller's choices."""
        if not isinstance(entry, MeshEntry):
            return value
        return value | self._options_for(entry, self._model(entry.file)).as_keys()

    def _model(self, reference: str) -> Importer:
        path = beside(self._path, reference)
        identity = os.path.realpath(path)
        if identity not in self._models:
            self._models[identity] = open_model(path)
        return self._models[identity]


def _source_spelling(value: Any) -> object:
    """The keys of an unchecked entry that decide its size. One of a wrong type is refused later."""
    if not isinstance(value, dict):
        return None
    given = map(value.get, ("TYPE", "FILE", "GENERATOR", "SEED"))
    return tuple(part if isinstance(part, str | int | float) else None for part in given)


def _linked(part: Part, entry: ObjectEntry) -> Part:
    """The entry's group and mask replace those that a part has from its model or its generator."""
    group, mask = entry.light_group, entry.light_mask
    if not isinstance(part, SceneObject):
        return part if group is None else replace(part, group=group)
    if group is not None:
        part = replace(part, light_group=group)
    return part if mask is None else replace(part, light_mask=mask)


def _shape(entry: ShapeEntry, material: Material) -> Mesh | Sphere:
    if not isinstance(entry, CubeEntry):
        return SPHERE
    return MAPPED_CUBE if (needs_uvs(material) if entry.uvs is None else entry.uvs) else CUBE


def _refuse_too_many_entries(data: bytes) -> None:
    """This pass keeps none of the entries, so it takes a fraction of the time and the memory."""
    dropped: dict[str, Any] = {}
    outline = parse_json_object(data, object_hook=lambda value: value if "Objects" in value else dropped)
    _refuse_newer_version(outline)
    if isinstance(entries := outline.get("Objects"), list):
        with located("Objects"):
            OBJECTS.check(len(entries))


def _refuse_newer_version(content: dict[str, Any]) -> None:
    """This comes before all other checks, whose complaints would only mislead."""
    version = content.get("VERSION")
    if isinstance(version, int | float) and version > VERSION:
        raise SceneError(f"VERSION {excerpt(version)} needs a newer Wavelight; this one reads {VERSION}")
