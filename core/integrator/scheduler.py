"""Launching each stage of one wave, with the queues and settings that it needs."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache

from core.device import Array
from core.device.backend import driver
from core.device.math import HUGE
from core.film.film import Film
from core.film.gbuffer import GBufferPixel
from core.integrator.megakernel import follow
from core.integrator.passes.gbuffer import Gaze, sight
from core.integrator.passes.traversal_stats import Tally, tally_paths, tally_shadows
from core.integrator.profiler import Profiler
from core.integrator.sorting import Order, sort_by_material, sort_by_ray
from core.integrator.stages.accumulate import gather
from core.integrator.stages.connect import ShadowRays, connect
from core.integrator.stages.extend import PathRays, extend
from core.integrator.stages.generate import generate
from core.integrator.stages.shade_emission import collect
from core.integrator.stages.shade_surface import Shader, shade
from core.integrator.state.buffers import TAKEN_PATHS, TAKEN_SHADOW_RAYS, TAKEN_WALKS, Buffers
from core.integrator.state.context import Bounce
from core.integrator.state.queues import PathQueue
from core.integrator.state.wave import RAY_DIMENSION, SHADOW_RAY_DIMENSION, Wave, dimension
from core.integrator.subsurface.exit import emerge
from core.integrator.subsurface.random_walk import wander
from core.integrator.tracing import brute_force
from core.integrator.tracing.persistent import Crew
from core.integrator.tracing.ray_query import Obstacles
from core.integrator.transmission.resolve_coincident import touch
from core.integrator.transmission.shadow_transmittance import transmit
from core.integrator.volume.init_volume_stack import immerse
from core.integrator.volume.sample_distance import travel
from core.integrator.volume.shade_volume import scatter
from core.settings import RenderSettings
from core.shading.camera.camera import DeviceCamera
from core.shading.world import World

_kept_bounce = lru_cache(Bounce)  # Every wave has the same ones, which are then packed already.


class Stages:
    """A stage that the scene or the settings have no use for launches nothing."""

    def __init__(
        self,
        buffers: Buffers,
        wave: Wave,
        world: World,
        settings: RenderSettings,
        profiler: Profiler,
        tally: Tally | None,
    ) -> None:
        self._buffers, self._wave, self._world, self._settings = buffers, wave, world, settings
        self._profiler, self._tally = profiler, tally
        self._hits, self._memory = buffers.hits(world), buffers.memory(world)
        self._traits = world.materials.features
        self._order = self._unsorted = Order(buffers.sorter.items, is_sorted=False)
        self._without_tree = len(world.shapes.geometry.primitives) * (settings.bvh == "none")

    def generate(self, camera: DeviceCamera) -> None:
        self._buffers.counters.fill_bytes(0)
        with self._profiler.stage("generate"):
            generate(self._paths(0), self._memory, self._wave, camera, self._settings.antialias)

    def immerse(self) -> None:
        if self._traits.media:
            obstacles = self._obstacles_for(RAY_DIMENSION)
            with self._profiler.stage("immerse"):
                media, at_eye = self._world.media, self._buffers.at_eye
                immerse(self._paths(0), self._memory, media, at_eye, obstacles)

    def sort_by_ray(self, bounce: int) -> None:
        """Camera rays are in order already."""
        self._order = self._unsorted
        if self._settings.sort and self._settings.sort_key == "ray" and bounce > 0:
            with self._profiler.stage("sort", bounce):
                self._order = sort_by_ray(self._paths(bounce), self._world, self._buffers.sorter)

    def extend(self, bounce: int) -> None:
        paths, obstacles = self._paths(bounce), self._obstacles(bounce)
        with self._profiler.stage("extend", bounce):
            extend(PathRays(paths, self._order, self._hits, obstacles), self._crew(bounce, TAKEN_PATHS))
            if self._without_tree:
                brute_force.find_hits(paths, self._hits, obstacles)
        if self._tally:
            tally_paths(paths, obstacles, self._tally.counters, bounce)

    def wander(self, bounce: int) -> None:
        if self._traits.subsurface and bounce > 0:
            paths, taken = self._paths(bounce), self._buffers.counter(bounce, TAKEN_WALKS)
            with self._profiler.stage("wander", bounce):
                wander(paths, self._hits, self._memory, self._obstacles(bounce), taken)

    def emerge(self, bounce: int) -> None:
        if self._traits.subsurface and bounce > 0:
            driver().join()  # As for `travel`.
            with self._profiler.stage("emerge", bounce):
                emerge(self._paths(bounce), self._hits, self._memory, self._obstacles(bounce))

    def travel(self, bounce: int) -> None:
        if self._traits.media:
            driver().join()  # The last bounce's shadow rays read the surroundings that this changes.
            paths, shader = self._paths(bounce), self._shader(bounce)
            with self._profiler.stage("travel", bounce):
                travel(paths, self._hits, shader, self._obstacles(bounce))

    def touch(self, bounce: int) -> None:
        if self._traits.tracks_interior:
            with self._profiler.stage("touch", bounce):
                obstacles = self._obstacles(bounce)
                touch(self._paths(bounce), self._hits, self._memory.journeys, obstacles)

    def sort_by_material(self, bounce: int) -> None:
        if self._settings.sort and self._settings.sort_key == "material":
            with self._profiler.stage("sort", bounce):
                paths, sorter = self._paths(bounce), self._buffers.sorter
                self._order = sort_by_material(paths, self._hits, self._world, sorter)

    def shade(self, bounce: int) -> None:
        driver().join()  # The last bounce's shadow rays are about to be overwritten.
        with self._profiler.stage("shade", bounce):
            self._turn_paths(shade, bounce)

    def scatter(self, bounce: int) -> None:
        if self._traits.media:
            with self._profiler.stage("scatter", bounce):
                self._turn_paths(scatter, bounce)

    def collect(self, bounce: int) -> None:
        finds, paths = self._buffers.finds(bounce), self._paths(bounce)
        with self._profiler.stage("collect", bounce):
            collect(finds, paths, self._hits, self._memory.radiance, self._world, self._bounce(bounce))

    def connect(self, bounce: int) -> None:
        """It overlaps the next `extend`, so that neither leaves the card idle while its last rays finish.

        Stages that are being timed must not overlap.
        """
        if self._settings.nee and (self._traits.tracks_interior or bounce + 1 < self._settings.depth):
            with nullcontext() if self._profiler.is_on else driver().aside():
                self._connect(bounce)

    def sight(self, bounce: int, sights: Array[GBufferPixel], gaze: Gaze) -> None:
        queues = self._paths(bounce), self._paths(bounce + 1)
        sight(*queues, self._hits, sights, self._obstacles_for(RAY_DIMENSION), gaze)

    def follow(self, bounce: int, span: int) -> None:
        """All the stages of that many bounces, in the megakernel."""
        queues = self._paths(bounce), self._paths(bounce + span)
        with self._profiler.stage("megakernel", bounce):
            follow(*queues, self._buffers.counters, self._shader(bounce), self._obstacles(bounce), span)

    def gather(self, film: Film | None) -> None:
        driver().join()
        if film:
            with self._profiler.stage("gather"):
                gather(self._memory.radiance, self._wave, film.sums, self._settings.spp)

    def _turn_paths(self, stage: Callable[..., None], bounce: int) -> None:
        outputs = self._paths(bounce + 1), self._buffers.finds(bounce), self._buffers.shadow_rays(bounce)
        stage(self._paths(bounce), self._hits, self._order, *outputs, self._shader(bounce))

    def _connect(self, bounce: int) -> None:
        rays, radiance = self._buffers.shadow_rays(bounce), self._memory.radiance
        obstacles = self._obstacles_for(dimension(SHADOW_RAY_DIMENSION, bounce))
        with self._profiler.stage("connect", bounce):
            if self._without_tree:
                brute_force.darken_blocked(rays, obstacles)
            connect(ShadowRays(rays, radiance, obstacles), self._crew(bounce, TAKEN_SHADOW_RAYS))
        if self._tally:
            tally_shadows(rays, obstacles, self._tally.counters)
        if self._traits.attenuates_shadow_rays:
            with self._profiler.stage("transmit", bounce):
                transmit(rays, self._memory, self._world, obstacles)

    def _paths(self, bounce: int) -> PathQueue:
        return self._buffers.paths(bounce, self._settings.compact)

    def _obstacles(self, bounce: int) -> Obstacles:
        culls = self._settings.cull_back_faces and bounce == 0
        return self._obstacles_for(dimension(RAY_DIMENSION, bounce), culls)

    def _obstacles_for(self, dimension: int, culls: bool = False) -> Obstacles:
        return Obstacles.of(self._world, self._without_tree, self._wave, dimension, culls)

    def _crew(self, bounce: int, counter: int) -> Crew:
        return self._buffers.crew(bounce, counter, self._settings.scheduler != "wavefront")

    def _bounce(self, index: int) -> Bounce:
        settings, clamp = self._settings, self._settings.clamp or HUGE
        return _kept_bounce(
            index, settings.depth, settings.nee, settings.roulette, clamp, settings.transparent
        )

    def _shader(self, bounce: int) -> Shader:
        return Shader(self._world, self._memory, self._wave, self._bounce(bounce))
