"""Running the loop's stages as a wavefront: each is launched over its whole queue, one after another.

Path regeneration is no faster than plain waves of the same size. Finishing the last paths in a megakernel, or
replaying the launches as a CUDA graph, helps only a tiny wave, and a small image takes many samples a wave.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import ParamSpec, Protocol, TypeVar

from core.device.backend import driver
from core.device.math import HUGE
from core.integrator.options import NO_PASSES, BouncePasses, Options
from core.integrator.profiler import Profiler
from core.integrator.stage import Stage
from core.integrator.state.buffers import Buffers
from core.integrator.state.context import Bounce, ShadeContext
from core.integrator.state.path_state import MAX_PASS_THROUGHS
from core.integrator.state.queues import Queues
from core.integrator.state.wave import RAY_DIMENSION, Wave, dimension
from core.integrator.tracing.ray_query import Culling, RayQuery
from core.integrator.tracing.tracer import QueueTracer, Tracer
from core.settings import RenderSettings
from core.shading.world import World

P = ParamSpec("P")
T = TypeVar("T")

BOUNCES_PER_CHECK = 16  # Media ask for a great depth, which most waves never reach.
PHOTON_BOUNCES_PER_CHECK = 3
MEGAKERNEL_SPAN = 15  # Few bounces, so that a launch stays short. It is odd, so survivors change queues.

_cached_bounce = lru_cache(Bounce)  # Every wave has the same ones, which are then packed already.


@dataclass(frozen=True)
class BounceWork:
    """The arguments of one bounce's stages. The flags only spare launches that would find no work."""

    queues: Queues
    context: ShadeContext
    query: RayQuery
    passes: BouncePasses = NO_PASSES
    from_camera: bool = False
    is_last: bool = False  # No path may grow any longer, so none samples a light.
    may_choose_lamps: bool = True  # For equiangular sampling, which camera rays alone get.


class Scheduler(Protocol):
    """Decides how the stages of a bounce get their threads."""

    @property
    def tracer(self) -> QueueTracer: ...

    def run(self, stage: Stage[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...

    def overlapping_next_bounce(self) -> AbstractContextManager[None]:
        """The stages of this block may still be running when the next bounce begins."""


class QueueScheduler:
    """The `Scheduler` of one wave whose queues are in device memory."""

    def __init__(
        self,
        buffers: Buffers,
        wave: Wave,
        world: World,
        tracer: Tracer,
        settings: RenderSettings,
        options: Options,
        profiler: Profiler,
    ) -> None:
        self.buffers = buffers
        self.tracer = tracer
        self.settings = settings
        self.bounces_traced = 0
        self._wave = wave
        self._world = world
        self._profiler = profiler
        self._options = options
        self._state = buffers.state(world.features.tracks_interior)
        # Passing straight through glass takes a bounce, and does not count towards the depth.
        self._glass_depth = settings.glass_depth * options.features.tracks_interior
        self._max_bounces = (
            settings.depth + self._glass_depth + MAX_PASS_THROUGHS * options.features.tracks_interior
        )
        self._camera_culls = not options.photons and (settings.cull_back_faces or world.materials.hides_backs)
        self._bounce: int | None = None  # None before and after the bounces.
        self._must_join = False
        buffers.counters.fill_bytes(0)

    def bounces(self) -> Iterator[tuple[int, int]]:
        """Yield the number of each bounce, and how many are traced at once, until no path can be left."""
        bounce = 0
        while bounce < self._max_bounces and self._may_have_paths(bounce):
            culls_this_bounce_alone = self._camera_culls and bounce == 0
            span = MEGAKERNEL_SPAN if self._options.is_inlined(bounce) and not culls_this_bounce_alone else 1
            self._bounce = bounce
            yield bounce, span
            bounce += span
        self._bounce = None
        self.bounces_traced = bounce

    def work(self, bounce: int) -> BounceWork:
        settings = self.settings
        world = self._world
        wave = self._wave
        photons = self._options.photons or self._options.gathering
        maps = photons.maps if photons else None
        limits = _cached_bounce(
            index=bounce,
            depth=settings.depth,
            glass_depth=self._glass_depth,
            nee=settings.nee,
            caustics=settings.has_caustics and (world.has_casters or world.features.transparent_shadows),
            photons_per_gather=maps.photons_per_gather if maps else 0.0,
            roulette=settings.roulette,
            clamp=settings.clamp or HUGE,
            transparent=settings.has_alpha,
        )
        from_camera = bounce == 0
        culls = self._camera_culls and (from_camera or world.materials.hides_backs_behind_glass)
        culling = Culling(self._state.interiors, from_camera, from_camera and settings.cull_back_faces)
        ray_dimension = dimension(RAY_DIMENSION, bounce)
        return BounceWork(
            self.buffers.queues(bounce, settings.compact, world.shapes.geometry.instanced),
            ShadeContext(world, self._state, wave, limits),
            RayQuery.of(self.tracer.accelerator, world, wave, ray_dimension, culling, culls),
            passes=self._options.passes_at(bounce),
            from_camera=from_camera,
            is_last=bounce + 1 >= self._max_bounces,
            may_choose_lamps=from_camera and world.lights.first_group < world.lights.source_count,
        )

    def run(self, stage: Stage[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if not stage.overlaps:
            self.join()
        with self._profiler.stage(stage.name, self._bounce, stage.counted):
            return stage.launch(*args, **kwargs)

    @contextmanager
    def overlapping_next_bounce(self) -> Iterator[None]:
        """A second stream keeps the card busy while a launch waits for its last rays. Timing forbids it."""
        overlaps = self.tracer.can_overlap and not self._profiler.is_on
        try:
            with driver().aside() if overlaps else nullcontext():
                yield
        finally:
            self._must_join |= overlaps

    def join(self) -> None:
        """Make whatever is launched next wait for the stages that overlap."""
        if self._must_join:
            driver().join()
            self._must_join = False

    def _may_have_paths(self, bounce: int) -> bool:
        """Reading a queue's length stalls the host, so it is done only where the queue may well be empty."""
        if self._options.bounces:
            return bounce < self._options.bounces
        interval = PHOTON_BOUNCES_PER_CHECK if self._options.photons else BOUNCES_PER_CHECK
        is_worth_checking = bounce >= self.settings.depth or (bounce > 0 and bounce % interval == 0)
        return not is_worth_checking or self.buffers.has_paths(bounce)
