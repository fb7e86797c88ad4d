"""The menu entries and the preferences."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy_extras.io_utils import ExportHelper  # type: ignore[import-not-found]

from .export import export
from .launch import launch

ANIMATION = {"name": "Animation", "description": "Step through the frame range, and export what moves"}


class Preferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = __package__

    program: StringProperty(  # type: ignore[valid-type]
        name="Program",
        description="The wavelight command, or a Python that has Wavelight's requirements",
        default="wavelight",
        subtype="FILE_PATH",
    )
    arguments: StringProperty(  # type: ignore[valid-type]
        name="Arguments", description="What comes before the scene: flags, or the full path of app.py"
    )
    folder: StringProperty(  # type: ignore[valid-type]
        name="Folder",
        description="Where to export to, from the folder of the .blend file",
        default="wavelight",
    )
    animation: BoolProperty(**ANIMATION, default=True)  # type: ignore[valid-type]

    def draw(self, context: Any) -> None:
        for name in ("program", "arguments", "folder", "animation"):
            self.layout.prop(self, name)


class Export(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Export the scene for the Wavelight path tracer"""

    bl_idname = "export_scene.wavelight"
    bl_label = "Export for Wavelight"
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]
    animation: BoolProperty(**ANIMATION, default=True)  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[str]:
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.filename_ext)).absolute()
        return {"FINISHED" if _export_and_report(self, context, path, self.animation) else "CANCELLED"}


class Open(bpy.types.Operator):  # type: ignore[misc]
    """Export the scene, and open it in the Wavelight path tracer"""

    bl_idname = "render.open_in_wavelight"
    bl_label = "Open in Wavelight"

    def execute(self, context: Any) -> set[str]:
        preferences, blend = context.preferences.addons[__package__].preferences, Path(bpy.data.filepath)
        home = blend.parent if bpy.data.filepath else Path(tempfile.mkdtemp(prefix="wavelight-"))
        path = (
            home
            / Path(preferences.folder.removeprefix("//")).expanduser()
            / f"{blend.stem or 'untitled'}.json"
        )
        if not _export_and_report(self, context, path, preferences.animation):
            return {"CANCELLED"}
        try:
            launch(bpy.path.abspath(preferences.program), preferences.arguments, path)
        except (OSError, ValueError) as error:
            advice = f"Set its program in the add-on's preferences. The scene is in {path}"
            self.report({"ERROR"}, f"Cannot start Wavelight: {error}. {advice}")
            return {"CANCELLED"}
        return {"FINISHED"}


def _export_and_report(operator: Any, context: Any, path: Path, animation: bool) -> bool:
    try:
        warnings = export(context, path, animation=animation)
    except (OSError, RuntimeError, ValueError) as error:
        operator.report({"ERROR"}, f"Cannot export {path.name}: {error}")
        return False
    for warning in warnings:
        operator.report({"WARNING"}, warning)
    if warnings:  # The status bar shows only the last report.
        operator.report({"WARNING"}, f"Exported {path}. The Info editor lists what was not carried over")
    else:
        operator.report({"INFO"}, f"Exported {path}")
    return True


def _draw_open(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.operator(Open.bl_idname)


def _draw_export(menu: Any, context: Any) -> None:
    menu.layout.operator(Export.bl_idname, text="Wavelight (.json)")


def register() -> None:
    for kind in (Preferences, Export, Open):
        bpy.utils.register_class(kind)
    bpy.types.TOPBAR_MT_render.append(_draw_open)
    bpy.types.TOPBAR_MT_file_export.append(_draw_export)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_draw_export)
    bpy.types.TOPBAR_MT_render.remove(_draw_open)
    for kind in (Open, Export, Preferences):
        bpy.utils.unregister_class(kind)
