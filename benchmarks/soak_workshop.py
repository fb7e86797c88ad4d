"""The part of `benchmarks.soak` in which a scene is put together, lit, animated, rendered and saved."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from imgui_bundle import imgui

from benchmarks.soak_hands import Hands
from core.scene.document import assembling
from core.scene.transforms import compose, euler_rotation
from ui.job.staging import out_of_studio
from ui.panels.commands import Command
from ui.panels.final_dialogs import Order
from ui.panels.video_dialogs import VideoOrder
from ui.viewport.viewport import Viewport

Key = imgui.Key
Steps = Iterator[tuple[str, Callable[[], object]]]

PLAYING_SECONDS = 0.5
SCRUBBED_TIMES = 0.9, 0.6, 0.62, 0.1


class Workshop:
    """Its steps build on each other, and begin with a bare model that the window has put in its studio."""

    def __init__(self, viewport: Viewport, hands: Hands, models: dict[str, Path], folder: Path) -> None:
        self.saved = folder / "assembled.json"
        self._viewport = viewport
        self._session = viewport.session
        self._hands = hands
        self._models = models
        self._folder = folder

    def steps(self) -> Steps:
        yield from self._assembling()
        yield from self._animating()
        yield from self._lighting()
        yield "rendering a blurred sequence", partial(self._render_video, "blurred.####.exr", is_quick=False)
        name = "quick.mp4" if find_spec("av") else "quick.####.png"
        yield "rendering a quick video", partial(self._render_video, name, is_quick=True)
        yield "removing the studio", partial(self._editing, self._remove_studio)
        yield "saving the scene", self._save

    def _assembling(self) -> Steps:
        for suffix in sorted(self._models.keys() & {"ply", "usda"}):
            yield f"importing a .{suffix}", partial(self._editing, self._import, self._models[suffix])
        for thing in ("sphere", "point light", "cube"):
            yield f"adding a {thing}", partial(self._editing, self._add, thing)
        for name, keys in (
            ("duplicating", (Key.mod_shift, Key.d)),
            ("grouping", (Key.mod_ctrl, Key.g)),
            ("hiding", (Key.h,)),
            ("showing", (Key.h,)),
            ("deleting", (Key.delete,)),
            ("undoing", (Key.mod_ctrl, Key.z)),
            ("redoing", (Key.mod_ctrl, Key.y)),
            ("undoing again", (Key.mod_ctrl, Key.z)),
        ):
            yield name, partial(self._editing, self._hands.press, *keys)

    def _animating(self) -> Steps:
        keyframes = self._viewport.timeline.keyframes
        yield "keying the selection", partial(self._editing, self._key_selection)
        yield "playing", self._play
        yield "scrubbing", self._scrub
        yield "keying a camera path", partial(self._editing, self._key_path)
        yield "recording a flight", self._record_flight
        yield "making a turntable", partial(self._editing, keyframes.make_turntable, 2.0)

    def _lighting(self) -> Steps:
        change = self._session.change_settings
        yield "adding a softbox", partial(self._editing, self._add, "softbox")
        yield "catching shadows", partial(change, transparent=True)
        yield "flying over a catcher", self._hands.fly
        yield "choosing a background", partial(change, transparent=False, background="#8090a0")
        yield "changing the look", partial(change, tonemap="aces", stops=1.0, white_balance=4500.0, tint=10.0)

    def _editing(self, action: Callable[..., object], *arguments: object) -> None:
        """Do something that must change the document."""
        before = self._session.scene.document
        action(*arguments)
        self._hands.frame()
        if self._session.scene.document is before:
            raise RuntimeError("the edit has changed nothing")

    def _import(self, path: Path) -> None:
        self._hands.wait_for_kernels("picking")
        self._viewport.editor.assembly.import_model(path)
        self._hands.wait_until(lambda: not self._viewport.imports.loading)

    def _add(self, thing: str) -> None:
        self._hands.wait_for_kernels("picking")
        commands = self._viewport.editor.assembly.additions
        next(c for c in commands if isinstance(c, Command) and c.label == f"Add a {thing}").act()

    def _remove_studio(self) -> None:
        assert self._session.job.floor
        self._viewport.editor.draft.edit(partial(out_of_studio, floor=self._session.job.floor))

    def _key_selection(self) -> None:
        """A move at another time makes the second key."""
        editor = self._viewport.editor
        self._hands.wait_for_kernels("animation")
        self._hands.press(Key.i)
        self._viewport.timeline.player.seek(1.0)
        rise = compose((0, 0.5, 0), euler_rotation((0, 30, 0)), (1, 1, 1))
        editor.draft.edit_document(lambda document: assembling.moved(document, editor.selected.ids, rise))

    def _play(self) -> None:
        self._hands.press(Key.space)
        if not self._viewport.timeline.player.is_playing:
            raise RuntimeError("it does not play")
        self._hands.wait(PLAYING_SECONDS)
        self._hands.fly()
        self._hands.press(Key.space)

    def _scrub(self) -> None:
        for seconds in SCRUBBED_TIMES:
            self._viewport.timeline.player.seek(seconds)
            self._hands.frame()
        self._hands.press(Key.right_arrow)

    def _key_path(self) -> None:
        self._hands.press(Key.k)
        self._hands.fly()
        self._hands.press(Key.k)

    def _record_flight(self) -> None:
        self._viewport.timeline.keyframes.start_recording()
        self._hands.fly()
        self._hands.press(Key.space)
        self._hands.wait(PLAYING_SECONDS)

    def _render_video(self, name: str, *, is_quick: bool) -> None:
        video = self._viewport.video
        image = Order((160, 90), 2, self._session.settings.denoise, self._folder / name)
        video.start(
            VideoOrder(image, fps=6, frames=(0, 2), shutter=0 if is_quick else 0.5, is_quick=is_quick)
        )
        self._hands.wait_until_saved(lambda: video.running)

    def _save(self) -> None:
        with self._hands.in_dialogs():
            self._hands.press(Key.mod_ctrl, Key.mod_shift, Key.s)
            self._hands.answer(str(self.saved))
        self._hands.frame()
        if self._viewport.editor.draft.modified or not self.saved.exists():
            raise RuntimeError("the scene was not saved")
