"""From `Camera` and `Cameras` to a scene's cameras."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from core.errors import located
from core.formats.lenses import find_lens
from core.formats.references import beside
from core.formats.scene_json.camera_schema import PLAIN_FIELDS, ViewEntry
from core.formats.scene_json.file_schema import SceneFile
from core.scene.camera import UNSTATED_LENS, UNUSED_BY_A_REAL_LENS, Camera, Lens
from core.scene.checks import LARGEST
from core.util.text import logger

log = logger(__name__)


def read_cameras(file: SceneFile, path: Path) -> tuple[Camera, tuple[Camera, ...]]:
    """The current one, and all that there are to choose from."""
    current = _camera(file.camera, path, "Camera", is_course_file=file.version is None)
    if file.cameras is None:
        return current, (current,)
    return current, tuple(_camera(view, path, f"Cameras[{i}]") for i, view in enumerate(file.cameras))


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
    with located(f"{place}.LENS"):
        lens = _lens(entry, path)
    plain: dict[str, Any] = {name: getattr(entry, name) for name in PLAIN_FIELDS} | {"focus": LARGEST}
    with located(place):
        camera = Camera(eye=entry.eye, look_at=entry.lookat, up=entry.up, fov_y=fov_y, lens=lens, **plain)
    with located(f"{place}.{'FOCUS' if entry.focus else 'LOOKAT'}"):  # Apart, to name the key.
        camera = replace(camera, focus=entry.focus)
    for name, instead in UNUSED_BY_A_REAL_LENS.items():
        if camera.real_lens and getattr(entry, name):
            log.warning(
                "%s: %s.%s: a real lens has its own; see %s", path, place, name.upper(), instead.upper()
            )
    if camera.up_is_along_view:
        log.warning("%s: %s.UP: zero or along the view, so a world axis is used instead", path, place)
    return camera


def _lens(entry: ViewEntry, path: Path) -> Lens:
    if entry.lens is None:
        return UNSTATED_LENS
    return find_lens(entry.lens, beside(path, entry.lens))
