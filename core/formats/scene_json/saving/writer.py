"""From a `Scene` to a scene file."""

import os
from pathlib import Path

from core.errors import SceneError, located
from core.formats.atomic import write_atomically
from core.formats.inputs import file_identity
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.file_schema import SceneFile
from core.formats.scene_json.saving import view
from core.formats.scene_json.saving.animation import animation_entry
from core.formats.scene_json.saving.assets import Assets
from core.formats.scene_json.saving.cameras import camera_entries, camera_entry
from core.formats.scene_json.saving.entries import Json, with_sections, without
from core.formats.scene_json.saving.media import medium_entry
from core.formats.scene_json.saving.objects import NodeWriter
from core.formats.scene_json.saving.paths import Paths, moved_schema
from core.formats.scene_json.saving.text import json_bytes
from core.formats.scene_json.saving.version import needed_version
from core.scene import Scene
from core.scene.document import SourceFile


def save_json_scene(scene: Scene, path: Path) -> None:
    with located(path):
        if path.suffix.lower() != ".json":
            raise SceneError("a scene is saved as a .json file")
        file = path.absolute()
        source = scene.document.source or SourceFile(path=file)
        _refuse_to_replace_an_asset(scene, source, path)
        paths = Paths(source.path, file, Assets(file))
        data = json_bytes(_content(scene.at_rest(), source, paths))
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as temporary:
        temporary.write_bytes(data)
        paths.assets.write()


def _refuse_to_replace_an_asset(scene: Scene, source: SourceFile, path: Path) -> None:
    """Buffers and textures may have any name, and a link may lead to a model."""
    own = source.path if source.path.suffix.lower() == ".json" else None
    assets = (file for file in filter(os.path.exists, scene.files) if file != own)
    if path.exists() and file_identity(path) in map(file_identity, assets):
        raise SceneError("the scene reads a model or an image from this file; choose another name")


def _content(scene: Scene, source: SourceFile, paths: Paths) -> Json:
    stated, file = source.content, paths.file
    document = scene.current_document()
    nodes = NodeWriter(document, source, paths)
    objects = nodes.objects()
    materials = nodes.materials.entries(objects)

    content = with_sections(
        without(stated, ["Cameras", "Medium"]),
        {
            "Camera": camera_entry(scene, stated.get("Camera", {}), file),
            "Settings": view.settings_entry(scene.settings, stated.get("Settings", {})),
            "Environment": view.environment_entry(scene.environment, stated.get("Environment", {}), paths),
            "Materials": {key: paths.moved_material(entry) for key, entry in materials.items()},
            "Objects": list(map(paths.moved_object, objects)),
            "Lights": nodes.lights(),
            "Animation": animation_entry(document, scene.timing, stated.get("Animation", {})),
        },
    )
    if scene.cameras != (scene.camera,) or stated.get("Cameras"):
        content["Cameras"] = camera_entries(scene.cameras, stated.get("Cameras") or [], file)
    if scene.medium:
        content["Medium"] = paths.moved_medium(medium_entry(stated.get("Medium") or {}, scene.medium, paths))
    if schema := stated.get("$schema"):
        content["$schema"] = moved_schema(schema, source.path, file)
    content["VERSION"] = needed_version(content)
    return {key: content[key] for key in keys_of(SceneFile).values() if key in content} | content
