"""`Camera` and `Cameras`, as `file` must write them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.formats.scene_json.labels import labels
from core.formats.scene_json.saving.entries import Json, updated
from core.formats.scene_json.settings_schema import IN_CAMERA
from core.scene import Camera, Scene


def camera_entry(scene: Scene, source: Mapping[str, Any], file: Path) -> Json:
    image = {key: getattr(scene.settings, name) for name, key in IN_CAMERA.items()}
    return updated(_view_entry(scene.camera, source, file), image | {"FILE": scene.output_name}, {"FILE": ""})


def camera_entries(cameras: Sequence[Camera], sources: Sequence[Json], file: Path) -> list[Json]:
    by_label = dict(zip(labels(source.get("NAME", "") for source in sources), sources, strict=True))
    own_labels = labels(camera.name for camera in cameras)
    return [
        _view_entry(c, by_label.get(label, {}), file) for c, label in zip(cameras, own_labels, strict=True)
    ]


def _view_entry(camera: Camera, source: Mapping[str, Any], file: Path) -> Json:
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
