"""Holding the frame rate of a changing view, by choosing its resolution, its samples and its filter."""

import math
import statistics
from collections import deque
from dataclasses import dataclass

from core.render.preview import Costs, Quality
from ui.session.sizing import Size

DEFAULT_RATES = {"cuda": 60.0, "cpu": 20.0}  # Frames a second.
MIN_PIXELS = 128 * 72  # Below this it is hard to steer, so the frame rate gives way instead,
SLOWEST_SECONDS = 0.2  # though not beyond this.
FIRST_PIXELS = 16 * 9  # So few are safe on any scene and any device.
MAX_SAMPLES = 8

SAFETY = 0.9  # The share of a frame that the median one may take, so that few overrun it.
STEP = 2**-0.25  # From one scale to the next.
HEADROOM = 0.92  # A step up must fit in this share of the time, so that the choice does not flicker.
PATIENCE = 20  # Pictures of one size, before a step up.
SAMPLES_HEADROOM = 0.5  # More samples gain little, so they must never cost a frame.
RESOLVING_SHARE = 0.3  # Of the time, at most. A slow device leaves the rest of the upscaling to OpenGL.
MIN_NEURAL_PIXELS = 0.4  # The neural filter is worth a frame with this share of the other filter's pixels.
MAX_OVERRUN = 0.25  # Of a frame, which it may add where the rate has given way already.
EDIT_PERIODS = 2.0  # The frames of an edit may take this many times as long before anything is resized.
NEURAL_RETRY = 300  # Pictures. It is tried once more after that many without it.


@dataclass(frozen=True)
class Plan:
    resolution: Size  # At which the frames are traced.
    quality: Quality


class _Median:
    """The median of the last few measurements, which ignores a frame in which the machine was busy."""

    def __init__(self) -> None:
        self._values: deque[float] = deque(maxlen=5)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: float, *, alone: bool = False) -> None:
        """Add a measurement. With `alone`, it replaces all earlier ones."""
        if alone:
            self._values.clear()
        self._values.append(value)

    @property
    def value(self) -> float:
        return statistics.median_low(self._values) if self._values else 0.0


