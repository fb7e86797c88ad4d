"""Timing the stages on the device, without waiting for it in between."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from core.device.backend import driver
from core.stats import RayCosts, StageTiming, WaveProfile

Stage = tuple[str, int | None]  # A name and a bounce.

WAVES_PER_TALLY = 8  # Counting tests doubles the time of a wave.


class Profiler:
    """Does nothing unless it is always on, or `watched`. While it is watched, it counts tests too."""

    def __init__(self, always_on: bool) -> None:
        self.watched = False
        self.last_wave: WaveProfile | None = None
        self.last_costs: tuple[RayCosts, RayCosts] | None = None  # Of path rays, and of shadow rays.
        self._always_on, self._waves = always_on, 0
        self._pending: list[tuple[Stage, Any, Any]] = []
        self._wave_start: Any = None
        self.restart()

    @property
    def is_on(self) -> bool:
        return self._always_on or self.watched

    @property
    def wants_tally(self) -> bool:
        return self.watched and self._waves % WAVES_PER_TALLY == 0

    def restart(self) -> None:
        self._totals: dict[Stage, tuple[int, float]] = {}

    def stage(self, name: str, bounce: int | None = None) -> AbstractContextManager[None]:
        return self._timed((name, bounce)) if self.is_on else nullcontext()

    @contextmanager
    def _timed(self, stage: Stage) -> Iterator[None]:
        if not self._pending:
            self._wave_start = driver().mark()
        start = driver().mark()
        yield
        self._pending.append((stage, start, driver().mark()))

    def end_of_launches(self) -> None:
        self._wave_end = driver().mark() if self._pending else None

    def finish_wave(self, live_paths: list[int], shadow_rays: list[int]) -> None:
        if not self._pending:
            return
        stages = []
        for (name, bounce), start, end in self._pending:
            count = (shadow_rays if name == "connect" else live_paths)[bounce or 0]
            stages.append(StageTiming(name, bounce, count, driver().milliseconds(start, end)))
            paths, ms = self._totals.get((name, bounce), (0, 0.0))
            self._totals[name, bounce] = paths + count, ms + stages[-1].ms
        self._pending.clear()
        ms = driver().milliseconds(self._wave_start, self._wave_end)
        was_tallied, self._waves = self.wants_tally, self._waves + 1
        if not was_tallied:  # Counting comes between the stages, and spoils the whole.
            self.last_wave = WaveProfile(
                live_paths[0], ms, tuple(stages), tuple(live_paths), tuple(shadow_rays)
            )

    def timings(self) -> list[StageTiming]:
        return [StageTiming(name, bounce, paths, ms) for (name, bounce), (paths, ms) in self._totals.items()]
