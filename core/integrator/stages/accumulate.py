"""Gather: add the finished paths to the film, in an order that never depends on how they were traced."""

from core.device import kernel
from core.film.pixel import Sums
from core.integrator.state.queues import PathRadiance
from core.integrator.state.wave import Wave


@kernel
def gather(radiance: PathRadiance, wave: Wave, sums: Sums, max_samples: int) -> None:
    """Picked pixels may differ in their counts, and none is to get more than `max_samples`."""
    for index in range(wave.pixels):
        place = wave.place(wave.pick(index).pixel)
        pixel, transparency = sums.pixels[place], 0.0
        for sample in range(min(wave.samples, max_samples - pixel.samples)):
            gain = radiance.gains[index * wave.samples + sample]
            if pixel.add(gain.radiance):
                transparency += gain.transparency
            else:
                sums.dropped.atomic_add(0, 1)
        sums.pixels[place] = pixel
        if transparency != 0.0:
            sums.transparency[place] = sums.transparency[place] + transparency
