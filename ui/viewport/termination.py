"""Saving the image when a signal ends the viewport. Nobody is there to answer a question."""

import logging
from pathlib import Path

from core import DeviceError, Renderer, SceneError
from ui.job.outputs import spare_folders
from ui.job.results import save_new_image
from ui.session.session import Session
from ui.viewport.final import FinalRender
from ui.viewport.saving import Saver

log = logging.getLogger(__name__)


def save_unattended(session: Session, final: FinalRender, saver: Saver) -> None:
    """The final render so far, if one is under way, and else the window's image once it has a sample."""
    if final.running and final.path:
        path = final.path
    else:
        while not (session.samples or session.finished):
            session.trace()
        path = saver.path
    if session.renderer.samples:
        _save_somewhere(session.renderer, path)


def _save_somewhere(renderer: Renderer, path: Path) -> None:
    for folder in (path.parent, *spare_folders()):
        try:
            save_new_image(renderer, folder / path.name)
        except (OSError, SceneError, DeviceError) as error:
            log.error("%s", error)
        else:
            return
