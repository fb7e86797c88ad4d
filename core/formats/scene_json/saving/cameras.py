"""`Camera` and `Cameras`, as `file` must write them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.errors import SceneError
from core.formats.lenses import LENS_NAMES, SHIPPED_LENSES
from core.formats.scene_json.camera_schema import PLAIN_FIELDS, implied_lens
from core.formats.scene_json.labels import labels
from core.formats.scene_json.saving.entries import Json, updated, without, without_unstated
from core.formats.scene_json.saving.paths import reference
from core.formats.scene_json.settings_schema import IN_CAMERA
from core.scene import Camera, Scene
from core.scene.camera import Lens


def camera_entry(scene: Scene, source: Mapping[str, Any], file: Path) -> Json:
    image = {key: getattr(scene.settings, name) for name, key in IN_CAMERA.items()}
    view = _view_entry(scene.camera, source, file)
    return without_unstated(updated(view, image | {"FILE": scene.output_name}, {"FILE": ""}))


def camera_entries(cameras: Sequence[Camera], sources: Sequence[Json], file: Path) -> list[Json]:
    by_label = dict(zip(labels(source.get("NAME", "") for source in sources), sources, strict=True))
    own_labels = labels(camera.name for camera in cameras)
    return [
        _view_entry(c, by_label.get(label, {}), file) for c, label in zip(cameras, own_labels, strict=True)
    ]


def _view_entry(camera: Camera, source: Mapping[str, Any], file: Path) -> Json:
    values = {
        "EYE": camera.eye,
        "LOOKAT": camera.look_at,
        "UP": list(camera.up),
        "FOVY": camera.fov_y,
        "LENS": _lens_text(camera.lens, file),
        **{name.upper(): getattr(camera, name) for name in PLAIN_FIELDS},
    }
    defaults = {
        "UP": list(Camera.up),
        "FOVY": Camera.fov_y,
        "LENS": implied_lens(camera.aperture, camera.f_number),
        **{name.upper(): getattr(Camera, name) for name in PLAIN_FIELDS},
    }
    return without(updated(source, {"NAME": camera.name} | values, defaults), _superseded(camera))


def _superseded(camera: Camera) -> list[str]:
    """The keys whose place another has taken, and which the reader would object to."""
    is_superseded = {
        "FOVY": camera.real_lens or camera.focal_length,
        "FOCAL_LENGTH": camera.real_lens,
        "APERTURE": camera.real_lens or camera.f_number,
    }
    return [key for key, is_it in is_superseded.items() if is_it]


def _lens_text(lens: Lens, file: Path) -> str:
    if isinstance(lens, str):
        return lens
    if lens.file:
        path = reference(lens.file, file)
        return f"./{path}" if path.lower() in LENS_NAMES else path
    if lens.name not in SHIPPED_LENSES:
        raise SceneError("the lens came from no file, so a scene file cannot refer to it")
    return lens.name
