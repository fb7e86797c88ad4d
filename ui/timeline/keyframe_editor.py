"""Making camera moves and keys. Each is an edit of the scene, and so can be undone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from core import Scene
from core.scene import Camera
from core.scene.arrays import Floats
from core.scene.authoring import camera_moves, keying
from core.scene.authoring.camera_moves import View
from core.scene.authoring.keying import SAME_TIME
from core.scene.shapes import bounds_of
from ui.editing.editor import Editor
from ui.editing.pointing import middle_of_view
from ui.session.session import Session
from ui.timeline.player import Player

LEG_SECONDS = 3.0  # From the end of a path to a view that is added to it.
SMOOTHING = 0.4  # Seconds.


class KeyframeEditor:
    def __init__(self, session: Session, editor: Editor, player: Player) -> None:
        self._session = session
        self._editor = editor
        self._player = player
        self.smoothing = SMOOTHING
        self.recording: list[View] | None = None  # The flight that is being recorded.
        self._flight: list[View] = []  # The last one, as it was flown,
        self._flight_tracks: object = None  # and the tracks that were made of it.
        self._added_at: float | None = None  # The time of the view that was keyed last.
        self._views: list[View] = []
        self._views_source: object = None

    @property
    def views(self) -> list[View]:
        """The keys of the camera path."""
        scene = self._session.scene
        if scene.document.own_clips is not self._views_source:
            self._views_source = scene.document.own_clips
            self._views = camera_moves.path_views(scene)
        return self._views

    @property
    def selection_times(self) -> list[float]:
        return keying.key_times(self._session.scene.document, self._editor.selected.ids)

    @property
    def has_camera_move(self) -> bool:
        return bool(camera_moves.camera_tracks(self._session.scene))

    @property
    def has_flight(self) -> bool:
        """Whether the camera path is still the flight that was recorded last."""
        return camera_moves.camera_tracks(self._session.scene) == self._flight_tracks

    # Whole camera moves. Each plays once it is made.

    def make_turntable(self, seconds: float) -> None:
        """Circle the selected objects, or else the subject, or from within that whatever is in the middle."""
        session = self._session
        view = session.scene.seen_by(session.camera)
        selected = self._editor.selected_objects()
        center: Floats | None = None
        if camera_moves.subject_box(selected or view.objects, view.camera) is None:
            if selected:
                low, high = bounds_of(selected)
                center = (low + high) / 2
            elif session.kernels.is_ready("picking"):
                center, _ = middle_of_view(session.renderer)
        self._move(lambda _: camera_moves.with_turntable(view, seconds, center, subject=selected), plays=True)

    def make_path(self, cameras: Sequence[Camera], seconds: float) -> None:
        self._move(lambda scene: camera_moves.with_camera_path(scene, cameras, seconds), plays=True)

    def remove_camera_move(self) -> None:
        self._editor.draft.edit(camera_moves.without_camera_move)

    # Recording.

    def start_recording(self) -> None:
        self._player.follow_camera(False)
        self._player.seek(0.0)
        self.recording = [(0.0, self._session.camera)]

    def record(self, seconds: float) -> None:
        """Take the view, after so long. The clock starts when the camera first moves."""
        if self.recording is None:
            return
        time, last = self.recording[-1]
        if time or self._session.camera != last:
            self.recording.append((time + seconds, self._session.camera))
            self._session.set_playhead(replace(self._session.playhead, time=time + seconds))

    def stop_recording(self) -> bool:
        """Returns whether the camera has moved. The time since it came to rest is left out."""
        views = self.recording or []
        self.recording = None
        while len(views) > 1 and views[-1][1] == views[-2][1]:
            views.pop()
        if len(views) < 2:
            return False
        self._flight = views
        self.smooth(self.smoothing, plays=True)
        return True

    def smooth(self, smoothing: float, *, plays: bool = False) -> None:
        self.smoothing = smoothing
        self._move(lambda scene: camera_moves.with_flight(scene, self._flight, smoothing), plays=plays)
        self._flight_tracks = camera_moves.camera_tracks(self._session.scene)

    # Single keys.

    def key_view(self) -> float:
        """Key the view at the playhead, and give the time. Straight after the last key, it adds a leg."""
        time = self._player.nearest_frame(self._player.time)
        if self.views and self._added_at == time == self.views[-1][0] and self._has_left_path:
            time += LEG_SECONDS
        self._set_views([*self._views_without(time), (time, self._session.camera)])
        self._player.seek(time)
        self._player.follow_camera(True)
        self._added_at = time
        return time

    def forget_last_key(self) -> None:
        """The user has moved the playhead, so the next key goes just there."""
        self._added_at = None

    def key_selection(self) -> None:
        time = self._player.nearest_frame(self._player.time)
        nodes = [self._editor.draft.document.nodes[id] for id in self._editor.selected.ids]
        self._editor.draft.edit(lambda s: s.with_document(keying.with_keys(s.document, nodes, time)))
        self._player.seek(time)

    def move_key(self, is_camera: bool, seconds: float, to: float) -> None:
        if is_camera:
            self._set_views([(to if time == seconds else time, camera) for time, camera in self.views])
        else:
            ids = self._editor.selected.ids
            self._editor.draft.edit(
                lambda s: s.with_document(keying.with_keys_moved(s.document, ids, seconds, to))
            )

    def delete_key(self, is_camera: bool, seconds: float) -> None:
        if is_camera:
            self._set_views(self._views_without(seconds))
        else:
            ids = self._editor.selected.ids
            self._editor.draft.edit(lambda s: s.with_document(keying.without_keys(s.document, ids, seconds)))

    @property
    def _has_left_path(self) -> bool:
        return not self._session.playhead.follows_camera

    def _views_without(self, seconds: float) -> list[View]:
        return [(time, camera) for time, camera in self.views if abs(time - seconds) >= SAME_TIME]

    def _set_views(self, views: list[View]) -> None:
        if not views:
            self.remove_camera_move()
            return
        times, cameras = zip(*sorted(views, key=lambda view: view[0]), strict=True)
        self._editor.draft.edit(lambda scene: camera_moves.with_camera_path(scene, cameras, times))

    def _move(self, change: Callable[[Scene], Scene], *, plays: bool) -> None:
        if self._editor.draft.edit(change) and plays:
            self._player.seek(0.0)
            self._player.follow_camera(True)
            self._player.toggle()
