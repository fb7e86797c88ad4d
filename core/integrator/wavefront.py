"""The loop over the stages. The host only launches them, and reads the counts when the wave is done."""

from collections.abc import Iterator

from core.device import Array
from core.device.backend import driver
from core.device.math import HUGE
from core.device.radix_sort import RadixSort
from core.film.film import Film
from core.film.layers import Sight
from core.integrator import brute_force
from core.integrator.connect import connect
from core.integrator.extend import extend
from core.integrator.gather import gather
from core.integrator.generate import generate
from core.integrator.obstacles import Obstacles
from core.integrator.profiler import Profiler
from core.integrator.queues import MAX_PASSES, Extras, Hits, Journeys, PathMemory, Queues
from core.integrator.shade import Bounce, shade
from core.integrator.sight import sight
from core.integrator.sort import Order, sort_by_material
from core.integrator.tally import Tally, tally_paths, tally_shadows
from core.integrator.touch import touch
from core.integrator.transmit import transmit
from core.integrator.wave import RAY_DIMENSION, SHADOW_RAY_DIMENSION, Wave, dimension
from core.settings import RenderSettings
from core.shading.camera import ThinLens
from core.shading.world import World

ALL_EXTRAS = Extras()
SIGHT_ROUNDS = 5  # Enough to see through a ball of glass in a mirror.


class Wavefront:
    """Traces waves of up to `capacity` paths."""

    def __init__(self, capacity: int, extras: Extras = ALL_EXTRAS) -> None:
        self.capacity, self.extras = capacity, extras
        self._queues = Queues(capacity, extras)
        self._sorter = RadixSort(capacity * extras.sorting)

    def trace(
        self,
        wave: Wave,
        world: World,
        camera: ThinLens,
        settings: RenderSettings,
        film: Film | None,
        profiler: Profiler,
        tally: Tally | None = None,
    ) -> tuple[list[int], list[int]]:
        """Add a wave to the film. Returns the live paths and the shadow rays of each bounce."""
        queues, radiance = self._queues, self._queues.radiance
        hits = Hits(queues.hits, queues.hit_instances, world.shapes.geometry.instanced)
        glassy, brute = world.materials.traits.glassy, settings.bvh == "none"
        without_tree = len(world.shapes.geometry.primitives) * brute
        journeys = Journeys(queues.journeys, are_kept=glassy)
        memory = PathMemory(radiance, journeys, queues.receivers)
        order = Order(self._sorter.items, is_sorted=False)
        queues.clear()
        paths = queues.paths(0, settings.compact)

        with profiler.stage("generate"):
            generate(paths, memory, wave, camera, settings.antialias)
        for index in self._bounces(settings.depth, glassy):
            bounce = Bounce(index, settings.depth, settings.nee, settings.roulette, settings.clamp or HUGE)
            next_paths, shadow_rays = queues.paths(index + 1, settings.compact), queues.shadow_rays(index)
            with profiler.stage("extend", index):
                culls = settings.cull_back_faces and index == 0
                obstacles = Obstacles.of(world, wave, dimension(RAY_DIMENSION, index), culls)
                extend(paths, hits, obstacles)
                if brute:
                    brute_force.find_hits(paths, hits, obstacles)
            if tally:
                tally_paths(paths, obstacles, tally.counters, index)
            if glassy:
                with profiler.stage("touch", index):
                    touch(paths, hits, journeys, obstacles, without_tree)
            if settings.sort:
                with profiler.stage("sort", index):
                    order = sort_by_material(paths, hits, world, self._sorter)
            with profiler.stage("shade", index):
                shade(paths, hits, order, next_paths, shadow_rays, memory, world, wave, bounce)
            if settings.nee and (glassy or index + 1 < settings.depth):
                with profiler.stage("connect", index):
                    obstacles = Obstacles.of(world, wave, dimension(SHADOW_RAY_DIMENSION, index))
                    if brute:
                        brute_force.darken_blocked(shadow_rays, obstacles)
                    connect(shadow_rays, radiance, obstacles)
                if tally:
                    tally_shadows(shadow_rays, obstacles, tally.counters)
                if world.materials.traits.paned:
                    with profiler.stage("transmit", index):
                        transmit(shadow_rays, radiance, obstacles, world.albedos, without_tree)
            paths = next_paths
        if film:
            with profiler.stage("gather"):
                gather(radiance, wave, film.pixels, film.dropped)

        profiler.end_of_launches()
        counts = queues.counts(index + 1)
        profiler.finish_wave(*counts)
        if tally:
            profiler.last_costs = tally.totals()
        return counts

    def look(
        self,
        wave: Wave,
        world: World,
        camera: ThinLens,
        settings: RenderSettings,
        sights: Array[Sight],
        is_exact: bool,
    ) -> None:
        """Add a wave of one sample to `sights`, and wait for it.

        Exact rays pass through the pixels' centres, and stop at the first surface. Others are the image's.
        """
        queues, rounds = self._queues, 1 if is_exact else SIGHT_ROUNDS
        hits = Hits(queues.hits, queues.hit_instances, world.shapes.geometry.instanced)
        journeys = Journeys(queues.journeys, are_kept=world.materials.traits.glassy)
        paths, memory = (
            queues.paths(0, compact=False),
            PathMemory(queues.radiance, journeys, queues.receivers),
        )
        generate(paths, memory, wave, camera, settings.antialias and not is_exact)
        for index in range(rounds):
            culls = settings.cull_back_faces and index == 0
            obstacles = Obstacles.of(world, wave, dimension(RAY_DIMENSION, index), culls)
            extend(paths, hits, obstacles)
            if settings.bvh == "none":
                brute_force.find_hits(paths, hits, obstacles)
            sight(paths, hits, sights, world.shapes, world.materials, wave, index + 1 < rounds)
        driver().synchronize()

    def _bounces(self, depth: int, glassy: bool) -> Iterator[int]:
        """Paths that passed through glass need more rounds than `depth`. Only this asks if any is left."""
        yield from range(depth)
        for index in range(depth, depth + MAX_PASSES * glassy):
            live_paths, _ = self._queues.counts(index + 1)
            if not live_paths[index]:
                return
            yield index
