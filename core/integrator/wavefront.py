"""The loop over the stages. The host only launches them: it reads nothing back until the wave is done."""

from core.device.radix_sort import RadixSort
from core.film.film import Film
from core.integrator import brute_force
from core.integrator.connect import connect
from core.integrator.extend import extend
from core.integrator.gather import gather
from core.integrator.generate import generate
from core.integrator.profiler import Profiler
from core.integrator.queues import Queues
from core.integrator.shade import Bounce, shade
from core.integrator.sort import Order, sort_by_material
from core.integrator.wave import Wave
from core.settings import RenderSettings
from core.shading.camera import ThinLens
from core.shading.world import World


class Wavefront:
    """Traces waves of up to `capacity` paths."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._queues = Queues(capacity)
        self._sorter = RadixSort(capacity)

    def trace(
        self,
        wave: Wave,
        world: World,
        camera: ThinLens,
        settings: RenderSettings,
        film: Film,
        profiler: Profiler,
    ) -> tuple[list[int], list[int]]:
        """Add a wave to the film. Returns the live paths and the shadow rays of each bounce."""
        queues, hits, radiance = self._queues, self._queues.hits, self._queues.radiance
        tree, geometry = world.tree, world.shapes.geometry
        order = Order(self._sorter.items, is_sorted=False)
        queues.clear()
        paths = queues.paths(0, settings.compact)

        with profiler.stage("generate"):
            generate(paths, radiance, wave, camera, settings.antialias)
        for index in range(settings.depth):
            bounce = Bounce(index, index + 1 == settings.depth, settings.nee, settings.roulette)
            next_paths, shadow_rays = queues.paths(index + 1, settings.compact), queues.shadow_rays(index)
            with profiler.stage("extend", index):
                extend(paths, hits, tree, geometry)
                if settings.bvh == "none":
                    brute_force.find_hits(paths, hits, geometry)
            if settings.sort:
                with profiler.stage("sort", index):
                    order = sort_by_material(paths, hits, world, self._sorter)
            with profiler.stage("shade", index):
                shade(paths, hits, order, next_paths, shadow_rays, radiance, world, wave, bounce)
            if settings.nee and not bounce.is_last:
                with profiler.stage("connect", index):
                    if settings.bvh == "none":
                        brute_force.darken_blocked(shadow_rays, geometry)
                    connect(shadow_rays, radiance, tree, geometry)
            paths = next_paths
        with profiler.stage("gather"):
            gather(radiance, wave, film.pixels, film.dropped)

        counts = queues.counts(settings.depth)
        profiler.finish_wave(*counts)
        return counts
