"""The timeline, as the viewport sees it: a menu, a bar below the image, and a clock."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from core.scene.checks import LARGEST
from ui.editing.editor import Editor
from ui.job.animation_flags import describe_animation, moves_more_than_the_camera
from ui.panels.commands import Command, Entry
from ui.panels.controls import Chord
from ui.panels.dialogs import Dialogs
from ui.panels.notices import Notices
from ui.panels.text import as_label
from ui.panels.theme import WARNING, em
from ui.panels.widgets import tooltip
from ui.session.session import Session
from ui.timeline import scrubber
from ui.timeline.dialogs import PathDialog, TurntableDialog
from ui.timeline.keyframe_editor import LEG_SECONDS, KeyframeEditor
from ui.timeline.player import Player

PLAY = Chord(imgui.Key.space)
KEY_VIEW = Chord(imgui.Key.k)
KEY_SELECTION = Chord(imgui.Key.i)
TOPIC = "animation"
MAX_SMOOTHING = 2.0  # Seconds.


class Timeline:
    """In each frame, call `frame` once the camera has moved, and `draw` if the panels show."""

    def __init__(
        self,
        session: Session,
        editor: Editor,
        notices: Notices,
        dialogs: Dialogs,
        ask_for_video: Callable[[], None],
    ) -> None:
        self._session = session
        self._editor = editor
        self._notices = notices
        self._dialogs = dialogs
        self._ask_for_video = ask_for_video
        self.player = Player(session)
        self.keyframes = KeyframeEditor(session, editor, self.player)
        self._scrubber = scrubber.Scrubber(self.player, self.keyframes)
        self.is_open = False
        self._met: object = None  # The scene's file and clips, when they were last announced.
        self._tree: object = None
        self.menu = self._make_menu()

    @property
    def is_running(self) -> bool:
        return self.player.is_playing or self.keyframes.recording is not None

    def frame(self, seconds: float) -> None:
        """The clock waits for a dialog, and for a drag of the gizmo, which edits one moment."""
        self._announce()
        if not (self._dialogs.current or (self._editor.captures_mouse and imgui.is_mouse_down(0))):
            self.player.advance(seconds)
            self.keyframes.record(seconds)

    def back_out(self) -> None:
        """End a recording, or pause."""
        self._play()

    def draw(self) -> None:
        if not self.is_open:
            return
        style = imgui.get_style()
        height = imgui.get_frame_height_with_spacing() + em(scrubber.HEIGHT) + 2 * style.window_padding.y
        flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_saved_settings
        if imgui.internal.begin_viewport_side_bar(
            "##timeline", imgui.get_main_viewport(), imgui.Dir.down, height, flags
        ):
            self._draw_transport()
            if self.keyframes.recording is None:
                self._draw_options()
            else:
                imgui.same_line()
                imgui.text_colored(WARNING, f"Recording your flight, from its first move until {PLAY}.")
            self._draw_video_button()
            self._scrubber.draw()
        imgui.end()

    def _make_menu(self) -> list[Entry]:
        key, keyframes = imgui.Key, self.keyframes
        return [
            Command("Timeline", self._toggle, Chord(key.t), is_ticked=lambda: self.is_open),
            Command("Play or pause", self._play, PLAY, is_useful=self._is_animated),
            Command(
                "Previous frame", partial(self._step, -1), Chord(key.left_arrow), is_useful=self._is_animated
            ),
            Command(
                "Next frame", partial(self._step, 1), Chord(key.right_arrow), is_useful=self._is_animated
            ),
            imgui.separator,
            Command("Turntable…", self._ask_for_turntable),
            Command("Path through the bookmarks…", self._ask_for_path),
            Command("Record a flight", self._record, explanation="Fly, and the camera will follow your way."),
            Command(
                "Remove the camera move",
                keyframes.remove_camera_move,
                is_useful=lambda: keyframes.has_camera_move,
            ),
            imgui.separator,
            Command("Key the view", self._key_view, KEY_VIEW, "Fly on and key again, to add to the path."),
            Command(
                "Key the selection",
                self._key_selection,
                KEY_SELECTION,
                "Once it has a key, moving it at another time keys it there.",
                is_useful=lambda: bool(self._editor.selected.ids),
            ),
            imgui.separator,
            Command("Render video…", self._render, Chord(key.f12, ctrl=True), is_useful=self._is_animated),
        ]

    def _announce(self) -> None:
        """Say that a scene that has been opened, or a model that has joined it, is animated."""
        session, scene = self._session, self._session.scene
        if scene.document.tree is self._tree:  # Finding the clips walks all nodes.
            return
        self._tree = scene.document.tree
        met = session.job.scene.document.source, [clip.name for clip in scene.clips]
        if met == self._met:
            return
        self._met = met
        self.keyframes.recording = None
        self._scrubber.reset()
        self.is_open = moves_more_than_the_camera(scene) or session.playhead.time is not None
        if scene.is_animated and not self.player.is_playing:
            self._tell(f"{describe_animation(scene)} {PLAY} plays it.")

    def _is_animated(self) -> bool:
        return self._session.scene.is_animated

    def _tell(self, text: str) -> None:
        self._notices.add(text, topic=TOPIC)

    # Commands.

    def _toggle(self) -> None:
        self.is_open = not self.is_open

    def _play(self) -> None:
        self.keyframes.forget_last_key()
        if self.keyframes.recording is not None:
            if not self.keyframes.stop_recording():
                self._tell("The camera did not move, so nothing is recorded.")
        elif self._is_animated():
            self.is_open = True
            self.player.toggle()
        else:
            self._tell("Nothing moves yet. The Animation menu makes a turntable, a path or keys.")

    def _step(self, frames: int) -> None:
        if self._is_animated() and self.keyframes.recording is None:
            self.keyframes.forget_last_key()
            self.player.step(frames)

    def _ask_for_turntable(self) -> None:
        self.is_open = True
        self._scrubber.reset()
        has_selection = bool(self._editor.selected_objects())
        self._dialogs.show(TurntableDialog(self.keyframes.make_turntable, has_selection=has_selection))

    def _ask_for_path(self) -> None:
        if len(cameras := self._session.scene.cameras) < 2:
            self._tell(f"A path needs two views. {Chord(imgui.Key.b, ctrl=True)} bookmarks this one.")
            return
        self.is_open = True
        self._scrubber.reset()
        self._dialogs.show(PathDialog(cameras, self.keyframes.make_path))

    def _record(self) -> None:
        self.is_open = True
        self.keyframes.start_recording()

    def _key_view(self) -> None:
        self.is_open = True
        time = self.keyframes.key_view()
        is_last = bool(self.keyframes.views) and time == self.keyframes.views[-1][0]
        advice = f" Fly on, and {KEY_VIEW} adds the next {LEG_SECONDS:g} s later." if is_last else ""
        self._tell(f"The view is keyed at {time:.2f} s.{advice}")

    def _key_selection(self) -> None:
        if not self._editor.selected.ids:
            self._tell("Select an object or a light, to give it a key.")
            return
        self.is_open = True
        self.keyframes.key_selection()
        self._tell(f"Keyed at {self.player.time:.2f} s. Go to another time and move it, for the next key.")

    def _render(self) -> None:
        if self.keyframes.recording is not None or self.player.is_playing or not self._is_animated():
            self._play()
        if self._is_animated():
            self._ask_for_video()

    # The bar.

    def _draw_transport(self) -> None:
        label = (
            "End" if self.keyframes.recording is not None else "Pause" if self.player.is_playing else "Play"
        )
        if imgui.button(f"{label}###Play", (em(3.6), 0)):
            self._play()
        tooltip(str(PLAY))
        imgui.same_line()
        imgui.begin_disabled(self._session.playhead.time is None or self.keyframes.recording is not None)
        if imgui.button("Rest"):
            self.player.stop()
        tooltip("Show the scene as it is without animation.")
        imgui.end_disabled()

        imgui.same_line()
        imgui.set_next_item_width(em(4.6))
        form = "at rest" if self._session.playhead.time is None else "%.2f s"
        flags = imgui.SliderFlags_.always_clamp
        is_changed, time = imgui.drag_float("##Time", self.player.time, 0.01, 0, LARGEST, form, flags)
        if is_changed and self.keyframes.recording is None:
            self.keyframes.forget_last_key()
            self.player.seek(self.player.nearest_frame(time))
        tooltip(
            f"Frame {round(self.player.time * self._session.scene.timing.fps)}. Double-click to type a time."
        )

    def _draw_options(self) -> None:
        session, scene = self._session, self._session.scene
        self.player.loops = _tick("Loop", self.player.loops, "Start again at the end.")
        if scene.clips:
            self._draw_clips()
        if self.player.has_moving_camera:
            follows = session.playhead.follows_camera
            if _tick("Follow the camera", follows, "Flying leaves the animated camera.") != follows:
                self.player.follow_camera(not follows)
        if self.keyframes.has_flight:
            imgui.same_line()
            imgui.set_next_item_width(em(9))
            is_changed, smoothing = imgui.slider_float(
                "##Smoothing",
                self.keyframes.smoothing,
                0,
                MAX_SMOOTHING,
                "Smoothing %.2f s",
                imgui.SliderFlags_.always_clamp,
            )
            if is_changed:
                self.keyframes.smooth(smoothing)

    def _draw_clips(self) -> None:
        scene = self._session.scene
        name = self._session.playhead.clip_in(scene)
        chosen = next((clip for clip in scene.clips if clip.name == name), scene.clips[0])
        imgui.same_line()
        imgui.set_next_item_width(em(9))
        if imgui.begin_combo("##Clip", as_label(chosen.name), imgui.ComboFlags_.height_large):
            for index, clip in enumerate(scene.clips):
                if imgui.selectable(f"{as_label(clip.name)}##{index}", clip is chosen)[0]:
                    self.player.choose(clip.name)
                    self._scrubber.reset()
            imgui.end_combo()
        if chosen.loops or scene.document.own_clips:
            explanation = "It then goes on through a longer camera move. Otherwise its last pose holds."
            if _tick("Repeat the clip", chosen.loops, explanation) != chosen.loops:
                self._editor.draft.edit(lambda scene: scene.with_looping(name, not chosen.loops))

    def _draw_video_button(self) -> None:
        imgui.same_line()
        spare = imgui.get_content_region_avail().x - em(7)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
        if imgui.button("Render video…###Video", (em(7), 0)):
            self._render()


def _tick(label: str, is_on: bool, explanation: str) -> bool:
    imgui.same_line()
    _, is_on = imgui.checkbox(label, is_on)
    tooltip(explanation)
    return is_on
