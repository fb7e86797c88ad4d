"""Ray generation: start a path at the camera for each sample of the wave.

Tracing the camera rays here, and queueing only their hits, would help only where most of them miss, and would
need a second route through the first bounce.
"""

from core.device import Record, func
from core.device.language import select, static, vec2, vec3
from core.device.warp import append
from core.integrator.stage import stage
from core.integrator.state.path import Path
from core.integrator.state.path_state import InteriorState, PathContribution, PathState
from core.integrator.state.queues import PathQueue
from core.integrator.state.wave import CAMERA_DIMENSION, Wave
from core.shading.bsdf import DELTA_PDF
from core.shading.camera.camera import DeviceCamera


class FilmSampling(Record):
    """Where on the film the camera rays lie."""

    is_box: bool  # Whether anywhere in its pixel, with uniform probability.
    point: vec2  # Or else here, from the pixel's top left corner.
    is_in_order: bool  # Whether paths go through all pixels in order, whatever the wave's `active` ones are.

    @staticmethod
    def of(antialias: bool, jitter: "vec2 | None") -> "FilmSampling":
        """A changing view gives its frame's `jitter`, which takes the place of the box filter."""
        if jitter is None:
            return FilmSampling(is_box=antialias, point=vec2(0.5), is_in_order=False)
        return FilmSampling(is_box=False, point=jitter, is_in_order=True)

    @func
    def sample(self, wave: Wave, path_id: int) -> tuple[vec2, vec2]:
        """Give a path's point on the film, and the two random numbers for its point on the lens."""
        sampler = wave.sampler(path_id)
        u = sampler.uniform(CAMERA_DIMENSION)
        column, row = wave.coordinates(select(self.is_in_order, wave.first_pixel + path_id, sampler.pixel))
        in_pixel = select(self.is_box, u.xy, self.point)
        return (vec2(column, row) + in_pixel) / vec2(wave.width, wave.height), u.zw


@stage()
def generate(
    paths: PathQueue, state: PathState, wave: Wave, camera: DeviceCamera, film: FilmSampling
) -> None:
    # Every ray enters the queue, unless a real lens may block it. That sample stays black and empty.
    if static(not camera.is_real):
        paths.live[0] = wave.paths
    for path_id in range(wave.paths):
        # Sample a point in the pixel, for a box filter, and a point on the lens.
        on_film, on_lens = film.sample(wave, path_id)
        ray, weight = camera.ray(on_film, on_lens)

        # Light sampling cannot find a camera ray, so what that hits needs no MIS: its pdf is a delta.
        if weight > 0.0:
            slot = path_id
            if static(camera.is_real):
                slot = append(paths.live)
            paths.store(slot, Path(ray.origin, path_id, ray.direction, DELTA_PDF, vec3(weight), 1.0))
        is_clear = camera.is_real and camera.real.is_for_matte and weight == 0.0
        state.contributions[path_id] = PathContribution(vec3(0.0), select(is_clear, 1.0, 0.0))
        state.store_interior(path_id, InteriorState.in_air())
