"""Getting the film's next wave ready: its samples, the scene at their time, their guide and their photons."""

from dataclasses import replace

from core.integrator.integrator import TraceSetup
from core.integrator.state.wave import Wave
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.guiding.guiding import Guiding
from core.render.resources import RenderResources
from core.render.sample_schedulers.adaptive import AdaptiveSampleScheduler
from core.render.sample_schedulers.uniform import UniformSampleScheduler

SampleScheduler = UniformSampleScheduler | AdaptiveSampleScheduler


def next_film_wave(
    resources: RenderResources,
    scheduler: SampleScheduler,
    caustics: PhotonMapper,
    guiding: Guiding,
    wanted_samples: float,
) -> tuple[Wave, TraceSetup] | None:
    """All the samples of a wave share one guide, one batch of photon maps and one moment of the scene.

    It gives None while the training of the guide is still catching up.
    """
    is_blurred = resources.scene.has_motion_blur
    first = scheduler.next_sample

    # Training leaves to photons what they have planned to carry.
    if is_blurred:
        caustics.plan_for_motion_blur()
    caustics.plan()
    prepared = guiding.prepare(first + scheduler.paths / len(resources.film.pixels) % 1, wanted_samples)
    if prepared is None:
        return None
    guide, end_of_guide = prepared

    camera = resources.camera_of_sample(first, caustics.free)
    max_samples = min(caustics.prepare(), 1 if is_blurred else end_of_guide - first)

    # Tracing photons may leave smaller queues, for a smaller wave.
    while True:
        wave = scheduler.next_wave(min(max_samples, wanted_samples))
        wave = replace(wave, samples=int(min(wave.samples, max_samples)))
        gathering = caustics.for_samples(range(first, first + wave.samples), scheduler.samples)
        if wave.paths <= resources.integrator.capacity:
            return wave, replace(
                resources.trace_setup(camera, resources.settings), gathering=gathering, guide=guide
            )
