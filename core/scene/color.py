"""Conversions to and from linear Rec.709, on the host."""

import numpy as np

from core.scene.arrays import Floats

XYZ_TO_RGB = np.array(
    [
        (3.2404542, -1.5371385, -0.4985314),
        (-0.9692660, 1.8760108, 0.0415560),
        (0.0556434, -0.2040259, 1.0572252),
    ]
)
# From XYZ to the cone responses in which a white is adapted (Lam 1985).
BRADFORD = np.array([(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)])
BLUE, YELLOW, RED = 486.13, 587.56, 656.27  # Fraunhofer's lines F, d and C, which define the Abbe number.

# The CIE 1931 colour matching functions as sums of Gaussians (Wyman et al. 2013). Each has a height, a peak,
# and a width on either side.
OBSERVER = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)


def color_matching(nanometres: Floats) -> Floats:
    """Give the X, Y and Z of each wavelength."""
    xyz = [
        sum(
            height * np.exp(-0.5 * ((nanometres - peak) / np.where(nanometres < peak, below, above)) ** 2)
            for height, peak, below, above in lobes
        )
        for lobes in OBSERVER
    ]
    return np.transpose(xyz)


def from_srgb(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)
