"""From `Camera` and `Cameras` to a scene's cameras."""

import logging
from dataclasses import dataclass
from pathlib import Path

from core.formats.reading import located
from core.formats.scene_json.camera_schema import CameraEntry, ViewEntry
from core.formats.scene_json.keys import KeyChecker
from core.formats.scene_json.schema import SceneFile
from core.scene import Camera

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cameras:
    entry: CameraEntry  # It also says what to render.
    current: Camera
    all: tuple[Camera, ...]
    files: tuple[Path, ...] = ()  # What they were read from, beside the scene file.


def read_cameras(file: SceneFile, path: Path, keys: KeyChecker) -> Cameras:
    entry = keys.entry(CameraEntry, file.camera, "Camera")
    current = _camera(entry, path, "Camera", is_course_file=file.version is None)
    if file.cameras is None:
        return Cameras(entry, current, (current,))
    views = [keys.entry(ViewEntry, value, "Cameras", index) for index, value in enumerate(file.cameras)]
    return Cameras(entry, current, tuple(_camera(v, path, f"Cameras[{i}]") for i, v in enumerate(views)))


def _camera(entry: ViewEntry, path: Path, place: str, is_course_file: bool = False) -> Camera:
    fov_y = entry.fovy or Camera.fov_y
    if is_course_file and entry.fovy and entry.fovy < 90:
        fov_y *= 2
        log.info(
            "%s: without VERSION, FOVY %g is half of a %g degree view; --fovy sets the full angle",
            path,
            entry.fovy,
            fov_y,
        )
    with located(place):
        camera = Camera(
            eye=entry.eye,
            look_at=entry.lookat,
            up=entry.up,
            fov_y=fov_y,
            view_height=entry.view_height,
            lens=entry.lens or ("thin" if entry.aperture > 0 else "pinhole"),
            aperture=entry.aperture,
            focus=entry.focus,
            aspect=entry.aspect,
            name=entry.name,
        )
    if camera.up_is_along_view:
        log.warning("%s: %s.UP: zero or along the view, so a world axis is used instead", path, place)
    return camera
