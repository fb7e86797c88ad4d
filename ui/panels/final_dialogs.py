"""The dialogs of a final render: what to render, how far it has come, and that it is saved."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from imgui_bundle import imgui

from core import RenderSettings, Scene, SceneError
from core.settings import SETTINGS
from ui.job.outputs import Outputs
from ui.panels.dialogs import Action, Dialog, Dialogs, buttons
from ui.panels.file_dialog import IMAGE_FORMATS, SaveFileDialog, replacing, typed_path
from ui.panels.statistics import draw_progress
from ui.panels.text import encodable
from ui.panels.theme import em
from ui.panels.widgets import choice, field, note, problem, readout
from ui.session.sizing import Size
from ui.terminal.console import count

COMMON_SIZES = {(1280, 720): "HD", (1920, 1080): "Full HD", (3840, 2160): "4K", (2048, 2048): "Square"}


@dataclass(frozen=True)
class Order:
    """What to render, and where it goes."""

    resolution: Size
    spp: int
    denoise: bool
    path: Path


class OrderDialog(Dialog):
    """Lets the user change `order`, and passes it to `start` once it is sound. `sizes` names some choices."""

    width = 34.0
    heading = "Render final"
    formats = IMAGE_FORMATS
    file_help = "A .png or .jpg is as on screen, and an .exr or .hdr scene-linear."

    def __init__(
        self,
        order: Order,
        sizes: dict[Size, str],
        scene: Scene,
        start: Callable[[Order], object],
        dialogs: Dialogs,
    ) -> None:
        """The scene has the viewport's settings, which hold for all that an order leaves open."""
        super().__init__(self.heading)
        self._order = order
        self._start = start
        self._dialogs = dialogs
        self._sizes = sizes | {size: name for size, name in COMMON_SIZES.items() if size not in sizes}
        self._path = encodable(str(order.path))
        self._agreed: Path | None = None  # A file that the user has agreed to replace.
        self._problem = ""
        self._inherited = _worth_a_mention(scene.settings)
        self._scene = scene

    def draw(self) -> None:
        size = self._order.resolution
        names = {(w, h): f"{name}, {w}×{h}" for (w, h), name in self._sizes.items()}
        size = choice("Size", size, {size: "Custom"} | names if size not in names else names)
        label = field("Pixels", "Width and height. The view is as high as in the window, at any width.")
        width, height = imgui.input_int2(label, list(size))[1]
        spp = imgui.input_int(field("Samples", SETTINGS["spp"].help), self._order.spp, 0)[1]
        denoise = imgui.checkbox(field("Denoise", SETTINGS["denoise"].help), self._order.denoise)[1]
        self._order = replace(self._order, resolution=(width, height), spp=spp, denoise=denoise)
        self._draw_options()

        label = field("File", self.file_help)
        imgui.set_next_item_width(-em(5.5))
        self._path = imgui.input_text(label, self._path)[1]
        imgui.same_line()
        if imgui.button("Browse…", (-1, 0)):
            self._browse()

        note(self._inherited)
        problem(self._problem)
        answer = buttons("Render", "Cancel")
        if answer == "Render":
            self._check()
        elif answer:
            self.close()

    def _draw_options(self) -> None:
        """A still has no more."""

    def _browse(self) -> None:
        def take(path: Path) -> None:
            self._path = encodable(str(path))
            self._agreed = path

        path = typed_path(self._path)
        suggestion = path if path.suffix.lower() in self.formats else self._order.path
        self._dialogs.show(SaveFileDialog("Render to", suggestion, self.formats, take, self._dialogs))

    def _check(self) -> None:
        order = replace(self._order, path=typed_path(self._path))
        try:
            RenderSettings(resolution=order.resolution, spp=order.spp)
            outputs = Outputs(image=order.path)
            outputs.check()
            outputs.check_against(self._scene)
        except SceneError as error:
            self._refuse(error)
            return
        self._problem = ""
        if order.path != self._agreed and os.path.lexists(order.path):
            self._dialogs.show(replacing(order.path, lambda: self._finish(order)))
        else:
            self._finish(order)

    def _refuse(self, error: SceneError) -> None:
        self._problem = str(error).removeprefix("--out: ").replace("spp must", "samples must")

    def _finish(self, order: Order) -> None:
        self.close()
        self._start(order)


class ProgressDialog(Dialog):
    """Its owner keeps `progress`, `goal` and `seconds` up to date."""

    width, anchor, dims = 22.0, (0.0, 1.0), False

    def __init__(self, order: Order, cancel: Action, *, adaptive: bool) -> None:
        super().__init__(f"Rendering {order.path.name}")
        self.progress = self.seconds = 0.0
        self.goal: float = order.spp
        self._order = order
        self._cancel = cancel
        self._adaptive = adaptive

    def draw(self) -> None:
        width, height = self._order.resolution
        readout("Size", f"{width}×{height}")
        draw_progress(self.progress, self.goal, adaptive=self._adaptive)
        readout("Time", time_spent(self.seconds, self.progress, self.goal))
        if buttons("Cancel", enter=False):
            self._cancel()


class FinishedDialog(Dialog):
    """It keeps to a corner, and leaves the finished image in sight."""

    width, anchor, dims = 16.0, (0.0, 1.0), False

    def __init__(self, order: Order, samples: int, seconds: float, dismiss: Action) -> None:
        super().__init__(f"Saved {order.path.name}")
        width, height = order.resolution
        self._summary = f"{width}×{height}, {count(samples, 'sample')} in {clock(seconds)}"
        self._dismiss = dismiss

    def draw(self) -> None:
        note(self._summary)
        if buttons("Close"):
            self._dismiss()


def _worth_a_mention(settings: RenderSettings) -> str:
    """The settings that end the render sooner, or add to its file."""
    behind = settings.background or "black"
    effects = {
        f"It stops sooner if its noise falls to {settings.noise_threshold:.3g}.": settings.is_adaptive,
        f"Its background is transparent in a PNG or EXR, and else {behind}.": settings.transparent,
        "An EXR gets AOVs.": settings.aovs,
    }
    text = " ".join(effect for effect, holds in effects.items() if holds)
    return text and f"The Render panel's settings hold too. {text}"


def time_spent(seconds: float, progress: float, goal: float) -> str:
    left = seconds * (goal / progress - 1) if progress and seconds > 1 else None
    return f"{clock(seconds)} spent" + (f", {clock(left)} left" if left else "")


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, 1e9))))
