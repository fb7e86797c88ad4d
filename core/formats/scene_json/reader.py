"""From a scene file to a `Scene`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from core.errors import SceneError, located
from core.formats.images import load_environment_map
from core.formats.import_options import ImportOptions
from core.formats.importers import IMPORTERS
from core.formats.limits import OBJECTS, Size
from core.formats.reading import parse_json_object, read_file
from core.formats.references import beside
from core.formats.scene_json.animation import read_timing, with_animation
from core.formats.scene_json.cameras import read_cameras
from core.formats.scene_json.environment_schema import EnvironmentEntry
from core.formats.scene_json.file_schema import VERSION, SceneFile
from core.formats.scene_json.foreign_keys import drop_foreign_keys
from core.formats.scene_json.keys import KeyChecker
from core.formats.scene_json.light_schema import LIGHT_TYPES
from core.formats.scene_json.lights import count_lights
from core.formats.scene_json.material_schema import MATERIAL_TYPES
from core.formats.scene_json.materials import Materials
from core.formats.scene_json.media import Media
from core.formats.scene_json.nodes import NodeReader
from core.formats.scene_json.object_schema import OBJECT_TYPES, GroupEntry, MeshEntry, ObjectEntry, ShapeEntry
from core.formats.scene_json.placing import Models
from core.formats.scene_json.procedural import Generator, Generators
from core.formats.scene_json.settings_schema import render_settings
from core.formats.validation import excerpt
from core.scene import (
    Environment,
    EnvironmentMap,
    Scene,
    Sky,
    Studio,
)
from core.scene.document import SourceFile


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
        self._models = Models(path, generators, options)
        self._files = [path]

    def scene(self) -> Scene:
        content = self._content()
        _refuse_newer_version(content)
        drop_foreign_keys(content, self._path)
        file = self._keys.entry(SceneFile, content)
        camera, cameras = read_cameras(file, self._path)
        self._files += [lens for view in (camera, *cameras) for lens in view.files]
        size_of_lights = count_lights(file.lights)
        self._check_size(file.objects, size_of_lights, self._generators.min_size)
        materials = self._read_materials(file.materials)
        entries = self._object_entries(file.objects)
        self._check_size(file.objects, size_of_lights, self._generators.size)
        importers = self._models.importers.values()
        self._options.check_variant(name for importer in importers for name in importer.variants)
        lights = [self._keys.typed_entry(LIGHT_TYPES, v, "Lights", i) for i, v in enumerate(file.lights)]

        nodes = NodeReader(self._path, self._keys, self._models, materials)
        nodes.add_objects(entries, file.objects)
        nodes.add_lights(lights, file.lights)
        document = with_animation(nodes.document(), file.animation, self._path)
        source = SourceFile(
            path=self._path.absolute(),
            content=content,
            materials=materials.by_key,
            models=nodes.sources,
            placed=document.placed,
        )

        environment = self._environment(file.environment)
        medium = None if file.medium is None else self._media.medium(file.medium, "Medium")
        models = [file for importer in importers for file in importer.files]  # A variant may add some.
        files = (*self._files, *models, *nodes.files, *materials.files, *self._media.files)
        return Scene(
            objects=document.objects,
            lights=document.lights,
            camera=camera,
            cameras=cameras,
            environment=environment,
            medium=medium,
            settings=render_settings(file.camera, file.settings),
            timing=read_timing(file.animation),
            name=self._path.stem,
            output_name=PureWindowsPath(file.camera.file).name,  # It splits at both kinds of slash.
            files=tuple(dict.fromkeys(path.absolute() for path in files)),
            document=replace(document, source=source),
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
        elif entry.studio:
            source = Studio()
        elif entry.rgb is not None:
            source = entry.rgb
        return Environment(source, entry.strength, entry.rotation)

    def _environment_map(self, reference: str) -> EnvironmentMap:
        """A model stands for its own map, which no image may hold: that of a pbrt scene is resampled."""
        path = beside(self._path, reference)
        if path.suffix.lower() not in IMPORTERS:
            return load_environment_map(path)
        source = (self._models.importer(reference).environment() or Environment()).source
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
        if isinstance(entry, ShapeEntry | GroupEntry):
            return None, Size(objects=1)
        if isinstance(entry, MeshEntry):
            with located(f"{place}.FILE"):
                model = self._models.importer(entry.file)
            return model, model.size
        with located(f"{place}.GENERATOR"):
            return (entry.generator.lower(), entry.seed), generated(entry.generator, entry.seed)


def _source_spelling(value: Any) -> object:
    """The keys of an unchecked entry that decide its size. One of a wrong type is refused later."""
    if not isinstance(value, dict):
        return None
    given = map(value.get, ("TYPE", "FILE", "GENERATOR", "SEED"))
    return tuple(part if isinstance(part, str | int | float) else None for part in given)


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
