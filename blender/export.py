"""Writing a scene: `room.json`, and what it refers to in `room_files`."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from .baking import Baking, may_move
from .colors import convert_scene_file, converted_model, working_space
from .links import Links
from .losses import check_scene
from .model import json_of, with_instances
from .model_animation import number_vertices, with_animation
from .placement import Entry, Placed, Warn
from .scene_file import scene_file
from .staging import Stage
from .tracks import camera_tracks, frame_rate, light_tracks, timing_entry
from .unkeyed import keeping_unkeyed_changes
from .world import environment_entry


def export(context: Any, path: Path, *, animation: bool = True) -> list[str]:
    """Gives the warnings. Files are written aside first, so that a failure leaves an earlier export whole."""
    if context.scene.camera is None or context.scene.camera.type != "CAMERA":
        raise ValueError("the scene has no active camera")
    warnings: list[str] = []
    folder = path.with_name(path.stem.replace("\\", "_") + "_files")  # Wavelight reads that as a slash.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as temporary:
        draft = Path(temporary, folder.name)
        draft.mkdir()
        content = _write_parts(context, draft, warnings.append, animation)
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        Path(temporary, path.name).write_text(text + "\n", "utf-8")
        folder.mkdir(exist_ok=True)
        for file in list(draft.iterdir()):
            file.replace(folder / file.name)
        Path(temporary, path.name).replace(path)
    return list(dict.fromkeys(warnings))


def _write_parts(context: Any, folder: Path, warn: Warn, animation: bool) -> Entry:
    """Gives the scene file that goes beside the folder."""

    def reference(file: Path) -> str:
        return f"{folder.name}/{file.name}"

    def save_image(image: Any) -> str | None:
        return reference(_write_panorama(image, folder)) if all(image.size) else None

    scene = context.scene
    check_scene(scene, context.view_layer, warn)
    with keeping_unkeyed_changes(), ExitStack() as cleanup:
        stage = Stage(context, cleanup, warn)
        links = Links([*stage.lights, *stage.meshes], stage.meshes, warn)
        content = scene_file(scene, stage.camera, stage.lights, links, warn)
        content["Environment"] = environment_entry(scene.world, save_image, warn)
        if (to_rec709 := working_space(bpy.data, warn)) is not None:
            convert_scene_file(content, to_rec709)

        def describe(camera: Placed, lights: list[Placed]) -> Entry:
            """All that is worth a warning has had one in the current frame."""
            file: Entry = scene_file(scene, camera, lights, links, lambda _: None)
            file["Environment"] = {}
            if to_rec709 is not None:
                convert_scene_file(file, to_rec709)
            return file

        # Go through the frames. Blender's data of the current one is stale afterwards.
        content["Animation"] = {"FPS": frame_rate(scene.render)}
        baking = None
        if animation and may_move(scene):
            stage.lights = [light for light in stage.lights if describe(stage.camera, [light])["Lights"]]
            baking = Baking(scene, stage, describe, warn)
            content["Animation"] |= _animation_entry(scene, content, baking)
            for stand_in in stage.stand_ins.values():
                if stand_in.name in baking.motion.deformations:
                    number_vertices(stand_in.data)

        if stage.meshes:
            model = folder / "model.glb"
            is_deformed = bool(baking and baking.motion.deformations)
            _write_meshes(context, stage.stand_ins.values(), model, with_attributes=is_deformed)
            exported = {node["name"] for node in json_of(model.read_bytes())["nodes"] if "mesh" in node}
            meshes = [placed for placed in stage.meshes if placed.data.name in exported]
            glb = with_instances(model.read_bytes(), meshes, links)
            if baking:
                glb = with_animation(glb, meshes, baking.times, baking.motion, warn)
            model.write_bytes(glb if to_rec709 is None else converted_model(glb, to_rec709))
            content["Objects"].insert(0, {"TYPE": "mesh", "FILE": reference(model)})
    return content


def _animation_entry(scene: Any, content: Entry, baking: Baking) -> Entry:
    """It is empty if nothing has moved after all."""
    times = baking.times.tolist()
    camera = camera_tracks(content["Camera"], times, baking.cameras)
    lights = light_tracks(content["Lights"], times, baking.lights)
    clips = [
        {"NAME": name, "TRACKS": tracks}
        for name, tracks in (("camera", camera), ("lights", lights))
        if tracks
    ]
    has_moved = clips or baking.motion.matrices or baking.motion.deformations
    return timing_entry(scene) | {"CLIPS": clips} if has_moved else {}


def _write_meshes(context: Any, stand_ins: Iterable[Any], path: Path, *, with_attributes: bool) -> None:
    collection = bpy.data.collections.new("Wavelight")
    try:
        for stand_in in stand_ins:
            collection.objects.link(stand_in)
        context.scene.collection.children.link(collection)
        with context.temp_override(active_object=None):  # Or the exporter would leave the user's mode.
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                collection=collection.name,
                export_hierarchy_full_collections=True,  # Or it would walk the whole scene first.
                use_active_scene=True,
                export_current_frame=True,
                export_animations=False,
                export_skins=False,
                export_morph=False,
                export_attributes=with_attributes,
            )
    finally:
        bpy.data.collections.remove(collection)


def _write_panorama(image: Any, folder: Path) -> Path:
    """A file that Wavelight can read is copied. Blender converts any other image to a linear EXR."""
    source = Path(bpy.path.abspath(image.filepath, library=image.library))
    is_on_disk = image.source == "FILE" and not image.packed_file and not image.is_dirty and source.is_file()
    is_linear = image.colorspace_settings.name in ("Linear Rec.709", "Non-Color")
    if is_on_disk and is_linear and source.suffix.lower() in (".hdr", ".exr"):
        return shutil.copyfile(source, folder / f"world{source.suffix.lower()}")
    scene = bpy.data.scenes.new("Wavelight")  # Only a scene can hold the format to save in.
    try:
        settings = scene.render.image_settings
        settings.file_format, settings.color_mode, settings.color_depth = "OPEN_EXR", "RGB", "32"
        image.save_render(str(folder / "world.exr"), scene=scene)
    finally:
        bpy.data.scenes.remove(scene)
    return folder / "world.exr"
