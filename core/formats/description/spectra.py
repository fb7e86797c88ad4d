"""Spectra as linear RGB."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from core.errors import SceneError, located
from core.formats.description.entity import parse_numbers
from core.formats.reading import read_text
from core.scene.arrays import LUMINANCE, Color, Floats, as_vector
from core.scene.color import XYZ_TO_RGB, color_matching
from core.scene.temperature import DAYLIGHT

WAVELENGTHS = np.arange(360.0, 831.0)  # Nanometres.
PLANCK_FIRST, PLANCK_SECOND = 1.191043e20, 1.438777e7  # 2hc² and hc/k, for wavelengths in nanometres.


def black_body(kelvin: float) -> Floats:
    """Give Planck's spectral radiance at `WAVELENGTHS`, in W / (m² sr nm)."""
    if not 100 <= kelvin <= 1e9:
        raise SceneError(f"a black body's temperature must be from 100 to 10⁹ kelvin, not {kelvin:g}")
    return np.asarray(PLANCK_FIRST / WAVELENGTHS**5 / np.expm1(PLANCK_SECOND / (WAVELENGTHS * kelvin)))


def sampled(pairs: Floats) -> Floats:
    """Interpolate wavelengths and values, which alternate, at `WAVELENGTHS`. It is 0 outside them."""
    if pairs.size < 4 or pairs.size % 2:
        raise SceneError("a spectrum needs two or more pairs of a wavelength and a value")
    wavelengths, values = pairs.reshape(-1, 2).T
    if (np.diff(wavelengths) < 0).any():
        raise SceneError("a spectrum's wavelengths must increase")
    return np.asarray(np.interp(WAVELENGTHS, wavelengths, values, left=0, right=0))


def read_spectrum(path: Path) -> Floats:
    """Read an `.spd` file: pairs of a wavelength and a value, and comments."""
    with located(path):
        return sampled(parse_numbers(re.sub("#.*", "", read_text(path)).split()))


def light_color(spectrum: Floats) -> Color:
    """Give the colour of an emitted spectrum. One that is 1 throughout has a luminance of 1."""
    return as_vector((spectrum @ _responses()).clip(min=0))


def at_unit_luminance(color: Color) -> Color:
    return as_vector(np.divide(color, np.dot(color, LUMINANCE) or 1))


def surface_color(spectrum: Floats) -> Color:
    """Give the colour of a reflectance or a coefficient, under white light. A constant stays what it is."""
    white = black_body(DAYLIGHT)
    return as_vector(np.divide(light_color(spectrum * white), light_color(white)))


@cache
def _responses() -> Floats:
    xyz = color_matching(WAVELENGTHS)
    return np.asarray(xyz @ XYZ_TO_RGB.T / xyz[:, 1].sum())
