"""Reading the models and the images that the editor asks for, while the window goes on."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ui.editing.files import Result
from ui.panels.dialogs import Dialogs
from ui.panels.file_dialog import FileDialog
from ui.panels.notices import Notices
from ui.session.session import Session
from ui.viewport.inbox import Inbox

log = logging.getLogger(__name__)


class Imports:
    """The editor's `Files`, which are read one after another, in the order they were asked for."""

    def __init__(self, session: Session, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._dialogs = dialogs
        self._inbox = Inbox[Any]("import", notices, dialogs)
        self._waiting: list[Callable[[], None]] = []
        self._folder: Path | None = None  # Of the file that was chosen last.

    @property
    def loading(self) -> bool:
        return self._inbox.loading or bool(self._waiting)

    def choose(self, title: str, suffixes: Sequence[str], chosen: Callable[[Path], object]) -> None:
        def remember(path: Path) -> None:
            self._folder = path.parent
            chosen(path)

        folder = self._folder or Path(self._session.job.source).parent
        self._dialogs.show(FileDialog(title, folder, suffixes, remember))

    def read(self, path: Path, load: Callable[[], Result], take: Callable[[Result], object]) -> None:
        source = self._session.scene.document.source

        def take_if_still_wanted(result: Result) -> None:
            if self._session.scene.document.source is source:
                take(result)
            else:
                log.error("%s: not used, since the scene was replaced while it was read", path)

        self._waiting.append(partial(self._inbox.expect, str(path), load, take_if_still_wanted))

    def frame(self) -> None:
        self._inbox.frame()
        if self._waiting and not self._inbox.loading:
            self._waiting.pop(0)()
