"""The dialogs of a video: what to render, and how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from imgui_bundle import imgui

from core import Scene, SceneError
from core.formats.video import is_video_file
from core.scene.timing import Timing
from core.sequence.frame_files import Pattern
from core.sequence.job import require_no_input_at
from core.sequence.sequence import QUICK_SAMPLES, Sequence
from ui.job.outputs import Outputs
from ui.panels.dialogs import Action, Dialog, Dialogs, buttons
from ui.panels.file_dialog import typed_path
from ui.panels.final_dialogs import Order, OrderDialog, time_spent
from ui.panels.theme import em
from ui.panels.widgets import field, readout, slider
from ui.session.sizing import Size


@dataclass(frozen=True)
class VideoOrder:
    image: Order  # What each frame is like, and where they all go.
    fps: float
    frames: tuple[int, int]  # The first and the last.
    shutter: float
    is_quick: bool = False

    def sequence(self, scene: Scene, clip: str | None) -> Sequence:
        """The scene's settings hold for all that the order leaves open. Raises `SceneError`."""
        image, (first, last) = self.image, self.frames
        settings = replace(scene.settings, resolution=image.resolution, spp=image.spp, denoise=image.denoise)
        timing = Timing(fps=self.fps, frames=range(first, last + 1), shutter=self.shutter)
        scene = replace(scene, settings=settings, timing=timing)
        return Sequence(scene=scene, path=image.path, animation=clip, is_quick=self.is_quick)


class VideoDialog(OrderDialog):
    heading = "Render video"
    formats = {".mp4": "MP4", ".png": "A PNG a frame", ".exr": "An EXR a frame"}  # noqa: RUF012
    file_help = "An .mp4, or a .png or .exr for each frame. Rendering it again resumes it."

    def __init__(
        self,
        order: VideoOrder,
        sizes: dict[Size, str],
        scene: Scene,
        start: Callable[[VideoOrder], object],
        dialogs: Dialogs,
    ) -> None:
        super().__init__(order.image, sizes, scene, lambda _: start(self._video), dialogs)
        self._video = order
        self._timed = order  # As the user last set its frames.

    def _draw_options(self) -> None:
        order = self._video
        explanation = f"The real-time picture, with at most {QUICK_SAMPLES} samples a frame."
        is_quick = imgui.checkbox(field("Quick", explanation), order.is_quick)[1]
        fps = imgui.input_double(field("Frame rate", "Frames a second."), order.fps, format="%g")[1]
        is_edited, frames = imgui.input_int2(field("Frames", "The first and the last."), list(order.frames))
        first, last = frames
        if fps != order.fps and fps > 0:  # They go on covering the same time.
            scale = min(fps / self._timed.fps, 1e3)
            first, last = round(self._timed.frames[0] * scale), round((self._timed.frames[1] + 1) * scale) - 1
        explanation = "The share of a frame for which the shutter is open. 0.5 looks like film."
        shutter = slider("Motion blur", order.shutter, (0, 1), explanation, form="%.2f")
        self._video = VideoOrder(order.image, fps, (first, last), shutter, is_quick)
        if is_edited and fps > 0:
            self._timed = self._video
        if fps > 0:
            readout("Length", f"{max(last - first + 1, 0) / fps:.2f} s")

    def _check(self) -> None:
        """Nothing is replaced, so nothing needs to be asked."""
        image = replace(self._order, path=_numbered(typed_path(self._path)))
        self._video = replace(self._video, image=image)
        try:
            require_no_input_at(self._video.sequence(self._scene, None))
            Outputs(image=image.path).check(allows_video=True)
        except SceneError as error:
            self._refuse(error)
        else:
            self._finish(image)


class VideoProgressDialog(Dialog):
    """Its owner keeps `progress` and `seconds` up to date."""

    width, anchor, dims = 22.0, (0.0, 1.0), False

    def __init__(self, sequence: Sequence, resumed: int, stop: Action) -> None:
        super().__init__(f"Rendering {sequence.path.name}")
        self.progress = float(resumed)  # In frames.
        self.seconds = 0.0
        self._resumed = resumed
        self._goal = len(sequence.frames)
        self._stop = stop

    def draw(self) -> None:
        readout("Frames", f"{int(self.progress):,} of {self._goal:,}")
        imgui.progress_bar(self.progress / self._goal, (-1, em(0.35)), "")
        readout("Time", time_spent(self.seconds, self.progress - self._resumed, self._goal - self._resumed))
        if buttons("Stop", enter=False):
            self._stop()


def _numbered(path: Path) -> Path:
    is_plain_image = path.suffix and not (is_video_file(path) or Pattern.of(path))
    return path.with_suffix(f".####{path.suffix}") if is_plain_image else path
