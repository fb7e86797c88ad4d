"""What the window shows of a session: the chosen view, denoised if wanted, and perhaps beside another."""

import logging
import math
import time
from functools import partial

from imgui_bundle import ImVec2, implot

from core import DeviceError, Renderer, SceneError
from core.render.passes.kinds import IDS
from core.render.passes.views import VIEWS
from ui.inspect.convergence import next_snapshot
from ui.inspect.guiding import draw_guiding
from ui.inspect.legends import draw_legend, legend_for
from ui.inspect.pixel import PixelReadout
from ui.inspect.profile import ProfilerPane
from ui.inspect.screen import Screen
from ui.inspect.sides import Sides
from ui.panels.overlays import draw_caption
from ui.panels.theme import em
from ui.panels.widgets import choice, note, section, slider
from ui.session.pacing import Pacer
from ui.session.session import Session

log = logging.getLogger(__name__)

IDLE_SECONDS = 2.0  # After so long without work or an edit, other programs get the memory that tracing needs.


class Inspection:
    """In each frame call `prepare`, let the session trace, and then call `work` and `draw`."""

    def __init__(self, session: Session) -> None:
        self.view = "image"
        self.sides = Sides(session)
        self._session = session
        self._stretch = 1.0
        self._pacer = Pacer()
        self._readout = PixelReadout()
        self._screen = Screen(session.renderer)
        self._screen_of_b: tuple[Renderer, Screen] | None = None
        self.profiler = ProfilerPane()
        self._is_profiling = self._compares = False
        self._idle_since = time.monotonic()
        self._idle_revision = session.revision
        self._refused: frozenset[int] = frozenset()  # A selection whose outline there was no room for.
        self._plots = implot.create_context()

    @property
    def is_busy(self) -> bool:
        """Whether the picture will still change, even if the session has finished."""
        return (
            self.sides.b_lags
            or self._screen.is_fading
            or (self._screen_of_b is not None and self._screen_of_b[1].is_fading)
            or any(not r.passes.done or _awaits_denoising(r) for r in self._renderers())
        )

    @property
    def caption(self) -> str:
        """What the user has to be told about the picture."""
        if not (self._session.shows_raw and self._session.settings.denoise):
            return ""
        return "Raw samples, while comparing" if self._compares else "Raw samples, until the camera moves"

    def prepare(self) -> None:
        """Tell the session what is wanted of it, before it traces."""
        session = self._session
        session.renderer.profiler.watched = self._is_profiling and session.kernels.is_ready("profiler")
        self._is_profiling = False
        session.shows_film = self.view != "image" or self.sides.is_wanted
        session.next_pause = next_snapshot if self.sides.is_wanted else None
        if self.sides.is_wanted != self._compares:
            self._compares = self.sides.is_wanted
            session.show_raw(self._compares)

    def work(self, budget: float) -> None:
        try:
            self.sides.trace(budget)
            for renderer in self._renderers():
                self._inspect(renderer, budget)
            self._rest_when_idle()
        except (SceneError, DeviceError) as error:
            log.error("%s", error)
            self._give_up()

    def draw(self, *, legend_above: ImVec2 | None) -> None:
        """Cover the window with the picture."""
        session, comparison = self._session, self.sides.comparison
        if session.shows_flight:
            self._screen.show_flight((session.revision, session.flight.pictures))
        else:
            self._screen.show_film(self._revision(session.renderer), final=session.finished)
        selection = session.revision, self._outlined()
        self._screen.show_outline(selection)
        self._screen.draw()
        if self._screen_of_b and (comparison is None or self._screen_of_b[0] is not comparison.b):
            self._screen_of_b[1].close()
            self._screen_of_b = None
        if comparison:
            _, screen = self._screen_of_b = self._screen_of_b or (comparison.b, Screen(comparison.b))
            screen.show_film(self._revision(comparison.b), final=comparison.done)
            screen.show_outline(selection)
            screen.draw(left=self.sides.divider)
            self.sides.draw_divider()
        if legend_above is not None and VIEWS[self.view].unit:
            draw_legend(self.view, session.renderer.passes.legend, legend_above)
        elif legend_above is not None and self.caption:
            draw_caption(self.caption, legend_above - ImVec2(0, em(0.7)), pivot=ImVec2(0.5, 1))

    def draw_inspector(self) -> None:
        kernels = self._session.kernels
        view = choice("View", self.view, {name: name for name in VIEWS}, VIEWS[self.view].help)
        if view == "image":
            self.view = view
        elif view != self.view:
            kernels.when_ready("views", partial(setattr, self, "view", view), topic="view")
        if VIEWS[self.view].unit:
            explanation = "Stretches the legend's scale."
            self._stretch = slider("Range", self._stretch, (0.1, 10), explanation, logarithmic=True)
        if self.view == "samples" and not self._session.settings.is_adaptive:
            note("All pixels get the same, until a noise threshold is set under Render > Sampling.")
        if section("Under the cursor"):
            self._readout.draw(self._session.renderer, can_probe=kernels.is_ready("picking"))
        if section("A/B"):
            self.sides.draw_controls()
        if section("Path guiding", start_open=False):
            draw_guiding(
                self._session.renderer, *self._readout.place(), can_probe=kernels.is_ready("picking")
            )

    def draw_profiler(self) -> None:
        """Waves are profiled only while this is called."""
        self._is_profiling = True
        self.profiler.draw(self._session.renderer)

    def close(self) -> None:
        implot.destroy_context(self._plots)
        self._screen.close()
        if self._screen_of_b:
            self._screen_of_b[1].close()

    def _rest_when_idle(self) -> None:
        session, now = self._session, time.monotonic()
        if not session.finished or self.is_busy or session.revision != self._idle_revision:
            self._idle_since = now
            self._idle_revision = session.revision
        elif now - self._idle_since >= IDLE_SECONDS:
            self._idle_since = now
            for renderer in self._renderers():
                renderer.rest()

    def _give_up(self) -> None:
        """Ask for less after a failure, which is most likely of memory: the extras first, then denoising."""
        session, passes = self._session, self._session.renderer.passes
        if self.view == "image" and not (self.sides.is_wanted or self._outlined()):
            session.change_settings(denoise=False)
        self.view = "image"
        self.sides.is_wanted = False
        self.sides.comparison = None
        self._refused = session.outlined
        passes.show(self.view, passes.legend, frozenset())

    def _outlined(self) -> frozenset[int]:
        outlined = self._session.outlined
        is_shown = outlined and outlined != self._refused and self._session.kernels.is_ready("picking")
        return outlined if is_shown else frozenset()

    def _renderers(self) -> list[Renderer]:
        return [self._session.renderer, *([self.sides.comparison.b] if self.sides.comparison else [])]

    def _inspect(self, renderer: Renderer, budget: float) -> None:
        session, passes = self._session, renderer.passes
        legend = legend_for(self.view, session, self._stretch) if VIEWS[self.view].unit else passes.legend
        passes.show(self.view, legend, self._outlined())
        passes.allocate()
        may_denoise = session.is_resting and (not passes.denoiser or session.kernels.is_ready("denoising"))
        if session.previewing and session.shows_flight:
            if self._outlined():
                passes[IDS].fill()
        elif may_denoise or self.view != "image" or self._outlined():
            self._pacer.trace(passes, math.prod(renderer.settings.resolution), budget, patience=4 * budget)
        if may_denoise:
            passes.denoise_in_background(is_final=session.finished)

    def _revision(self, renderer: Renderer) -> object:
        """All that the picture depends on, beside the samples."""
        passes, session = renderer.passes, self._session
        progress = passes.progress if self.view != "image" else None
        return session.revision, renderer.settings, self.view, passes.legend, progress


def _awaits_denoising(renderer: Renderer) -> bool:
    passes = renderer.passes
    return passes.denoiser is not None and passes.denoiser.paths != passes.image_paths
