"""Gathering a renderer's `Stats` from its parts."""

from core.device.array import allocated_bytes
from core.device.backend import driver
from core.device.compile_time import compile_seconds
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.guiding.guiding import Guiding
from core.render.meter import Meter
from core.render.resources import RenderResources
from core.render.tracers.verdict import Verdict
from core.stats import Stats


def gather_stats(
    resources: RenderResources,
    samples: int,
    meter: Meter,
    caustics: PhotonMapper,
    guiding: Guiding,
    verdict: Verdict,
) -> Stats:
    recent = meter.recent
    device_scene = resources.device_scene
    pixels = len(resources.film.pixels)
    return Stats(
        arch=driver().arch,
        device=driver().name,
        spp=samples,
        triangles=resources.plan.contents.storage.drawn_triangles,
        ms_per_sample=1e3 * recent.seconds * pixels / max(recent.paths, 1),
        render_s=meter.total.seconds,
        rays=meter.total.rays,
        rays_per_second=recent.rays / recent.seconds if recent.seconds else 0.0,
        guiding_gain=guiding.gain,
        photons_per_sample=caustics.photons_per_sample,
        tracer=device_scene.tracer.name,
        trial_software_ms=verdict.software_ms,
        trial_optix_ms=verdict.optix_ms,
        bvh_build_ms=device_scene.tracer.build_ms,
        sah_cost=device_scene.tracer.sah_cost,
        load_s=device_scene.uploaded.load_seconds,
        compile_s=compile_seconds(),
        device_memory_mb=allocated_bytes() / 2**20,
        non_finite_samples=int(resources.film.sums.dropped.to_numpy()[0]),
        live_paths=meter.live_paths.of_a_sample(pixels),
    )
