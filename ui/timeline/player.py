"""The clock of the viewport's animation."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from core import SceneError
from core.scene import Camera
from ui.job.animation_flags import moves_more_than_the_camera
from ui.session.session import Session

LONGEST_STEP = 1.0  # Seconds in one frame, so that a stall does not skip the whole animation.


class Player:
    """It plays in real time, and so leaves out the frames that the device is too slow for."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.loops = True
        self._known: object = None  # What `_has_moving_camera` was found for.
        self._has_moving_camera = False

    @property
    def time(self) -> float:
        return self._session.playhead.time or 0.0

    @property
    def is_playing(self) -> bool:
        return self._session.playhead.is_playing

    @property
    def span(self) -> tuple[float, float]:
        """The seconds at which playing starts and ends."""
        scene = self._session.scene
        if frames := scene.timing.frames:
            return frames.start / scene.timing.fps, frames.stop / scene.timing.fps
        return 0.0, scene.duration(self._session.playhead.clip_in(scene))

    @property
    def has_moving_camera(self) -> bool:
        if (key := (self._session.scene.document, self._session.playhead.clip)) != self._known:
            self._known = key
            self._has_moving_camera = self._animated_camera() is not None
        return self._has_moving_camera

    def advance(self, seconds: float) -> None:
        if not self.is_playing:
            return
        start, end = self.span
        time = self.time + min(seconds, LONGEST_STEP)
        if time < end:
            self._change(time=time)
        elif self.loops and start < end:
            self._change(time=start + (time - start) % (end - start))
        else:
            self._change(time=end, is_playing=False)

    def toggle(self) -> None:
        """Pause on a whole frame, or play. If only the camera moves, there is nothing else to watch."""
        if self.is_playing:
            self.seek(self.nearest_frame(self.time))
            return
        if not moves_more_than_the_camera(self._session.scene):
            self.follow_camera(True)
        start, end = self.span
        self._change(time=self.time if start <= self.time < end else start, is_playing=start < end)

    def seek(self, seconds: float) -> None:
        self._change(time=seconds, is_playing=False)

    def step(self, frames: int) -> None:
        self.seek(max(self.nearest_frame(self.time + frames / self._session.scene.timing.fps), 0.0))

    def stop(self) -> None:
        """Show the scene at rest."""
        self._change(time=None, is_playing=False, follows_camera=True)

    def choose(self, clip: str) -> None:
        self._change(clip=clip, time=0.0)

    def follow_camera(self, follows: bool) -> None:
        """Without following, the view stays where the camera has brought it."""
        session = self._session
        camera = self._animated_camera() if follows else session.camera
        session.set_playhead(replace(session.playhead, follows_camera=follows), camera)

    def nearest_frame(self, seconds: float) -> float:
        fps = self._session.scene.timing.fps
        return round(seconds * fps) / fps

    def _change(self, **changes: Any) -> None:
        """Moving objects have kernels of their own, for which a playhead that stands waits."""
        session = self._session
        if self.is_playing or changes["time"] is None or not moves_more_than_the_camera(session.scene):
            session.kernels.cancel("playhead")
            self._change_now(**changes)
        else:
            session.kernels.when_ready("animation", partial(self._change_now, **changes), topic="playhead")

    def _change_now(self, **changes: Any) -> None:
        session = self._session
        if not session.set_playhead(replace(session.playhead, **changes)):  # It has said why.
            session.playhead = replace(session.playhead, is_playing=False)

    def _animated_camera(self) -> Camera | None:
        """A model's camera moves only from its own place, so the user's view may not be that camera."""
        session, scene = self._session, self._session.scene
        clip = session.playhead.clip_in(scene)
        for camera in (scene.camera, session.job.scene.camera):
            with suppress(SceneError):  # Playing it says why it cannot be played.
                if replace(scene, camera=camera).at(self.time, clip).camera is not camera:
                    return camera
        return None
