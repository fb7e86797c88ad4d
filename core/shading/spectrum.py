"""Wavelength sampling, for dispersion."""

from core.device import Array, Record, func
from core.device.language import vec3

WAVELENGTHS = 1024


class Wavelength(Record):
    color: vec3  # Its linear RGB weight. The mean over all wavelengths is white.
    shift: float  # (n - n_d) / (n_F - n_C) by Cauchy's equation: 0 for yellow, and 1 more for blue than red.


class Spectrum(Record):
    """A table of equally probable wavelengths, from violet to red."""

    wavelengths: Array[Wavelength]

    @func
    def sample(self, u: float) -> Wavelength:
        return self.wavelengths[int(u * WAVELENGTHS)]
