"""Wavelengths, for glass that bends each differently."""

from core.device import Array, Record, func
from core.device.language import vec3

WAVELENGTHS = 1024


class Wavelength(Record):
    color: vec3  # The mean of all is white.
    shift: float  # How far its index of refraction is above that of yellow, in steps from red's to blue's.


class Spectrum(Record):
    """Equally likely wavelengths, from violet to red."""

    wavelengths: Array[Wavelength]

    @func
    def sample(self, u: float) -> Wavelength:
        return self.wavelengths[int(u * WAVELENGTHS)]
