"""Vignetting: weigh each path's radiance by its real lens, where the image has an alpha channel.

A lens's weight belongs in a path's throughput. But alpha is the share of the background among the rays that
get through, however few those are. So for a matte every path starts with a ray that does, and with a
throughput of 1, and its light is weighed only here.
"""

from core.device import Array
from core.integrator.stage import stage
from core.integrator.stages.generate import FilmSampling
from core.integrator.state.path_state import PathContribution
from core.integrator.state.wave import Wave
from core.shading.camera.camera import DeviceCamera


@stage()
def vignette(
    contributions: Array[PathContribution], wave: Wave, camera: DeviceCamera, film: FilmSampling
) -> None:
    for path_id in range(wave.paths):
        on_film, on_lens = film.sample(wave, path_id)
        contribution = contributions[path_id]
        contribution.radiance *= camera.vignetting(on_film, on_lens)
        contributions[path_id] = contribution
