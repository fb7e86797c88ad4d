"""Gather: add the finished paths to the film, in an order that never depends on how they were traced."""

from core.device import Array, kernel
from core.film.film import Pixel
from core.integrator.queues import PathRadiance
from core.integrator.wave import Wave


@kernel
def gather(radiance: PathRadiance, wave: Wave, pixels: Array[Pixel], dropped: Array[int]) -> None:
    for index in range(wave.pixels):
        column, row = wave.coordinates(wave.first_pixel + index)
        pixel = pixels[row * wave.width + column]
        for sample in range(wave.samples):
            if not pixel.add(radiance.gains[index * wave.samples + sample].radiance):
                dropped.atomic_add(0, 1)
        pixels[row * wave.width + column] = pixel
