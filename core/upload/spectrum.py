"""The table of wavelengths."""

from functools import cache

import numpy as np

from core.device import Array
from core.scene.arrays import Floats
from core.scene.color import XYZ_TO_RGB
from core.shading.spectrum import WAVELENGTHS, Spectrum, Wavelength

VISIBLE = 380.0, 780.0  # Nanometres.
BLUE, YELLOW, RED = 486.13, 587.56, 656.27  # Fraunhofer's lines F, d and C, which define the Abbe number.

# The CIE 1931 colour matching functions as sums of Gaussians (Wyman et al. 2013). Each has a height, a peak,
# and a width on either side.
OBSERVER = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)


@cache
def upload_spectrum() -> Spectrum:
    """Importance sample the wavelengths by the sum of their channels, so that each carries as much light."""
    fine = np.linspace(*VISIBLE, 8 * WAVELENGTHS)
    responses = _responses(fine)
    responses /= responses.sum(axis=0)
    shares = (np.arange(WAVELENGTHS) + 0.5) / WAVELENGTHS
    chosen = np.searchsorted(responses.mean(axis=1).cumsum(), shares)
    colors = responses[chosen] / responses[chosen].sum(axis=1, keepdims=True)

    table = Wavelength.table(WAVELENGTHS)
    table["color"] = colors / colors.mean(axis=0)
    table["shift"] = (fine[chosen] ** -2 - YELLOW**-2) / (BLUE**-2 - RED**-2)  # Cauchy's equation.
    return Spectrum(Array[Wavelength].of(table))


def _responses(nanometres: Floats) -> Floats:
    """Give the linear RGB of each wavelength.

    Pure colours lie outside Rec.709, and lose their negative parts.
    """
    xyz = [
        sum(
            height * np.exp(-0.5 * ((nanometres - peak) / np.where(nanometres < peak, below, above)) ** 2)
            for height, peak, below, above in lobes
        )
        for lobes in OBSERVER
    ]
    responses: Floats = (np.transpose(xyz) @ XYZ_TO_RGB.T).clip(min=0)
    return responses
