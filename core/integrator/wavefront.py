"""The loop over the stages. The host only launches them, and reads the counts when the wave is done."""

from dataclasses import replace
from typing import Literal

from core.device import Array
from core.device.backend import driver
from core.film.film import Film
from core.film.gbuffer import GBufferPixel
from core.integrator import megakernel
from core.integrator.passes.gbuffer import Gaze
from core.integrator.passes.traversal_stats import Tally
from core.integrator.profiler import Profiler
from core.integrator.scheduler import Stages
from core.integrator.state.buffers import Buffers, Extras
from core.integrator.state.queues import MAX_PASSES
from core.integrator.state.wave import Wave
from core.settings import RenderSettings
from core.shading.camera.camera import DeviceCamera
from core.shading.world import World

ALL_EXTRAS = Extras()
BOUNCES_PER_QUESTION = 16  # Media ask for a great depth, which most waves never reach.
GUIDE_ROUNDS = 5  # Enough to see through a ball of glass in a mirror.
MEDIA_ROUNDS = 17  # Into and out of eight media.

# Where a look ends: at the first surface, even that of a medium; at the first real one; or, as for the
# denoiser's guides, at whatever is seen through mirrors, clear glass and media.
Target = Literal["anything", "surfaces", "guides"]


class Wavefront:
    """Traces waves of up to `capacity` paths."""

    def __init__(self, capacity: int, extras: Extras = ALL_EXTRAS) -> None:
        self.capacity, self.extras = capacity, extras
        self._buffers = Buffers(capacity, extras)

    def trace(
        self,
        wave: Wave,
        world: World,
        camera: DeviceCamera,
        settings: RenderSettings,
        film: Film | None,
        profiler: Profiler,
        tally: Tally | None = None,
    ) -> tuple[list[int], list[int]]:
        """Add a wave to the film. Returns the live paths and the shadow rays of each bounce."""
        stages = Stages(self._buffers, wave, world, settings, profiler, tally)
        # Brute force and the tally work between the stages, so they need them apart.
        is_fused = settings.scheduler == "megakernel" and settings.bvh != "none" and not tally

        stages.generate(camera)
        stages.immerse()
        bounce = 0
        while self._goes_on(bounce, settings, world):
            if is_fused:
                span = 1 if settings.cull_back_faces and bounce == 0 else megakernel.SPAN
                stages.follow(bounce, span)
                bounce += span
            else:
                stages.sort_by_ray(bounce)
                stages.extend(bounce)
                stages.wander(bounce)
                stages.emerge(bounce)
                stages.travel(bounce)
                stages.touch(bounce)
                stages.sort_by_material(bounce)
                stages.shade(bounce)
                stages.scatter(bounce)
                stages.collect(bounce)
                stages.connect(bounce)
                bounce += 1
        stages.gather(film)

        profiler.end_of_launches()
        counts = self._buffers.counts(bounce, settings.depth)
        profiler.finish_wave(wave, *counts, tally.totals() if tally and profiler.is_on else None)
        return counts

    def look(
        self,
        wave: Wave,
        world: World,
        camera: DeviceCamera,
        settings: RenderSettings,
        sights: Array[GBufferPixel],
        target: Target,
    ) -> None:
        """Add a wave of one sample to `sights`, and wait for it."""
        stages = Stages(self._buffers, wave, world, replace(settings, compact=False), Profiler(False), None)
        is_guide, passes_media = target == "guides", target == "surfaces" and world.materials.features.media
        rounds = GUIDE_ROUNDS if is_guide else MEDIA_ROUNDS if passes_media else 1
        stages.generate(camera)
        if is_guide:
            stages.immerse()
        for bounce in range(rounds):
            stages.extend(bounce)
            if is_guide:
                stages.travel(bounce)
            goes_on = bounce + 1 < rounds
            gaze = Gaze(camera.eye, camera.basis.z, goes_on and is_guide, goes_on and passes_media)
            stages.sight(bounce, sights, gaze)
        driver().synchronize()

    def _goes_on(self, bounce: int, settings: RenderSettings, world: World) -> bool:
        """Paths that passed through glass need more rounds than the depth. Only this asks if any is left."""
        if bounce >= settings.depth + MAX_PASSES * world.materials.features.tracks_interior:
            return False
        asks = bounce >= settings.depth or (bounce > 0 and bounce % BOUNCES_PER_QUESTION == 0)
        return not asks or self._buffers.has_paths(bounce)
