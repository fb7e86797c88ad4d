"""`Camera`, `Cameras`, `Settings` and `Environment`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.errors import SceneError
from core.formats.scene_json.labels import labels
from core.formats.scene_json.saving.entries import Json, updated
from core.formats.scene_json.saving.paths import reference
from core.formats.scene_json.settings_schema import DEFAULTS, IN_CAMERA
from core.scene import Camera, Environment, EnvironmentMap, Scene, Sky
from core.settings import RenderSettings


def camera_entry(scene: Scene, source: Mapping[str, Any]) -> Json:
    image = {key: getattr(scene.settings, name) for name, key in IN_CAMERA.items()}
    return updated(_view_entry(scene.camera, source), image | {"FILE": scene.output_name}, {"FILE": ""})


def camera_entries(cameras: Sequence[Camera], sources: Sequence[Json]) -> list[Json]:
    by_label = dict(zip(labels(source.get("NAME", "") for source in sources), sources, strict=True))
    own_labels = labels(camera.name for camera in cameras)
    return [_view_entry(c, by_label.get(label, {})) for c, label in zip(cameras, own_labels, strict=True)]


def _view_entry(camera: Camera, source: Mapping[str, Any]) -> Json:
    values = {
        "NAME": camera.name,
        "EYE": camera.eye,
        "LOOKAT": camera.look_at,
        "UP": list(camera.up),
        "FOVY": camera.fov_y,
        "VIEW_HEIGHT": camera.view_height,
        "ASPECT": camera.aspect,
        "LENS": camera.lens,
        "APERTURE": camera.aperture,
        "FOCUS": camera.focus,
    }
    lens = "thin" if camera.aperture > 0 else "pinhole"
    defaults = {"NAME": "", "UP": list(Camera.up), "FOVY": Camera.fov_y, "LENS": lens, "APERTURE": 0}
    return updated(source, values, defaults | dict.fromkeys(("VIEW_HEIGHT", "ASPECT", "FOCUS")))


def settings_entry(settings: RenderSettings, source: Mapping[str, Any]) -> Json:
    values = {name.upper(): getattr(settings, name) for name in DEFAULTS}
    return updated(source, values, {name.upper(): default for name, default in DEFAULTS.items()})


def environment_entry(environment: Environment, source: Mapping[str, Any], file: Path) -> Json:
    defaults: Json = {"FILE": None, "RGB": None, "SKY": None, "STRENGTH": 1, "ROTATION": 0}
    values = defaults | {"STRENGTH": environment.strength, "ROTATION": environment.rotation}
    match environment.source:
        case EnvironmentMap(file=Path() as image):
            values["FILE"] = reference(image, file)
        case EnvironmentMap():
            raise SceneError("the environment map came from no file, so a scene file cannot refer to it")
        case Sky(sun_elevation=elevation, sun_azimuth=azimuth):
            values["SKY"] = (source.get("SKY") or {}) | {"SUN_ELEVATION": elevation, "SUN_AZIMUTH": azimuth}
        case color if any(color):
            values["RGB"] = color
    return updated(source, values, defaults)
