"""The keys of `Settings`, which follow from the fields of `RenderSettings`."""

from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from core.formats.scene_json.camera_schema import CameraEntry
from core.formats.scene_json.choices import AnyCase
from core.formats.scene_json.entry import Entry, Switch
from core.formats.validation import Number, Whole, Within
from core.settings import OF_THE_JOB, SETTINGS, RenderSettings, Setting

IN_CAMERA = {"resolution": "RES", "spp": "ITERATIONS", "depth": "DEPTH"}
DEFAULTS = {name: getattr(RenderSettings, name) for name in SETTINGS if name not in (*IN_CAMERA, *OF_THE_JOB)}


def _type(setting: Setting, default: Any) -> Any:
    if setting.choices:
        return Annotated[Literal[setting.choices], AnyCase]
    if isinstance(default, bool):
        return Switch
    if isinstance(default, str):
        return str
    if setting.limits and isinstance(default, float):
        return Annotated[Number, Within(*setting.limits)]
    low, high = setting.limits or (None, None)
    return Annotated[Whole if isinstance(default, int) else Number, Field(ge=low, le=high)]


_FIELDS: dict[str, Any] = {name: (_type(SETTINGS[name], value), value) for name, value in DEFAULTS.items()}


class SettingsEntry(create_model("Fields", __base__=Entry, **_FIELDS)):  # type: ignore[misc]
    """A class, so that it can annotate a field."""


def render_settings(camera: CameraEntry, settings: SettingsEntry) -> RenderSettings:
    return RenderSettings(
        **{name: getattr(camera, key.lower()) for name, key in IN_CAMERA.items()},
        **{name: getattr(settings, name) for name in DEFAULTS},
    )
