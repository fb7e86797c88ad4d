"""`Settings` and `Environment`."""

from collections.abc import Mapping
from typing import Any

from core.formats.scene_json.saving.entries import Json, updated, without_unstated
from core.formats.scene_json.saving.paths import Paths
from core.formats.scene_json.settings_schema import DEFAULTS
from core.scene import Environment, EnvironmentMap, Sky, Studio
from core.settings import RenderSettings, Unstated


def settings_entry(settings: RenderSettings, source: Mapping[str, Any]) -> Json:
    values = {name.upper(): getattr(settings, name) for name in DEFAULTS}
    implied = {name.upper(): value for name, value in DEFAULTS.items() if not isinstance(value, Unstated)}
    return without_unstated(updated(source, values, implied))


def environment_entry(environment: Environment, source: Mapping[str, Any], paths: Paths) -> Json:
    defaults: Json = {"FILE": None, "RGB": None, "SKY": None, "STUDIO": False, "STRENGTH": 1, "ROTATION": 0}
    values = defaults | {"STRENGTH": environment.strength, "ROTATION": environment.rotation}
    match environment.source:
        case EnvironmentMap() as image:
            values["FILE"] = paths.to(paths.assets.panorama(image))
        case Sky(sun_elevation=elevation, sun_azimuth=azimuth):
            values["SKY"] = (source.get("SKY") or {}) | {"SUN_ELEVATION": elevation, "SUN_AZIMUTH": azimuth}
        case Studio():
            values["STUDIO"] = True
        case color if any(color):
            values["RGB"] = color
    return updated(source, values, defaults)
