"""Gather: add the finished paths to the film, in an order that never depends on how they were traced."""

from core.device import Array, kernel
from core.device.language import vec4
from core.device.math import is_finite
from core.integrator.queues import PathRadiance
from core.integrator.wave import Wave


@kernel
def gather(radiance: PathRadiance, wave: Wave, sums: Array[vec4], dropped: Array[int]) -> None:
    for pixel in range(wave.pixels):
        column, row = wave.coordinates(wave.first_pixel + pixel)
        total = sums[row * wave.width + column]
        for sample in range(wave.samples):
            color = radiance.gains[pixel * wave.samples + sample].radiance
            with_sample = total + vec4(color, 1.0)
            if is_finite(with_sample.x) and is_finite(with_sample.y) and is_finite(with_sample.z):
                total = with_sample
            else:
                dropped.atomic_add(0, 1)
        sums[row * wave.width + column] = total
