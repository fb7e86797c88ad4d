"""Screenshots, from the user's wish to a file. No failure on the way loses the image."""

import logging
from pathlib import Path

from core import SceneError
from ui.notices import Notices
from ui.outputs import check_image_suffix, spare_folders
from ui.panels.save_dialog import SaveDialog
from ui.results import save_image
from ui.viewport.session import Session

log = logging.getLogger(__name__)


class Saver:
    """Saves once the full-size image has a whole sample, and asks for another place if that fails."""

    def __init__(self, session: Session, notices: Notices) -> None:
        self.may_quit = False  # The user asked to save and quit, and the image is safe.
        self._session, self._notices = session, notices
        self._dialog = SaveDialog()
        self._wanted = self._then_quit = False
        self._chosen: Path | None = None  # In the dialog. Later images go there too.

    def request(self, *, then_quit: bool = False) -> None:
        self._wanted = True
        self._then_quit |= then_quit

    def frame(self) -> None:
        """Draw the dialog if it is open, and save if that is wanted and possible."""
        if chosen := self._dialog.draw():
            self._chosen = chosen
            self.request()
        if self._wanted and self._session.samples:
            self._save()
        elif self._wanted:
            self._notices.add("Saving once the first sample is whole.", topic="save")

    def _save(self) -> None:
        then_quit, self._wanted, self._then_quit = self._then_quit, False, False
        session = self._session
        usual = session.job.outputs.image_path(session.scene, session.samples)
        path = self._chosen or usual
        try:
            check_image_suffix(path)
            path = save_image(session.renderer, path, overwrite=False)
        except (OSError, SceneError) as error:
            log.error("%s", error)
            self._notices.withdraw("save")
            self._dialog.ask(str(error), spare_folders()[0] / usual.name)
        else:
            self._notices.add(f"Saved {path.absolute()}", topic="save")
            self.may_quit = then_quit