class Governor:
    """It predicts that time, beside a fixed latency, grows in proportion to pixels.

    That errs on the safe side for small frames, so the size climbs over a few of them.
    """

    def __init__(self, arch: str) -> None:
        self.target_rate = DEFAULT_RATES[arch]
        self.fixed_scale: float | None = None  # Of each side, in place of holding the rate.
        self._window = (0, 0)
        self._window_seconds = _Median()
        self.forget()

    def forget(self) -> None:
        """Begin again with a tiny frame, since costs may have changed a thousandfold."""
        self.max_pixels = math.inf  # That there is memory for.
        self._tracing = _Median()  # Each is in seconds a pixel.
        self._denoising = {True: _Median(), False: _Median()}  # By whether it is neural.
        self._resolving = _Median()
        self._quickest = math.inf  # The seconds of a tiny picture, which are nearly all overhead.
        self.is_searching = True  # Until a size is chosen twice running, each picture decides the next.
        self._since_neural = self._since_resize = 0
        self._last = Plan((0, 0), Quality((0, 0), is_neural=False))

    def tolerates_in_edit(self, seconds: float) -> bool:
        """An edit's frames cost more, but a new size for them would be a worse hitch, and another after."""
        return seconds <= EDIT_PERIODS / self.target_rate and not self.is_searching

    def record_window(self, seconds: float) -> None:
        """Take note of what a frame took beside its picture: input, panels and drawing."""
        self._window_seconds.add(seconds)

    def record_samples(self, paths: float, seconds: float) -> None:
        """Take note of raw samples."""
        self._tracing.add(seconds / paths)

    def record(self, plan: Plan, costs: Costs) -> None:
        quality = plan.quality
        pixels = math.prod(plan.resolution)
        tracing = max(costs.tracing - self._latency, costs.tracing / 2)
        self._tracing.add(tracing / (pixels * quality.samples), alone=self.is_searching)
        self._denoising[quality.is_neural].add(costs.denoising / pixels, alone=self.is_searching)
        self._resolving.add(costs.resolving / math.prod(quality.size), alone=self.is_searching)
        if pixels <= MIN_PIXELS:
            self._quickest = min(self._quickest, costs.tracing + costs.denoising + costs.resolving)

        # Try the neural filter again now and then, since the machine may just have been busy.
        self._since_neural = 0 if quality.is_neural else self._since_neural + 1
        if self._since_neural == NEURAL_RETRY:
            self._denoising[True] = _Median()

    def raw_resolution(self, window: Size) -> Size:
        """Choose the size at which the film itself is shown while the view changes."""
        resolution = self._resolution(window, self._tracing.value, self._budget, unknown=MIN_PIXELS)
        self._last = Plan(resolution, self._last.quality)
        return resolution

    def plan(self, window: Size, *, may_be_neural: bool) -> Plan:
        """Choose how to make the next clean picture."""
        budget = self._budget
        resolvable = min(_pixels_in(RESOLVING_SHARE * budget, self._resolving.value), self.max_pixels)
        size = _largest(window, self._last.quality.size, resolvable)
        left = budget - self._resolving.value * math.prod(size)

        # Choose the filter by the resolution that each leaves time for.
        costs = {kind: self._tracing.value + self._denoising[kind].value for kind in (True, False)}
        neural, plain = (self._resolution(window, costs[kind], left, FIRST_PIXELS) for kind in (True, False))
        leniency = 1.25 if self._last.quality.is_neural else 0.9  # So that the choice does not flicker.
        overrun = math.prod(neural) * costs[True] - max(math.prod(plain) * costs[False], left)
        is_neural = (
            may_be_neural
            and not self.is_searching  # Setting it up for each size would take long.
            and leniency * math.prod(neural) >= MIN_NEURAL_PIXELS * math.prod(plain)
            and (overrun <= leniency * MAX_OVERRUN / self.target_rate or bool(self.fixed_scale))
        )
        resolution = neural if is_neural else plain

        # Each new size costs a hitch, so a larger one has to wait.
        last = self._last.resolution
        if resolution > last and window == self._window and not (self.is_searching or self.fixed_scale):
            resolution = last if self._since_resize < PATIENCE else resolution
        self._since_resize = self._since_resize + 1 if resolution == last else 0
        self.is_searching = self.is_searching and not (resolution == last and self._tracing)
        self._window = window

        # Time that is left at full size goes to more samples.
        samples = 1
        if resolution == window and self._tracing.value:
            for_tracing = SAMPLES_HEADROOM * left / math.prod(window) - self._denoising[is_neural].value
            samples = max(min(int(for_tracing / self._tracing.value), MAX_SAMPLES), 1)
        size = max(size, resolution) if self._resolving else resolution
        self._last = Plan(resolution, Quality(size, samples, is_neural))
        return self._last

    @property
    def _budget(self) -> float:
        """The seconds for a picture. Where overhead alone overruns the frame, smaller ones gain nothing."""
        period = SAFETY / self.target_rate
        return max(period - self._window_seconds.value, period / 3, 4 * self._latency) - self._latency

    @property
    def _latency(self) -> float:
        """The seconds of a picture that do not grow with it. A large one hides half of a tiny one's time."""
        return self._quickest / 2 if self._quickest < SLOWEST_SECONDS / 2 else 0.0

    def _resolution(self, window: Size, seconds_per_pixel: float, seconds: float, unknown: int) -> Size:
        if self.fixed_scale:
            return min(_scaled(window, self.fixed_scale), _largest(window, window, self.max_pixels))
        if not self._tracing:
            return _largest(window, window, unknown)
        legible = min(MIN_PIXELS, _pixels_in(SLOWEST_SECONDS, seconds_per_pixel))
        pixels = min(_pixels_in(seconds, seconds_per_pixel), self.max_pixels)
        return max(_largest(window, self._last.resolution, pixels), _largest(window, window, legible))


def _pixels_in(seconds: float, seconds_per_pixel: float) -> float:
    return seconds / seconds_per_pixel if seconds_per_pixel > 0 else math.inf


def _largest(window: Size, current: Size, pixels: float) -> Size:
    """The largest step of the scale within so many pixels. One above `current` needs `HEADROOM`."""
    scale = 1.0
    while (size := _scaled(window, scale)) != (1, 1):
        if math.prod(size) <= pixels * (HEADROOM if size > current else 1):
            break
        scale *= STEP
    return size


def _scaled(window: Size, scale: float) -> Size:
    return max(round(window[0] * scale), 1), max(round(window[1] * scale), 1)
