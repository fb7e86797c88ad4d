"""Tracing a wave, and keeping count of what it took."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from core.device.compile_time import work_clock
from core.film.film import Film
from core.integrator.integrator import TraceSetup
from core.integrator.passes.first_hits import FrameTarget
from core.integrator.passes.traversal_stats import TraversalStats
from core.integrator.profiler import Profiler
from core.integrator.state.wave import Wave
from core.integrator.whole_samples import LivePaths
from core.render.resources import RenderResources


@dataclass
class Work:
    paths: int = 0
    rays: int = 0
    seconds: float = 0.0


class Meter:
    """The statistics, the profiler and the size of waves follow every wave, of the film or of a preview."""

    def __init__(self, resources: RenderResources, profiler: Profiler) -> None:
        self._resources = resources
        self._profiler = profiler
        self.restart()

    def restart(self) -> None:
        self.total = Work()  # Of the film alone.
        self._live_paths = {Film: LivePaths(), FrameTarget: LivePaths()}
        self.forget_speed()
        self._profiler.restart()

    def forget_speed(self) -> None:
        self._recent = {Film: Work(), FrameTarget: Work()}

    @property
    def recent(self) -> Work:
        """The work since the last change of speed."""
        return self._recent[self._reported]

    @property
    def live_paths(self) -> LivePaths:
        return self._live_paths[self._reported]

    @property
    def _reported(self) -> type[Film] | type[FrameTarget]:
        """The figures are those of previews only until the film has a sample."""
        return Film if self.total.paths else FrameTarget

    @contextmanager
    def counting_time(self, target: type[Film] | type[FrameTarget]) -> Iterator[None]:
        """The block prepares a wave, so its time is part of a sample's, but not of the wave's own."""
        start = work_clock()
        yield
        seconds = work_clock() - start
        for work in [self._recent[target]] + [self.total] * (target is Film):
            work.seconds += seconds

    def trace(
        self,
        wave: Wave,
        setup: TraceSetup,
        target: Film | FrameTarget,
        then: Callable[[Wave], None] | None = None,
        meanwhile: Callable[[], None] | None = None,
    ) -> list[int]:
        """Trace a wave, wait for it, and return its live paths at each bounce.

        The time of `then` counts too, and that of compiling does not.
        """
        resources = self._resources
        is_film = isinstance(target, Film)
        profiler = self._profiler if is_film or self._profiler.watched else Profiler(False)
        stats = TraversalStats() if self._profiler.wants_traversal_stats else None
        if stats:
            setup = resources.counting_tests(setup)
        start = work_clock()
        live_paths, shadow_rays = resources.integrator.trace(wave, setup, target, profiler, stats, meanwhile)
        if then:
            then(wave)
        seconds = work_clock() - start

        resources.wave_sizer.follow(wave.paths, seconds, sum(live_paths) / wave.paths)
        self._live_paths[type(target)].add(wave, live_paths)
        for work in [self._recent[type(target)]] + [self.total] * is_film:
            work.paths += wave.paths
            work.rays += sum(live_paths) + sum(shadow_rays)
            work.seconds += seconds
        return live_paths
