"""Rendering a video in the window. Like a final render, it borrows the session's renderer."""

import logging
import math
import time
from dataclasses import replace
from importlib.util import find_spec

from core import DeviceError, SceneError
from core.scene.checks import ROUNDING
from core.sequence.frame_renderer import FrameRenderer
from core.sequence.job import SequenceJob
from ui.job.animation_flags import default_sequence_path
from ui.job.results import report_saved_sequence
from ui.panels.dialogs import Answers, Dialogs, Question
from ui.panels.final_dialogs import Order, clock
from ui.panels.notices import Notices
from ui.panels.video_dialogs import VideoDialog, VideoOrder, VideoProgressDialog
from ui.session.pacing import UNATTENDED_SECONDS
from ui.session.session import Session
from ui.terminal.console import count
from ui.viewport.final import offered_sizes
from ui.viewport.picture import Picture

log = logging.getLogger(__name__)

SAMPLES = 64  # Offered at most. A still's would take hours.


class VideoRender:
    """While it is `running`, its `frame` takes the place of all that uses the session."""

    def __init__(self, session: Session, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._notices = notices
        self._dialogs = dialogs
        self._picture = Picture()
        self._order: VideoOrder | None = None  # The latest, from which the next one starts,
        self._source = ""  # if it is of this scene too,
        self._length = 0.0  # and with its frames, if the animation is as long.
        self._job: SequenceJob | None = None

    @property
    def running(self) -> bool:
        return self._job is not None

    def ask(self) -> None:
        session = self._session
        scene = replace(session.scene, settings=session.settings)
        timing = scene.timing
        order = self._order if self._source == session.job.source else None
        if order is None:
            path = default_sequence_path(scene, ".mp4" if find_spec("av") else ".####.png").absolute()
            denoise = session.settings.denoise and session.denoising.is_available
            image = Order(
                session.job.scene.settings.resolution, min(scene.settings.spp, SAMPLES), denoise, path
            )
            order = VideoOrder(image, timing.fps, (0, 0), timing.shutter)
        if order is not self._order or self._length != self._duration:
            whole = range(max(math.ceil(self._duration * order.fps * (1 - ROUNDING)), 1))
            frames = timing.overridden(fps=order.fps).frames or whole
            order = replace(order, frames=(frames[0], frames[-1]))
        self._dialogs.show(VideoDialog(order, offered_sizes(session), scene, self.start, self._dialogs))

    def start(self, order: VideoOrder) -> None:
        session = self._session
        self._order = order
        self._source = session.job.source
        self._length = self._duration
        scene = replace(session.scene, settings=session.settings)
        try:
            sequence = order.sequence(scene, session.playhead.clip_in(scene))
            job = SequenceJob(sequence)
        except (OSError, SceneError) as error:
            self._fail(error)
            return
        if not session.lend_renderer(**vars(sequence.settings)):
            job.close()
            return
        self._job = job
        self._frames = FrameRenderer(sequence, session.renderer, job.missing)
        self._progress = VideoProgressDialog(sequence, job.frames, self.stop)
        self._started_at = time.perf_counter()
        self._has_picture = False
        self._picture.forget()
        self._dialogs.show(self._progress)

    def frame(self) -> None:
        assert self._job
        job = self._job
        try:
            self._work(job)
        except (OSError, SceneError, DeviceError) as error:
            self._end()
            self._fail(error)
        else:
            if job.done:
                self._end()
                self._report(job)
        self._picture.draw()

    def stop(self) -> None:
        if job := self._job:
            self._end()
            log.info("%d of %s are kept. Render it again for the rest.", job.frames, count(job.goal, "frame"))

    def close(self) -> None:
        """Let the threads that write end. This needs no device."""
        if self._job:
            self._job.close()

    @property
    def _duration(self) -> float:
        scene = self._session.scene
        return scene.duration(self._session.playhead.clip_in(scene))

    def _work(self, job: SequenceJob) -> None:
        """The screen shows the last finished frame, and until there is one, the samples so far."""
        renderer, sequence = self._session.renderer, job.sequence
        deadline = time.perf_counter() + UNATTENDED_SECONDS
        while not job.done and time.perf_counter() < deadline:
            before = job.frames
            job.step(self._frames)
            if job.frames > before and (self._picture.is_due or not self._has_picture):
                self._has_picture = True
                if sequence.is_quick:
                    self._picture.show_preview(renderer)
                else:
                    self._picture.show(renderer, denoised=sequence.settings.denoise)
        if not (self._has_picture or sequence.is_quick):
            self._picture.follow(renderer)
        self._progress.progress = job.progress
        self._progress.seconds = time.perf_counter() - self._started_at

    def _end(self) -> None:
        assert self._job
        job, self._job = self._job, None
        job.close()
        self._progress.close()
        self._session.renderer.realtime.forget()
        self._session.take_renderer_back()

    def _report(self, job: SequenceJob) -> None:
        path = job.sequence.path
        report_saved_sequence(job.sequence)
        text = f"{count(job.goal, 'frame')} in {clock(self._progress.seconds)}, at {path.absolute()}"
        self._dialogs.show(Question(f"Saved {path.name}", text, {"Close": None}))

    def _fail(self, error: Exception) -> None:
        log.error("%s", error)
        answers: Answers = {"Try again…": self.ask, "Close": None}
        self._dialogs.show(
            Question("The video is not finished", f"{error}. Finished frames are kept.", answers)
        )
