"""The A/B view on the screen: its controls, its two pictures, and the divider between them."""

from functools import partial
from typing import Any

from imgui_bundle import ImVec2, imgui

from core import Renderer
from ui.inspect.comparison import Comparison
from ui.inspect.convergence import Convergence
from ui.inspect.error_plot import draw_error_plot, error_report, plotted
from ui.inspect.reports import Report, save_button
from ui.panels import theme
from ui.panels.image_area import image_area
from ui.panels.overlays import BARE_WINDOW
from ui.panels.settings import edit_techniques
from ui.panels.theme import em
from ui.panels.widgets import choice, note, readout, tooltip
from ui.session.session import Session
from ui.terminal.console import count

FIRST_CHANGES = {"nee": False}


class Sides:
    def __init__(self, session: Session) -> None:
        self.is_wanted = False
        self.comparison: Comparison | None = None
        self.convergence: Convergence | None = None
        self.to_save: Report | None = None  # The user has asked for it, and whoever saves it takes it away.
        self.divider = 0.5  # Of the image's width.
        self._session = session
        self._changes: dict[str, Any] = dict(FIRST_CHANGES)
        self._afresh = False  # Whether both sides are to start again.

    @property
    def b_lags(self) -> bool:
        """Whether A has to wait, so that the two sides stay equal."""
        return self.is_wanted and self.comparison is not None and not self.comparison.done

    def trace(self, budget: float) -> None:
        """Let B catch up. Raises what `Renderer` does."""
        if not self.is_wanted:
            self.comparison = self.convergence = None
            return
        session = self._session
        if not self.comparison:
            self.comparison = Comparison(session, self._changes)
            self._afresh = True
        self.comparison.follow(afresh=self._afresh)
        if self._afresh or not self.convergence:
            session.restart()
            self.convergence = Convergence(session.renderer, self.comparison.b)
        self._afresh = False
        self.comparison.trace(budget)
        self.convergence.follow(is_final=session.finished and self.comparison.done)

    def draw_controls(self) -> None:
        _, self.is_wanted = imgui.checkbox("Compare A with B", self.is_wanted)
        tooltip(
            "A, on the left, has the render's own settings, and B has those below. Both start from their "
            "first sample. B takes as much memory as A."
        )
        comparison, convergence = self.comparison, self.convergence
        if not (comparison and convergence):
            return
        levels = {False: "samples", True: "time"}
        equal_time = choice("At equal", comparison.equal_time, levels, "What the two sides get the same of.")
        self._afresh |= equal_time != comparison.equal_time
        comparison.equal_time = equal_time
        for side, renderer in (("A", self._session.renderer), ("B", comparison.b)):
            readout(side, summary(renderer), "Noise is the mean relative error, if samples were independent.")
        self._draw_convergence(comparison, convergence)

        imgui.separator_text("B's settings")
        imgui.push_id("B")
        shown = comparison.b.settings
        for name, value in edit_techniques(shown).items():
            if name in ("scheduler", "tracer") and value != getattr(shown, name):
                self._session.kernels.when_ready(value, partial(self._change, name, value), topic=f"B {name}")
            elif value != getattr(shown, name):
                self._change(name, value)
        imgui.pop_id()

    def _change(self, name: str, value: Any) -> None:
        self._changes[name] = value
        self._afresh = True

    def _draw_convergence(self, comparison: Comparison, convergence: Convergence) -> None:
        """The remarks come last, so that the plot and the buttons keep still."""
        if self._session.settings.is_adaptive:
            note("Error is plotted against time only without a noise threshold.")
            return
        draw_error_plot(convergence)
        self._afresh |= imgui.button("Start again")
        tooltip("Drops the samples of both sides.")
        imgui.same_line()
        if save_button("Save the plot", enabled=any(plotted(convergence).values())):
            self.to_save = error_report(comparison, convergence)
        note(" ".join(convergence.remarks))

    def draw_divider(self) -> None:
        io, reach = imgui.get_io(), em(0.4)
        area = image_area()
        top, height = area.point_at(self.divider, 0), area.height
        imgui.set_next_window_pos((top.x - reach, top.y))
        imgui.set_next_window_size((2 * reach, height))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        imgui.push_style_var(imgui.StyleVar_.window_min_size, (1, 1))
        imgui.begin("##divider", flags=BARE_WINDOW)
        imgui.invisible_button("divider", (2 * reach, max(height, 1)))
        if imgui.is_item_hovered() or imgui.is_item_active():
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
        if imgui.is_item_active():
            self.divider = min(max(area.place_of(io.mouse_pos)[0], 0.02), 0.98)
        imgui.end()
        imgui.pop_style_var(2)

        canvas, white = imgui.get_background_draw_list(), imgui.get_color_u32(theme.TEXT)
        canvas.add_line(top, area.point_at(self.divider, 1), white, em(0.1))
        middle, half = area.point_at(self.divider, 0.5), ImVec2(em(1.3), em(0.8))
        canvas.add_rect_filled(middle - half, middle + half, imgui.get_color_u32(theme.SURFACE), em(0.4))
        canvas.add_text(middle - imgui.calc_text_size("A | B") / 2, white, "A | B")


def summary(renderer: Renderer) -> str:
    noise = f"{renderer.film.noise():.1%}" if renderer.samples > 1 else "unknown"
    return f"{count(renderer.samples, 'sample')} in {renderer.stats().render_s:,.2f} s\nnoise {noise}"
