"""Telling what the user has changed in the window from what the flags have set. A flag is for one run."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from core import RenderSettings, Scene, SceneError
from core.scene import Camera, Environment, SceneObject
from core.scene.authoring.camera_moves import camera_tracks, with_camera_move_of
from core.scene.document import Document
from core.scene.lens import Prescription
from core.settings import DEPTHS, SETTINGS
from ui.job.animation_flags import OVERRULED
from ui.job.camera_flags import CAMERA_FLAGS
from ui.job.job import Job

Part = TypeVar("Part", Camera, Environment, RenderSettings)
Groups = Mapping[tuple[str, ...], tuple[str, ...]]  # Flags, and the fields that they set as one.

_JOINT_CAMERA_FLAGS: Groups = {
    ("camera",): ("eye", "look_at", "up", "aspect", "name"),
    ("fovy", "focal_length"): ("fov_y", "focal_length", "view_height"),
    ("lens", "aperture", "f_number"): ("lens", "aperture", "f_number"),
}
CAMERA_GROUPS: Groups = {
    **_JOINT_CAMERA_FLAGS,
    **{(name,): (name,) for name in CAMERA_FLAGS if not any(name in flags for flags in _JOINT_CAMERA_FLAGS)},
}
ENVIRONMENT_GROUPS: Groups = {
    ("env",): ("source",),
    ("env_strength",): ("strength",),
    ("env_rotation",): ("rotation",),
}
SETTING_GROUPS: Groups = {DEPTHS: DEPTHS} | {(name,): (name,) for name in SETTINGS if name not in DEPTHS}
PARTS = {"camera": CAMERA_GROUPS, "environment": ENVIRONMENT_GROUPS, "settings": SETTING_GROUPS}
MATERIAL_OPTIONS = ("GLASS", "VARIANT")  # They decide which materials a model has.
SPACE_OPTIONS = ("UP_AXIS", "UNITS")  # The camera and all else are placed by where these put a model.


def overruled_flags(job: Job, shown: Scene) -> set[str]:
    """The flags, given or not, that would undo what the user has changed in `shown`."""
    flags: set[str] = set()
    for part, groups in PARTS.items():
        flags.update(*_changed(groups, getattr(job.scene, part), getattr(shown, part)))
    if shown.cameras[: len(job.scene.cameras)] != job.scene.cameras:  # A name or an index may be gone.
        flags.add("camera")
    if camera_tracks(shown) != camera_tracks(job.scene):
        flags.update(("turntable", "camera", *OVERRULED))
    if (_with_flagged_variant(job.scene) - _with_flagged_variant(shown)) & shown.document.nodes.keys():
        flags.add("variant")
    if job.flags.floor is not False and not _has_flagged_floor(job, shown):
        flags.add("floor")
    return flags


def without_flags(job: Job, shown: Scene) -> Scene:
    """The scene as its file states it, with what the user has changed since it was opened or saved."""
    start, stated = job.scene, job.stated
    try:
        camera = _merged(CAMERA_GROUPS, stated.camera, start.camera, shown.camera)
    except SceneError:  # The change needs the flags, as a near focus may need another lens.
        camera = shown.camera
    if camera_tracks(shown) == camera_tracks(start) != camera_tracks(stated):
        shown = with_camera_move_of(stated, shown)
    document = _without_model_options(shown.current_document())
    if job.floor and _has_flagged_floor(job, shown):
        document = document.without([job.floor])
    if (source := document.source) and start.settings.denoise and not shown.settings.denoise:
        settings = {**(source.content.get("Settings") or {}), "DENOISE": False}  # Or the window turns it on.
        document = replace(document, source=replace(source, content={**source.content, "Settings": settings}))
    return replace(
        shown.with_document(document),
        camera=shown.camera if shown.camera != start.camera and shown.camera in shown.cameras else camera,
        environment=_merged(ENVIRONMENT_GROUPS, stated.environment, start.environment, shown.environment),
        settings=_merged(SETTING_GROUPS, stated.settings, start.settings, shown.settings),
        timing=stated.timing,
    )


def _merged(groups: Groups, stated: Part, start: Part, shown: Part) -> Part:
    changed = _changed(groups, start, shown)
    untouched = [name for flags, fields in groups.items() if flags not in changed for name in fields]
    return replace(shown, **{name: getattr(stated, name) for name in untouched})


def _changed(groups: Groups, start: object, shown: object) -> Collection[tuple[str, ...]]:
    return [
        flags
        for flags, fields in groups.items()
        if any(_choice(getattr(start, name)) != _choice(getattr(shown, name)) for name in fields)
    ]


def _choice(value: object) -> object:
    """A lens whose file has changed on disk is still the same choice."""
    return value.file or value if isinstance(value, Prescription) else value


def _has_flagged_floor(job: Job, shown: Scene) -> bool:
    """Whether it has the floor of `--floor`, and the user has not made that their own by changing it."""
    if job.floor is None or job.floor in job.stated.document.nodes:
        return False
    return shown.document.nodes.get(job.floor) is job.scene.document.nodes.get(job.floor) is not None


def _with_flagged_variant(scene: Scene) -> set[int]:
    return {
        id for id, node in scene.document.nodes.items() if node.model and "VARIANT" in node.model.overruled
    }


def _without_model_options(document: Document) -> Document:
    """Edits name the materials and parts that they start from, so the options that brought those stay."""
    needed = SPACE_OPTIONS + (MATERIAL_OPTIONS if _has_edited_materials(document) else ())
    roots = []
    for node in document.nodes.values():
        if node.model and node.entry:
            stated = {key: value for key, value in node.model.overruled.items() if key not in needed}
            entry = {k: v for k, v in {**node.entry, **stated}.items() if k not in stated or v is not None}
            roots.append(replace(node, entry=entry))
    return document.with_nodes(roots)


def _has_edited_materials(document: Document) -> bool:
    """Whether an object has another material than it came with, or a new object has one of a model's."""
    read = document.source.placed if document.source else {}
    models = {node.model for node in document.nodes.values() if node.model}
    brought = {placed.material.name for model in models for placed in model.objects}
    for node in document.nodes.values():
        if isinstance(new := node.content, SceneObject):
            old = read.get(node.id) or (node.original and node.original.content)
            if (
                old.material is not new.material
                if isinstance(old, SceneObject)
                else new.material.name in brought
            ):
                return True
    return False
