"""Leaving the viewport, once neither a final render nor an edit would be lost."""

from functools import partial

from ui.panels.dialogs import Action, Dialogs, Question
from ui.session.session import Session
from ui.viewport.final import FinalRender
from ui.viewport.opening import Opener
from ui.viewport.saving import Saver
from ui.viewport.video import VideoRender


class Exit:
    def __init__(
        self,
        session: Session,
        opener: Opener,
        final: FinalRender,
        video: VideoRender,
        saver: Saver,
        dialogs: Dialogs,
    ) -> None:
        self.taken = False
        self._session = session
        self._opener = opener
        self._final = final
        self._video = video
        self._saver = saver
        self._dialogs = dialogs

    def quit(self) -> None:
        self._when_safe(self._take)

    def save_and_quit(self) -> None:
        self._when_safe(self._save)

    def _save(self) -> None:
        """The image may take a while to have a sample, and the user may edit on meanwhile."""
        given_up = self._session.scene
        self._saver.request_render(then=partial(self._opener.unless_unsaved, self._take, given_up))

    def _take(self) -> None:
        self.taken = True

    def _when_safe(self, leave: Action) -> None:
        """An open question is answered first."""
        self._video.stop()  # Its frames are kept.
        self._final.dismiss()
        if self._final.tracing:
            self._final.cancel(then=partial(self._when_safe, leave))
        elif not self._final.running and not isinstance(self._dialogs.current, Question):
            self._opener.unless_unsaved(leave)
