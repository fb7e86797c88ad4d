"""What the user of `benchmarks.soak` does. Every cycle is the same, and ends as it began."""

import os
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from imgui_bundle import imgui

from benchmarks.flying import darkened, lifted
from benchmarks.soak_hands import Hands
from benchmarks.soak_models import write_models
from benchmarks.soak_workshop import Steps, Workshop
from core import DeviceError, Scene
from core.device.optix.abi import context
from core.render.passes.views import VIEWS
from core.settings import SETTINGS
from ui.panels.final_dialogs import Order
from ui.panels.settings import SWITCH_KEYS
from ui.viewport.viewport import Viewport

PAUSES = (0.0, 0.1, 0.5)  # After a step, in seconds. Only the longest lets the view come to rest.
TRAINING_SECONDS = 1.5
SCALES = (0.5, 1.5)  # Of the window's width and of its height.
CHOICES = {
    "bvh": [builder for builder in SETTINGS["bvh"].choices if builder != "none"],
    "sort_key": SETTINGS["sort_key"].choices,
    "light_picking": SETTINGS["light_picking"].choices,
    "depth": (1, 4, 16),
    "noise_threshold": (0.0, 0.1),
    "transparent": (False, True),
    "tonemap": SETTINGS["tonemap"].choices,
}


class Script:
    """Flies, clicks and presses keys, and calls what the panels would call."""

    def __init__(self, viewport: Viewport, hands: Hands, sources: Sequence[str], seed: int) -> None:
        """The viewport shows the first of `sources`."""
        self.steps = 0
        self.doing = "starting"
        self._viewport = viewport
        self._session = viewport.session
        self._hands = hands
        self._sources = sources
        self._seed = seed
        self._first_settings = viewport.session.settings
        self._first_window = viewport.window.size

    def cycle(self) -> None:
        """Take each step once. Raises `OutOfTimeError`."""
        self._hands.random.seed(self._seed)
        self._session.change_settings(**vars(self._first_settings))
        with TemporaryDirectory() as folder, Path(os.devnull).open("w") as sink, redirect_stdout(sink):
            for name, step in self._all_steps(Path(folder)):
                self.doing = f"{name}, in {self._viewport.opener.file.name}"
                step()
                self._hands.wait(self._hands.random.choice(PAUSES))
                self.steps += 1
        self.doing = "coming to rest"
        self._come_to_rest()

    def _all_steps(self, folder: Path) -> Steps:
        # Put a scene together around a model.
        models = write_models(folder)
        workshop = Workshop(self._viewport, self._hands, models, folder)
        yield self._opening(models["obj"])
        yield from workshop.steps()
        yield self._opening(workshop.saved)
        yield "playing what was saved", partial(self._hands.press, imgui.Key.space)
        yield "resetting the settings", partial(self._session.change_settings, **vars(self._first_settings))

        # Deal the rest out among the scenes.
        steps = list(self._loose_steps(folder))
        self._hands.random.shuffle(steps)
        sources = *self._sources[1:], self._sources[0]
        for index, source in enumerate(sources):
            yield self._opening(source)
            yield "flying", self._hands.fly
            yield from steps[index :: len(sources)]
        yield "resetting the window", self._reset_window

        # The other schedulers and tracers take long to compile, so they come last, and in a plain scene.
        yield self._opening(models["xml"])
        yield self._opening(models["pbrt"])
        tracers = [("tracer", "optix")] * _has_optix()
        for name, value in (("scheduler", "wavefront"), *tracers, ("scheduler", "megakernel")):
            yield f"trying the {name} {value}", partial(self._try, name, value)
        yield self._opening(self._sources[0])

    def _loose_steps(self, folder: Path) -> Steps:
        viewport, hands = self._viewport, self._hands
        yield from [("flying", hands.fly)] * 6
        yield from [("resizing", self._resize), ("clicking", hands.click)] * 3
        yield "returning to the camera", partial(hands.press, imgui.Key.f)
        for name, key in SWITCH_KEYS.items():
            yield f"flipping {name}", partial(hands.press, key)
        for name, values in CHOICES.items():
            change = {name: hands.random.choice(values)}
            yield f"setting {name}", partial(self._session.change_settings, **change)
        yield from [("flipping guiding", self._flip_guiding)] * 2
        for pane in ("Inspect", "Profiler"):
            yield f"toggling {pane}", partial(viewport.layout.toggle, pane)
        yield "looking at a view", partial(self._look_at, hands.random.choice(list(VIEWS)))
        yield "toggling A/B", self._toggle_sides
        yield "editing a material", partial(self._edit, darkened)
        yield "moving an object", partial(self._edit, lifted)
        yield "rendering a final image", partial(self._render_final, folder / "final.exr")

    def _resize(self) -> None:
        width, height = (round(n * self._hands.random.uniform(*SCALES)) for n in self._first_window)
        self._viewport.window.resize((width, height))
        self._hands.wait_until(lambda: self._viewport.window.size == (width, height))

    def _flip_guiding(self) -> None:
        self._session.change_settings(guiding=not self._session.settings.guiding)
        self._hands.wait(TRAINING_SECONDS)

    def _try(self, name: str, value: str) -> None:
        self._hands.wait_for_kernels(value)
        self._session.change_settings(**{name: value})
        self._hands.fly()
        self._hands.wait(max(PAUSES))
        if getattr(self._session.settings, name) != value:
            raise RuntimeError(f"the {name} has not changed")
        self._session.change_settings(**{name: getattr(self._first_settings, name)})

    def _look_at(self, view: str) -> None:
        self._viewport.inspection.view = view
        self._hands.wait(max(PAUSES))
        self._viewport.inspection.view = "image"

    def _toggle_sides(self) -> None:
        self._viewport.inspection.sides.is_wanted ^= True

    def _edit(self, edit: Callable[[Scene], Scene]) -> None:
        self._session.set_scene(edit(self._session.scene))
        self._hands.frame()
        self._hands.press(imgui.Key.mod_ctrl, imgui.Key.z)

    def _render_final(self, path: Path) -> None:
        final = self._viewport.final
        final.start(Order((160, 90), 2, self._session.settings.denoise, path))
        self._hands.wait_until_saved(lambda: final.tracing)

    def _opening(self, source: str | Path) -> tuple[str, Callable[[], None]]:
        return f"opening {Path(source).name}", partial(self._open, str(source))

    def _open(self, source: str) -> None:
        self._viewport.editor.draft.mark_saved()  # Its edits are given up.
        self._viewport.opener.open(source)
        self._hands.wait_until(lambda: not self._viewport.opener.loading)
        if self._session.job.source != source:
            raise RuntimeError(f"{source} did not open")

    def _reset_window(self) -> None:
        viewport = self._viewport
        viewport.inspection.sides.is_wanted = False
        viewport.layout.reset()
        viewport.window.resize(self._first_window)
        self._session.change_settings(**vars(self._first_settings))
        self._hands.wait_until(lambda: viewport.window.size == self._first_window)

    def _come_to_rest(self) -> None:
        """What the denoiser and the training hold follows the clock, so they are off while memory is read."""
        self._session.change_settings(denoise=False, guiding=False)
        self._hands.wait_until(lambda: self._session.is_resting and self._session.samples)


def _has_optix() -> bool:
    try:
        context()
    except DeviceError:
        return False
    return True
