"""Reading a file for a viewport that has a scene already, whose edits no other file may take down."""

import logging
from collections.abc import Callable
from typing import Generic

from imgui_bundle import imgui

from core import SceneError
from ui.panels.dialogs import Dialogs
from ui.panels.notices import Notices
from ui.viewport.loading import Loading, Result

log = logging.getLogger(__name__)


class Inbox(Generic[Result]):
    """Holds one file of a kind while it is read. A failure is shown until the next has been read."""

    def __init__(self, kind: str, notices: Notices, dialogs: Dialogs) -> None:
        self._kind = kind
        self._notices = notices
        self._dialogs = dialogs
        self._next: tuple[Loading[Result], Callable[[Result], object]] | None = None
        self._problem = ""

    @property
    def loading(self) -> bool:
        return self._next is not None

    def expect(self, source: str, load: Callable[[], Result], take: Callable[[Result], object]) -> None:
        """`frame` will pass what `load` reads to `take`. It supersedes a file that is still being read."""
        self._next = Loading(source, load), take

    def frame(self) -> None:
        """Hand over what has been read, once no dialog or widget is in use."""
        if not self._next:
            return
        loading, take = self._next
        self._notices.add(loading.status, topic=self._kind)
        if not loading.done or self._dialogs.current or imgui.is_any_item_active():
            return
        self._next = None
        self._notices.withdraw(self._kind)
        self._notices.withdraw(self._problem)
        try:
            result = loading.result()
        except Exception as error:
            self._problem = _describe(error, loading.source)
            log.error("%s", self._problem)
        else:
            take(result)


def _describe(error: Exception, source: str) -> str:
    if isinstance(error, SceneError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{source} does not fit in memory."
    return f"{source} could not be read: {error!r}"
