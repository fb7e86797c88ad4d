"""Changing the lens of the viewport's camera. A change that fails is reported, and the old lens stays."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from core import SceneError
from core.formats.lenses import SHIPPED_LENSES, load_lens, shipped_lens
from core.scene.camera import IDEAL_LENSES, Camera, Lens
from ui.panels.dialogs import Dialogs
from ui.panels.file_dialog import FileDialog
from ui.session.session import Session

log = logging.getLogger(__name__)

LENS_SUFFIXES = (".dat", ".lens", ".txt")
FIRST_APERTURE = 0.02  # Of the focus distance: enough blur to see that the lens has changed.


def lenses_on_offer(session: Session) -> list[Lens]:
    """Those with names, and those from files that any of the scene's cameras has."""
    cameras = (session.job.scene.camera, *session.scene.cameras, session.scene.camera)
    return [*IDEAL_LENSES, *map(shipped_lens, SHIPPED_LENSES), *(camera.lens for camera in cameras)]


def use_lens(session: Session, lens: Lens) -> None:
    try:
        camera = _fitted(session.scene.camera, lens)
    except SceneError as error:
        log.error("%s", error)
        return
    session.set_scene(session.scene.seen_by(camera))


def ask_for_lens(session: Session, dialogs: Dialogs) -> None:
    """The dialog starts beside the present lens, or else beside the scene's file."""
    beside = [*session.scene.camera.files, Path(session.job.source)][0]
    dialogs.show(FileDialog("Load a lens", beside.parent, LENS_SUFFIXES, partial(_use_file, session)))


def _use_file(session: Session, path: Path) -> None:
    try:
        use_lens(session, load_lens(path))
    except SceneError as error:
        log.error("%s", error)


def _fitted(camera: Camera, lens: Lens) -> Camera:
    """A thin lens starts with an opening, and a real one opens no further than it can."""
    if lens == "thin" and not camera.aperture_radius:
        camera = replace(camera, aperture=FIRST_APERTURE * camera.focus_distance)
    if not isinstance(lens, str) and camera.f_number and camera.f_number < lens.widest_f_number:
        camera = replace(camera, f_number=None)
    return camera.with_lens(lens)
