"""Error against time for the two sides of an A/B view. It needs no window."""

import math
from dataclasses import dataclass

from core import Renderer
from core.film.convergence import LEAD, Snapshot, Values, error_weights, squared_bias, variance
from core.scene.change import Change

SPACING = math.sqrt(2)  # Each snapshot has at least this many times the samples of the one before.

METHOD = (
    "The error is the relative RMS error of luminance before denoising, and is estimated without a reference "
    f"image. Each point is measured against the same side's last image, which has at least {LEAD} times its "
    "samples. If B converges to another image than A, that bias is added to B's error."
)


@dataclass(frozen=True)
class Point:
    samples: float
    seconds: float  # Of tracing this side alone.
    error: float


def next_snapshot(samples: float) -> float:
    """Give the count at which the next is due. A card must pause there, or one frame would pass several."""
    due = 1
    while due <= samples:
        due = math.ceil(SPACING * due)
    return due


class History:
    """Snapshots of a renderer's current image, ever further apart."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._scene = renderer.scene
        self._settings = renderer.settings
        self.forget()

    def forget(self) -> None:
        self.snapshots: list[Snapshot] = []
        self.was_profiled = False
        self.changed_speed = False  # Whether some samples were taken with other execution settings.
        self._moments: list[tuple[float, float]] = []  # The samples and the seconds of each snapshot.
        self._progress = 0.0

    def follow(self, *, is_final: bool) -> bool:
        """Take a snapshot if one is due. Returns whether the snapshots have changed."""
        renderer, before = self._renderer, self._moments[-1:]
        change = Change(self._scene, renderer.scene, self._settings, renderer.settings)
        self._scene = renderer.scene
        self._settings = renderer.settings
        if change.restarts_image or renderer.progress < self._progress:
            self.forget()
        self.changed_speed |= change.alters_speed and self._progress > 0
        self.was_profiled |= renderer.profiler.is_on and renderer.progress > self._progress
        self._progress = renderer.progress

        last = self._moments[-1][0] if self._moments else 0.0
        is_due = int(self._progress) >= SPACING * last or (is_final and self._progress >= last + 1)
        if is_due and self._progress >= 1:
            self.snapshots.append(Snapshot.of(renderer.film))
            self._moments.append((self._progress, renderer.stats().render_s))
        return self._moments[-1:] != before

    def curve(self, weights: Values, added: float) -> list[Point]:
        """Give the error of each snapshot that is far enough behind. `added` is a squared bias."""
        points = []
        for snapshot, (samples, seconds) in zip(self.snapshots, self._moments, strict=True):
            if LEAD * samples <= self._moments[-1][0]:
                error = math.sqrt(variance(snapshot, self.snapshots[-1], weights) + added)
                points.append(Point(samples, seconds, error))
        return points


class Convergence:
    """The two sides' `curves`, by their letters, and B's `bias` against A as a relative RMS."""

    def __init__(self, a: Renderer, b: Renderer) -> None:
        self._a = History(a)
        self._b = History(b)
        self._renderer_of_a = a
        self.curves: dict[str, list[Point]] = {"A": [], "B": []}
        self.bias = 0.0

    @property
    def remarks(self) -> list[str]:
        """What a reader of the curves has to know."""
        remarks = {
            "The profiler has slowed A.": self._a.was_profiled,
            "Execution settings changed on the way.": self._a.changed_speed or self._b.changed_speed,
            f"B converges to an image that is {self.bias:.1%} off A's.": self.bias > 0,
        }
        return [remark for remark, holds in remarks.items() if holds]

    def follow(self, *, is_final: bool) -> None:
        """Call this whenever the sides have traced. With `is_final`, both have all their samples."""
        has_changed = [history.follow(is_final=is_final) for history in (self._a, self._b)]
        if any(has_changed):
            self._measure()

    def _measure(self) -> None:
        a, b = self._a.snapshots, self._b.snapshots
        self.curves = {"A": [], "B": []}
        self.bias = 0.0
        # An adaptive render stops sampling its smooth pixels, so its later images do not show their error.
        if len(a) > 1 and not self._renderer_of_a.settings.is_adaptive:
            weights = error_weights(a[-1])
            self.curves["A"] = self._a.curve(weights, added=0)
            if len(b) > 1:
                self.bias = math.sqrt(squared_bias(a, b, weights))
                self.curves["B"] = self._b.curve(weights, added=self.bias**2)
