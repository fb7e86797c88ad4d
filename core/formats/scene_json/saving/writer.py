"""From a `Scene` to a scene file."""

import os
from itertools import islice
from pathlib import Path

from core.errors import SceneError, located
from core.formats.atomic import write_atomically
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.file_schema import VERSION, SceneFile
from core.formats.scene_json.saving import view
from core.formats.scene_json.saving.cameras import camera_entries, camera_entry
from core.formats.scene_json.saving.entries import Json, with_sections, without
from core.formats.scene_json.saving.lights import light_entries
from core.formats.scene_json.saving.materials import MaterialTable
from core.formats.scene_json.saving.media import medium_entry
from core.formats.scene_json.saving.objects import object_entry
from core.formats.scene_json.saving.paths import moved_material, moved_medium, moved_object, moved_schema
from core.formats.scene_json.saving.text import json_bytes
from core.scene import Scene
from core.scene.origin import Origin


def save_json_scene(scene: Scene, path: Path) -> None:
    with located(path):
        if path.suffix.lower() != ".json":
            raise SceneError("a scene is saved as a .json file")
        if scene.origin is None:
            raise SceneError("the scene came from no file, so a scene file cannot refer to its objects")
        if len(scene.objects) != len(scene.origin.objects):
            raise SceneError("objects were added to the scene or removed from it, which cannot be saved")
        _refuse_to_replace_an_asset(scene, scene.origin, path)
        data = json_bytes(_content(scene, scene.origin, path.absolute()))
    with write_atomically(path) as temporary:
        temporary.write_bytes(data)


def _refuse_to_replace_an_asset(scene: Scene, origin: Origin, path: Path) -> None:
    """Buffers and textures may have any name, and a link may lead to a model."""
    own = origin.file if origin.file.suffix.lower() == ".json" else None
    assets = (file for file in filter(os.path.exists, scene.files) if file != own)
    if path.exists() and any(map(path.samefile, assets)):
        raise SceneError("the scene reads a model or an image from this file; choose another name")


def _content(scene: Scene, origin: Origin, file: Path) -> Json:
    source = origin.content
    table, remaining = MaterialTable(origin, scene.objects), iter(scene.objects)
    light_overrides, lights = light_entries(origin, scene.lights)
    objects = []
    for entry, placed, by_light in zip(source["Objects"], origin.placed, light_overrides, strict=True):
        entry = object_entry(entry, placed.objects, list(islice(remaining, len(placed.objects))), table)
        objects.append(with_sections(entry, {"BY_LIGHT": by_light}) if placed.lights else entry)
    materials = table.entries(objects)

    content = with_sections(
        without(source, ["Cameras", "Medium"]),
        {
            "VERSION": VERSION,
            "Camera": camera_entry(scene, source.get("Camera", {}), file),
            "Settings": view.settings_entry(scene.settings, source.get("Settings", {})),
            "Environment": view.environment_entry(scene.environment, source.get("Environment", {}), file),
            "Materials": {key: moved_material(entry, origin.file, file) for key, entry in materials.items()},
            "Objects": [moved_object(entry, origin.file, file) for entry in objects],
            "Lights": lights,
        },
    )
    if scene.cameras != (scene.camera,) or source.get("Cameras"):
        content["Cameras"] = camera_entries(scene.cameras, source.get("Cameras") or [], file)
    if scene.medium:
        medium = medium_entry(source.get("Medium") or {}, scene.medium, origin.file)
        content["Medium"] = moved_medium(medium, origin.file, file)
    if schema := source.get("$schema"):
        content["$schema"] = moved_schema(schema, origin.file, file)
    return {key: content[key] for key in keys_of(SceneFile).values() if key in content} | content
