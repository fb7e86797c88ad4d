"""Timing the stages on the device, without waiting for it in between."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from core.device.backend import driver
from core.stats import StageTiming

Stage = tuple[str, int | None]  # A name and a bounce.


class Profiler:
    """Adds up time and paths over all waves. It does nothing unless it is enabled."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._pending: list[tuple[Stage, Any, Any]] = []
        self._totals: dict[Stage, tuple[int, float]] = {}

    def stage(self, name: str, bounce: int | None = None) -> AbstractContextManager[None]:
        return self._timed((name, bounce)) if self._enabled else nullcontext()

    @contextmanager
    def _timed(self, stage: Stage) -> Iterator[None]:
        start = driver().mark()
        yield
        self._pending.append((stage, start, driver().mark()))

    def finish_wave(self, live_paths: list[int], shadow_rays: list[int]) -> None:
        for (name, bounce), start, end in self._pending:
            count = (shadow_rays if name == "connect" else live_paths)[bounce or 0]
            paths, ms = self._totals.get((name, bounce), (0, 0.0))
            self._totals[name, bounce] = paths + count, ms + driver().milliseconds(start, end)
        self._pending.clear()

    def timings(self) -> list[StageTiming]:
        return [StageTiming(name, bounce, paths, ms) for (name, bounce), (paths, ms) in self._totals.items()]
