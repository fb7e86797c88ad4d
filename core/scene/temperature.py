"""Colour temperature: the colour of a black body, and white balance."""

from functools import lru_cache

import numpy as np

from core.scene.arrays import LUMINANCE, Color, Floats, as_vector
from core.scene.checks import check_number
from core.scene.color import BRADFORD, XYZ_TO_RGB

TEMPERATURES = (1000.0, 20000.0)  # Kelvin.
DAYLIGHT = 6504.0  # The black body that is nearest to D65, the white of RGB.
WHITE = np.linalg.solve(XYZ_TO_RGB, np.ones(3))
TINTS_PER_UV = 3000.0  # The scale of DNG, and of Blender.

# The Planckian locus in CIE 1960 (Krystek 1985): u and v are ratios of quadratics in the temperature.
NUMERATORS = np.array(
    [(0.860117757, 1.54118254e-4, 1.28641212e-7), (0.317398726, 4.22806245e-5, 4.20481691e-8)]
)
DENOMINATORS = np.array([(1.0, 8.42420235e-4, 7.08145163e-7), (1.0, -2.89741816e-5, 1.61456053e-7)])
MAX_CONE_GAIN = 100.0  # A warm white with a green tint may have no blue at all.


@lru_cache(maxsize=1024)
def blackbody(kelvin: float) -> Color:
    """Give the linear colour of light at this temperature, with a luminance of 1."""
    check_number("a colour temperature in kelvin", kelvin, *TEMPERATURES)
    color = (XYZ_TO_RGB @ _xyz(_locus(kelvin))).clip(min=0)
    return as_vector(color / (color @ LUMINANCE))


@lru_cache(maxsize=4)
def white_balance(kelvin: float, tint: float) -> Floats:
    """Give the matrix for linear RGB that makes this light white, by Bradford's chromatic adaptation.

    With 0 kelvin, the tint is from the white of RGB.
    """
    if not (kelvin or tint):
        return np.eye(3)
    uv = _locus(kelvin) if kelvin else WHITE[:2] * (4, 6) / (WHITE @ (1, 15, 3))
    light = _xyz(uv + tint / TINTS_PER_UV * _towards_green(kelvin or DAYLIGHT))
    losses = np.maximum(BRADFORD @ light / (BRADFORD @ WHITE), 1 / MAX_CONE_GAIN)
    to_cones = BRADFORD @ np.linalg.inv(XYZ_TO_RGB)
    return np.asarray(np.linalg.inv(to_cones) / losses @ to_cones)


def _locus(kelvin: float) -> Floats:
    powers = float(kelvin) ** np.arange(3)
    return np.asarray(NUMERATORS @ powers / (DENOMINATORS @ powers))


def _towards_green(kelvin: float) -> Floats:
    """Give the unit normal of the locus."""
    du, dv = _locus(kelvin + 1) - _locus(kelvin - 1)
    return np.asarray(np.array([dv, -du]) / np.hypot(du, dv))


def _xyz(uv: Floats) -> Floats:
    u, v = uv
    return np.asarray(np.array([3 * u, 2 * v, 4 - u - 10 * v]) / (2 * v))
