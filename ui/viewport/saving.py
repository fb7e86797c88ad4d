"""Screenshots, from the user's wish to a file. No failure on the way loses the image."""

import logging
from pathlib import Path

from imgui_bundle import imgui

from core import DeviceError, SceneError
from core.formats.destination import Destination, Ending
from core.formats.inputs import require_not_an_input
from ui.job.outputs import check_image_suffix, spare_folders
from ui.job.results import save_image, save_new_image
from ui.panels.dialogs import Action, Dialogs, Prompt
from ui.panels.file_dialog import IMAGE_FORMATS, SaveFileDialog, typed_path
from ui.panels.notices import Notices
from ui.session.session import Session

log = logging.getLogger(__name__)


class Saver:
    """Saves once the full-size image has a whole sample, and asks for another place if that fails."""

    def __init__(self, session: Session, notices: Notices, dialogs: Dialogs) -> None:
        self._session, self._notices, self._dialogs = session, notices, dialogs
        self._wanted = False
        self._then: Action | None = None
        self._instead: Path | None = None  # Of the usual place, after that failed.
        self._once: Path | None = None  # For the next image only. The user has agreed to overwrite it.
        self._suffix = ""  # If the user has chosen a format.

    @property
    def path(self) -> Path:
        """Where an image would go now."""
        session = self._session
        path = self._instead or session.job.outputs.image_path(session.scene, session.samples)
        return path.with_suffix(self._suffix) if self._suffix else path

    def request(self, *, then: Action | None = None) -> None:
        """`then` follows once the image is safe."""
        self._wanted, self._then = True, then or self._then

    def ask_where(self) -> None:
        self._dialogs.show(
            SaveFileDialog("Save the image", self.path, IMAGE_FORMATS, self._save_once, self._dialogs)
        )

    def draw_format_menu(self) -> None:
        if imgui.begin_menu("Image format"):
            for suffix in (".png", ".jpg", ".exr"):
                if imgui.menu_item_simple(IMAGE_FORMATS[suffix], selected=suffix == self.path.suffix.lower()):
                    self._suffix = suffix
            imgui.end_menu()

    def frame(self) -> None:
        """Save, if that is wanted and possible."""
        if self._wanted and self._session.samples:
            self._save()
        elif self._wanted:
            self._notices.add("Saving once the first sample is whole.", topic="save")

    def _save(self) -> None:
        then, self._wanted, self._then = self._then, False, None
        once, self._once = self._once, None
        path = once or self.path
        try:
            if once:
                require_not_an_input(path, self._session.scene)
                path = save_image(self._session.renderer, Destination(path), Ending.FINISHED)
            else:
                path = save_new_image(self._session.renderer, path)
        except (OSError, SceneError, DeviceError) as error:
            log.error("%s", error)
            self._notices.withdraw("save")
            problem = f"{error}\nIt is still here. Save it somewhere else:"
            spare = str(spare_folders()[0] / path.name)
            self._dialogs.show(
                Prompt("The image was not saved", spare, self._save_instead, verb="Save", problem=problem)
            )
        else:
            self._notices.add(f"Saved {path.absolute()}", topic="save")
            if then:
                then()

    def _save_once(self, path: Path) -> None:
        self._once = path
        self.request()

    def _save_instead(self, text: str) -> str | None:
        try:
            check_image_suffix(typed_path(text))
        except SceneError as error:
            log.error("%s", error)
            return str(error)
        self._instead, self._suffix = typed_path(text), ""
        self.request()
        return None
