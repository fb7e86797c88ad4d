"""Timing the stages on the device, without waiting for it in between."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import astuple, dataclass, replace
from itertools import chain
from typing import Any

from core.device.backend import driver
from core.integrator.stage import Counted
from core.integrator.state.wave import Wave
from core.integrator.whole_samples import WholeSamples, summed
from core.stats import RayCosts, StageTiming, WaveProfile

StageKey = tuple[str, int | None]  # A name and a bounce.
Costs = tuple[RayCosts, RayCosts]  # Of path rays, and of shadow rays.

STATS_INTERVAL = 8  # Traversal stats double the time of a wave, so only one report in this many has them.


@dataclass(frozen=True)
class _WaveMeasurement:
    """What one wave took."""

    paths: int  # With those that a real lens blocked.
    ms: float
    stages: list[StageTiming]
    live_paths: list[int]
    shadow_rays: list[int]
    costs: Costs | None


@dataclass
class _WorkAhead:
    """What each of the next samples owes for work that was done for them all."""

    samples: int
    paths: int
    ms: float


class Profiler:
    """It times the stages if it is always on, or while the window shows it and so has set `watched`.

    While watched, it also counts the rays' box and primitive tests. It reports whole samples, however they
    were cut into waves.
    """

    def __init__(self, always_on: bool) -> None:
        self.watched = False
        self.last_wave: WaveProfile | None = None  # The latest waves, scaled to one sample of every pixel.
        self.last_costs: Costs | None = None
        self.always_on = always_on
        self._reports = 0
        self._wave_start: Any = None
        self._ahead: dict[str, _WorkAhead] = {}  # By stage. It outlasts a restart, as photon maps do.
        self.restart()

    @property
    def is_on(self) -> bool:
        return self.always_on or self.watched

    @property
    def wants_traversal_stats(self) -> bool:
        return self.watched and self._reports % STATS_INTERVAL == 0

    def restart(self) -> None:
        """Drop the totals, with the stages of any wave that an exception has cut short."""
        self._pending: list[tuple[StageKey, Counted, Any, Any]] = []
        self._totals: list[StageTiming] = []
        self._samples = WholeSamples[_WaveMeasurement]()
        self._unreported: list[_WaveMeasurement] = []

    def stage(self, name: str, bounce: int | None, counted: Counted) -> AbstractContextManager[None]:
        """Time the launches of a block. `counted` is the queue whose length goes with that time."""
        return self._timed((name, bounce), counted) if self.is_on and counted else nullcontext()

    @contextmanager
    def _timed(self, stage: StageKey, counted: Counted) -> Iterator[None]:
        if not self._pending:
            self._wave_start = driver().mark()
        start = driver().mark()
        yield
        self._pending.append((stage, counted, start, driver().mark()))

    @contextmanager
    def ahead(self, name: str, samples: int, paths: int) -> Iterator[None]:
        """Time a block that serves the next samples, with `paths` for each. They share its time."""
        self._ahead.pop(name, None)
        start = driver().mark() if self.is_on else None
        yield
        if start is not None:
            ms = driver().milliseconds(start, driver().mark())
            self._ahead[name] = _WorkAhead(samples, paths, ms / samples)

    def forget_work_ahead(self) -> None:
        self._ahead.clear()

    def end_of_launches(self) -> None:
        self._wave_end = driver().mark() if self._pending else None

    def finish_wave(
        self, wave: Wave, live_paths: list[int], shadow_rays: list[int], costs: Costs | None
    ) -> None:
        if not self._pending:
            return
        # A preview launches its bounces unasked, so it may have timed empty ones beyond those counted.
        timed = 1 + max(bounce or 0 for (_, bounce), *_ in self._pending)
        empty = [0] * (timed - len(live_paths))
        live_paths = live_paths + empty
        shadow_rays = shadow_rays + empty

        stages = self._charge_work_ahead(wave.samples) if wave.ends_a_sample else []
        ms = sum(timing.ms for timing in stages) + driver().milliseconds(self._wave_start, self._wave_end)
        for (name, bounce), counted, start, end in self._pending:
            count = (shadow_rays if counted == "shadow_rays" else live_paths)[bounce or 0]
            stages.append(StageTiming(name, bounce, count, driver().milliseconds(start, end)))
        self._pending.clear()
        measured = _WaveMeasurement(wave.paths, ms, stages, live_paths, shadow_rays, costs)
        if waves := self._samples.completed_by(wave, measured):
            self._totals = _by_stage(chain(self._totals, *(each.stages for each in waves)))
            self._unreported += waves
            self._report(wave.width * wave.height)

    def timings(self) -> list[StageTiming]:
        return list(self._totals)

    def _charge_work_ahead(self, samples: int) -> list[StageTiming]:
        timings = []
        for name, work in self._ahead.items():
            if due := min(samples, work.samples):
                timings.append(StageTiming(name, None, due * work.paths, due * work.ms))
                work.samples -= due
        return timings

    def _report(self, pixels: int) -> None:
        """A report waits for as many paths as there are pixels, since adaptive sampling may pick few."""
        waves = self._unreported
        if sum(wave.paths for wave in waves) < pixels:
            return
        self._unreported = []
        self._reports += 1
        costs = [wave.costs for wave in waves if wave.costs]
        if len(costs) == len(waves):
            path_rays, shadow_rays = zip(*costs, strict=True)
            self.last_costs = _total(path_rays), _total(shadow_rays)
        elif not costs:  # Traversal stats are launches between the stages, which inflate a wave's time.
            self.last_wave = _one_sample(waves, pixels)


def _one_sample(waves: list[_WaveMeasurement], pixels: int) -> WaveProfile:
    scale = pixels / sum(wave.paths for wave in waves)
    live_paths = tuple(round(scale * count) for count in summed(wave.live_paths for wave in waves))
    shadow_rays = tuple(round(scale * count) for count in summed(wave.shadow_rays for wave in waves))
    stages = tuple(
        replace(timing, paths=round(scale * timing.paths), ms=scale * timing.ms)
        for timing in _by_stage(timing for wave in waves for timing in wave.stages)
    )
    return WaveProfile(live_paths[0], scale * sum(wave.ms for wave in waves), stages, live_paths, shadow_rays)


def _by_stage(timings: Iterable[StageTiming]) -> list[StageTiming]:
    totals: dict[StageKey, tuple[int, float]] = {}
    for timing in timings:
        paths, ms = totals.get((timing.stage, timing.bounce), (0, 0.0))
        totals[timing.stage, timing.bounce] = paths + timing.paths, ms + timing.ms
    return [StageTiming(name, bounce, paths, ms) for (name, bounce), (paths, ms) in totals.items()]


def _total(costs: Iterable[RayCosts]) -> RayCosts:
    return RayCosts(*summed(map(astuple, costs)))
