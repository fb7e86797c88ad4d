"""Generate: start a path at the camera for each sample of the wave."""

from core.device import kernel
from core.device.language import select, static, vec2, vec3
from core.device.warp import append
from core.integrator.state.queues import Journey, Path, PathMemory, PathQueue
from core.integrator.state.wave import CAMERA_DIMENSION, Wave
from core.shading.bsdf import DELTA_PDF
from core.shading.camera.camera import DeviceCamera


@kernel
def generate(
    queue: PathQueue,
    memory: PathMemory,
    wave: Wave,
    camera: DeviceCamera,
    antialias: bool,
) -> None:
    """A ray that a real lens blocks never enters the queue, whose length starts at 0, and stays black."""
    if static(not camera.is_real):
        queue.live[0] = wave.paths
    for path in range(wave.paths):
        sampler = wave.sampler(path)
        u = sampler.uniform(CAMERA_DIMENSION)
        column, row = wave.coordinates(sampler.pixel)
        on_film = (vec2(column, row) + select(antialias, u.xy, 0.5)) / vec2(wave.width, wave.height)
        ray, weight = camera.ray(on_film, u.zw)
        if weight > 0.0:
            slot = path
            if static(camera.is_real):
                slot = append(queue.live)
            queue.paths[slot] = Path(ray.origin, path, ray.direction, DELTA_PDF, vec3(weight), 1.0)
        memory.radiance.clear(path)
        memory.journeys.keep(path, Journey.start())
