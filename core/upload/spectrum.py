"""The table of wavelengths."""

from functools import cache

import numpy as np

from core.device import Array
from core.scene.arrays import Floats
from core.scene.color import BLUE, RED, XYZ_TO_RGB, YELLOW, color_matching
from core.shading.spectrum import WAVELENGTHS, Spectrum, Wavelength

VISIBLE = 380.0, 780.0  # Nanometres.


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
    responses: Floats = (color_matching(nanometres) @ XYZ_TO_RGB.T).clip(min=0)
    return responses
