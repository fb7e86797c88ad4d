"""A final render. It borrows the session's renderer, since a large scene does not fit on the device twice."""

import logging
import math
from dataclasses import replace
from pathlib import Path

from core import DeviceError, SceneError
from core.formats.destination import Destination, Ending, unused
from core.formats.inputs import require_not_an_input
from ui.job.outputs import DEFAULT_FOLDER, spare_folders
from ui.job.results import save_image
from ui.panels.dialogs import Action, Dialogs, Question
from ui.panels.file_dialog import IMAGE_FORMATS, SaveFileDialog
from ui.panels.final_dialogs import FinishedDialog, Order, OrderDialog, ProgressDialog
from ui.panels.notices import Notices
from ui.session.pacing import UNATTENDED_SECONDS, Pacer
from ui.session.session import Session
from ui.terminal.console import count
from ui.viewport.picture import Picture

log = logging.getLogger(__name__)


class FinalRender:
    """While it is `running`, its `frame` takes the place of all that uses the session.

    A finished one has given the renderer back, but counts as running until the user dismisses its picture.
    """

    def __init__(self, session: Session, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._notices = notices
        self._dialogs = dialogs
        self._order: Order | None = None  # The latest, from which the next one starts,
        self._source = ""  # if it is of this scene too.
        self._destination: Destination | None = None
        self._progress: ProgressDialog | None = None
        self._finished: FinishedDialog | None = None
        self._pacer = Pacer()
        self._picture = Picture()
        self._afterwards: Action | None = None

    @property
    def running(self) -> bool:
        return self._progress is not None or self._finished is not None

    @property
    def tracing(self) -> bool:
        """It pauses while the user is asked something."""
        return self._progress is not None and self._dialogs.current is self._progress

    @property
    def path(self) -> Path | None:
        """Where the one that is under way goes."""
        return self._order.path if self._order and self._progress else None

    @property
    def resolution(self) -> tuple[int, int]:
        """The size that the next one is offered at."""
        if self._order and self._source == self._session.job.source:
            return self._order.resolution
        return self._session.job.scene.settings.resolution

    def ask(self) -> None:
        session, settings = self._session, self._session.job.scene.settings
        path = DEFAULT_FOLDER / f"{Path(session.job.source).stem}.png"
        spp, denoise = session.settings.spp, session.settings.denoise and session.denoising.is_available
        order = Order(settings.resolution, spp, denoise, unused(path).absolute())
        if self._order and self._source == session.job.source:
            order = self._order
        scene = replace(session.scene, settings=session.settings)
        self._dialogs.show(OrderDialog(order, offered_sizes(session), scene, self.start, self._dialogs))

    def start(self, order: Order) -> None:
        self._order = order
        self._source = self._session.job.source
        self._destination = Destination(order.path)
        if self._session.lend_renderer(resolution=order.resolution, spp=order.spp, denoise=order.denoise):
            adaptive = self._session.settings.is_adaptive
            self._pacer = Pacer()
            self._progress = ProgressDialog(order, self.cancel, adaptive=adaptive)
            self._picture.forget()
            self._dialogs.show(self._progress)

    def cancel(self, then: Action | None = None) -> None:
        """Offer to keep what there is. `then` follows unless the user goes on rendering."""
        self._afterwards = then
        if samples := self._session.renderer.samples:
            answers = {"Save it": self._save, "Discard it": self._end, "Go on": self._go_on}
            text = f"The image has {count(samples, 'sample')} so far."
            self._dialogs.show(Question("Stop rendering?", text, answers))
        else:
            self._end()

    def dismiss(self) -> None:
        """Take a finished image off the screen, if there is one."""
        if self._finished:
            self._finished.close()
        self._finished = None

    def frame(self) -> None:
        renderer = self._session.renderer
        if self._progress and self.tracing:
            if renderer.done:
                self._save()
            else:
                self._trace(self._progress)
        self._picture.draw()

    def _trace(self, progress: ProgressDialog) -> None:
        renderer = self._session.renderer
        try:
            pixels = math.prod(renderer.settings.resolution)
            progress.seconds += self._pacer.trace(renderer, pixels, UNATTENDED_SECONDS)
            progress.progress = renderer.progress
            progress.goal = renderer.goal
            self._picture.follow(renderer)
        except DeviceError as error:
            log.error("%s", error)
            self.cancel()

    def _go_on(self) -> None:
        self._afterwards = None

    def _save(self, elsewhere: Path | None = None) -> None:
        assert self._order
        assert self._destination
        renderer = self._session.renderer
        destination = Destination(elsewhere) if elsewhere else self._destination
        path = destination.path
        try:
            require_not_an_input(path, renderer.scene)
            self._picture.show(renderer, denoised=renderer.settings.denoise)
            path = save_image(renderer, destination, Ending.FINISHED if renderer.done else Ending.INTERRUPTED)
        except (OSError, SceneError, DeviceError) as error:
            log.error("%s", error)
            self._rescue(path, str(error))
        else:
            self._order = replace(self._order, path=destination.path)
            self._notices.add(f"Saved {path.absolute()}", topic="save")
            if self._progress and renderer.done and not self._afterwards:
                saved = replace(self._order, path=path)
                self._finished = FinishedDialog(saved, renderer.samples, self._progress.seconds, self.dismiss)
                self._dialogs.show(self._finished)
            self._end()

    def _rescue(self, path: Path, problem: str) -> None:
        """The image stays until it is saved or discarded. Cancelling the file dialog leads back here."""

        def choose() -> None:
            def save(elsewhere: Path) -> None:
                question.close()
                self._save(elsewhere)

            question.closed = False
            self._dialogs.show(question)
            spare = spare_folders()[0] / path.name
            self._dialogs.show(SaveFileDialog("Save the image", spare, IMAGE_FORMATS, save, self._dialogs))

        answers = {"Save it elsewhere…": choose, "Discard it": self._end, "Try again": self._save}
        question = Question("The image was not saved", problem, answers)
        self._dialogs.show(question)

    def _end(self) -> None:
        if self._progress:
            self._progress.close()
        self._progress = None
        self._session.take_renderer_back()
        if self._finished:  # The picture may stay all night.
            self._session.renderer.rest()
        afterwards, self._afterwards = self._afterwards, None
        if afterwards:
            afterwards()


def offered_sizes(session: Session) -> dict[tuple[int, int], str]:
    width, height = session.settings.resolution
    return {
        session.job.scene.settings.resolution: "The scene's",
        (width, height): "The window's",
        (2 * width, 2 * height): "Twice the window's",
    }
