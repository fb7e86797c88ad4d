"""Telling what the user has changed in the window from what the flags have set. A flag is for one run."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from core import RenderSettings, Scene, SceneError
from core.scene import Camera, Environment
from core.scene.lens import Prescription
from core.scene.origin import Origin
from core.settings import DEPTHS, SETTINGS
from ui.job.job import Job

Part = TypeVar("Part", Camera, Environment, RenderSettings)
Groups = Mapping[tuple[str, ...], tuple[str, ...]]  # Flags, and the fields that they set as one.

CAMERA_GROUPS: Groups = {
    ("camera",): ("eye", "look_at", "up", "aspect", "name"),
    ("fovy", "focal_length"): ("fov_y", "focal_length", "view_height"),
    ("shift",): ("shift",),
    ("lens", "aperture", "f_number"): ("lens", "aperture", "f_number"),
    **{
        (name,): (name,) for name in ("sensor_height", "blades", "blade_rotation", "focus", "units_per_meter")
    },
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
    return flags


def without_flags(job: Job, shown: Scene) -> Scene:
    """The scene as its file states it, with what the user has changed since it was opened or saved."""
    start, stated = job.scene, job.stated
    try:
        camera = _merged(CAMERA_GROUPS, stated.camera, start.camera, shown.camera)
    except SceneError:  # The change needs the flags, as a near focus may need another lens.
        camera = shown.camera
    origin = shown.origin and _without_model_options(shown.origin, shown)
    if origin and start.settings.denoise and not shown.settings.denoise:  # The window would turn it on again.
        settings = {**(origin.content.get("Settings") or {}), "DENOISE": False}
        origin = replace(origin, content={**origin.content, "Settings": settings})
    return replace(
        shown,
        camera=shown.camera if shown.camera != start.camera and shown.camera in shown.cameras else camera,
        environment=_merged(ENVIRONMENT_GROUPS, stated.environment, start.environment, shown.environment),
        settings=_merged(SETTING_GROUPS, stated.settings, start.settings, shown.settings),
        origin=origin,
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


def _without_model_options(origin: Origin, shown: Scene) -> Origin:
    """Edits name the materials that they start from, so the options that brought those stay with them."""
    pairs = zip(origin.objects, shown.objects, strict=True)
    is_edited = any(old.material is not new.material for old, new in pairs)
    needed = SPACE_OPTIONS + (MATERIAL_OPTIONS if is_edited else ())
    entries = [
        {**stated, **{key: loaded[key] for key in needed if key in loaded}}
        for stated, loaded in zip(origin.stated_objects, origin.content["Objects"], strict=True)
    ]
    return replace(origin, content={**origin.content, "Objects": entries})
