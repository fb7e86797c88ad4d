"""Accumulation: add the finished paths to the film.

A thread adds one pixel's samples in their own order, so the sum never depends on how they were traced.
"""

from core.device import Array
from core.film.pixel import Sums
from core.integrator.stage import stage
from core.integrator.state.path_state import PathContribution
from core.integrator.state.wave import Wave


@stage()
def accumulate(contributions: Array[PathContribution], wave: Wave, sums: Sums, max_samples: int) -> None:
    """Adaptively sampled pixels differ in their counts, and none may get more than `max_samples`."""
    for index in range(wave.pixels):
        film_index = wave.film_index(wave.pixel(index).pixel)
        pixel = sums.pixels[film_index]
        transparency = 0.0
        for sample in range(min(wave.samples, max_samples - pixel.samples)):
            contribution = contributions[index * wave.samples + sample]
            is_finite = pixel.add(contribution.radiance)
            if is_finite:
                transparency += contribution.transparency
            else:
                sums.dropped.atomic_add(0, 1)
        sums.pixels[film_index] = pixel
        if transparency != 0.0:
            sums.transparency[film_index] = sums.transparency[film_index] + transparency
