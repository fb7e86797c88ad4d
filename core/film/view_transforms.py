"""View transforms, or tone mapping operators: from scene-linear light to sRGB, on screen and in files."""

import numpy as np

from core.device import Record, func
from core.device.language import exp, log, maximum, minimum, select, static, vec3
from core.device.math import TINY, Matrix, dot, largest
from core.film.blender_agx import NOT_BAKED, BlenderAgx, baked_agx
from core.film.blender_agx_tables import GAMMA
from core.scene.arrays import LUMINANCE
from core.settings import BLENDER_VIEWS, VIEW_TRANSFORMS

BRIGHTEST = 1e6  # Every transform has long reached white here.

ACES_INPUT = Matrix.of(
    [[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]]
)
ACES_OUTPUT = Matrix.of(
    [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]]
)

_AGX_ROWS = [
    [0.8424791, 0.0784336, 0.0792237],
    [0.0423282, 0.8784686, 0.0791661],
    [0.0423757, 0.0784336, 0.8791430],
]
AGX_INSET = Matrix.of(_AGX_ROWS)
AGX_OUTSET = Matrix.of(np.linalg.inv(_AGX_ROWS))
AGX_LOWEST_STOP = -12.47393
AGX_STOPS = 16.5
AGX_CURVE = (15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232)  # From the sixth power down.


@func
def _power(color: vec3, exponent: float) -> vec3:
    """Raise each channel to a power, with negative ones as zero.

    It is exact enough for 8 bits, and far quicker to compile than `**`.
    """
    return exp(exponent * log(maximum(color, TINY)))


@func
def _none(color: vec3) -> vec3:
    return color


@func
def _aces(color: vec3) -> vec3:
    """Apply Narkowicz's fit to the ACES curve, on each channel."""
    return color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14)


@func
def _aces_hill(color: vec3) -> vec3:
    """Apply Hill's fit to the ACES rendering and output transforms, in their own primaries."""
    v = ACES_INPUT.times(color)
    return ACES_OUTPUT.times(
        (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081)
    )


@func
def _agx(color: vec3) -> vec3:
    return _agx_with_look(color, 1.0, 1.0)


@func
def _agx_punchy(color: vec3) -> vec3:
    return _agx_with_look(color, 1.35, 1.4)


@func
def _agx_with_look(color: vec3, power: float, saturation: float) -> vec3:
    """Apply Sobotka's AgX, with Wrensch's polynomial for its curve."""
    # Encode the inset colour as a logarithm, and apply the sigmoid.
    stops = log(maximum(AGX_INSET.times(color), 2.0**AGX_LOWEST_STOP)) / log(2.0)
    x = minimum((stops - AGX_LOWEST_STOP) / AGX_STOPS, 1.0)
    curved = vec3(0.0)
    for coefficient in static(AGX_CURVE):
        curved = curved * x + coefficient

    # Apply the look, and go back to linear Rec.709.
    curved = _power(curved, power)
    grey = dot(curved, vec3(LUMINANCE))
    return _power(AGX_OUTSET.times(grey + saturation * (curved - grey)), 2.2)


@func
def _neutral(color: vec3) -> vec3:
    """Apply Khronos PBR Neutral, which keeps base colours true until the highlights."""
    knee = 0.76
    desaturation = 0.15
    darkest = minimum(color.x, color.y, color.z)
    color -= select(darkest < 0.08, darkest - 6.25 * darkest * darkest, 0.04)
    peak = largest(color)
    if peak > knee:
        new_peak = 1.0 - (1.0 - knee) ** 2 / (peak + 1.0 - 2.0 * knee)
        kept = 1.0 / (desaturation * (peak - new_peak) + 1.0)
        color = new_peak * (kept * color / peak + (1.0 - kept))
    return color


_BY_NAME = {
    "none": _none,
    "aces": _aces,
    "aces-hill": _aces_hill,
    "agx": _agx,
    "agx-punchy": _agx_punchy,
    "neutral": _neutral,
}
FORMULAE = tuple((VIEW_TRANSFORMS.index(name), apply) for name, apply in _BY_NAME.items())
BLENDER_AGX, BLENDER_PUNCHY = map(VIEW_TRANSFORMS.index, BLENDER_VIEWS)


class ViewTransform(Record):
    index: int  # Into `VIEW_TRANSFORMS`.
    blender: BlenderAgx

    @staticmethod
    def named(name: str) -> "ViewTransform":
        return ViewTransform(VIEW_TRANSFORMS.index(name), baked_agx() if name in BLENDER_VIEWS else NOT_BAKED)

    @func
    def to_display(self, color: vec3) -> vec3:
        """Give sRGB from 0 to 1. White balance may have made a channel negative."""
        if self.index == BLENDER_PUNCHY:
            color = self.blender.punchy(color)
        if self.index == BLENDER_AGX or self.index == BLENDER_PUNCHY:
            color = _power(self.blender.formation.at(color), GAMMA)
        color = maximum(color, 0.0)
        for index, apply in static(FORMULAE):
            if self.index == index:
                color = apply(color)
        return encode_srgb(color)


@func
def encode_srgb(color: vec3) -> vec3:
    color = minimum(maximum(color, 0.0), 1.0)
    return select(color <= 0.0031308, 12.92 * color, 1.055 * _power(color, 1 / 2.4) - 0.055)
