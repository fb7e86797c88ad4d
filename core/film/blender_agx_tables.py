"""The lookup tables of Blender's AgX, worked out on the host. They hold no data of Blender's.

The method and its parameters are those that Eary Chow publishes as AgX_LUT_Gen, after Troy Sobotka's AgX and
Sakari Kapanen's guard rail. Colours here are the columns of an array.
"""

import numpy as np

from core.scene.arrays import Floats
from core.scene.color import XYZ_TO_RGB

# A table's grid is even in the logarithm of FilmLight's E-Gamut, from 10 stops below middle grey to 15 above.
MIDDLE_GREY = 0.18
STOPS_BELOW, STOPS = 10.0, 25.0
DARKEST = MIDDLE_GREY * 2**-STOPS_BELOW
GAMMA = 2.4  # Of the formed picture.
TINY = 1e-30

XYZ_TO_E_GAMUT = np.array(
    [
        (1.5250528, -0.3159135, -0.1226583),
        (-0.5091526, 1.3333274, 0.1382844),
        (0.0957153, 0.0508974, 0.7879558),
    ]
)
TO_E_GAMUT = XYZ_TO_E_GAMUT @ np.linalg.inv(XYZ_TO_RGB)
TO_REC2020 = np.array(
    [(0.6274039, 0.3292830, 0.0433131), (0.0690973, 0.9195404, 0.0113623), (0.0163914, 0.0880133, 0.8955953)]
)
E_GAMUT_TO_REC2020 = TO_REC2020 @ np.linalg.inv(TO_E_GAMUT)

# These are in Rec.2020.
LUMINANCE = np.array((0.2589235, 0.6104985, 0.1305779))  # By the CIE's observer of 2015.
INSET = np.array(
    [(0.8566272, 0.0951212, 0.0482516), (0.1373190, 0.7612420, 0.1014390), (0.1118982, 0.0767994, 0.8113024)]
)
OUTSET = np.linalg.inv(
    [(0.8997970, 0.0871996, 0.0130034), (0.1114210, 0.8755756, 0.0130034), (0.1114210, 0.0871996, 0.8013794)]
)

CURVE_STOPS, CURVE_SLOPE, CURVE_POWER = 16.5, 2.4, 1.5
HUE_SHIFT = 0.4  # The share that is kept of what the curve does to the hue.


def formation_table(side: int) -> Floats:
    """Give the picture at each node, as Rec.709 with `GAMMA`."""
    inset = INSET @ _into_gamut(_nodes(side), LUMINANCE)

    # Apply the curve to each channel, and take back some of the change of hue.
    stops = np.log2(np.maximum(inset, TINY) / MIDDLE_GREY)
    curved = _sigmoid(stops / CURVE_STOPS).clip(min=0) ** GAMMA
    hue = _hue(inset)
    hue += HUE_SHIFT * ((_hue(curved) - hue + 3) % 6 - 3)

    display = np.linalg.inv(TO_REC2020) @ OUTSET @ _with_hue(curved, hue)
    display = _into_gamut(display, LUMINANCE @ TO_REC2020, fading=0.08)
    return np.asarray(display.clip(0, 1) ** (1 / GAMMA))


def guard_rail_table(side: int) -> Floats:
    """Give each node's place in the grid, from 0 to 1, once it has been brought into Rec.2020."""
    guarded = np.linalg.inv(E_GAMUT_TO_REC2020) @ _into_gamut(_nodes(side), LUMINANCE)
    return np.asarray(np.log2(np.maximum(guarded, TINY) / DARKEST) / STOPS)


def _nodes(side: int) -> Floats:
    """Give the colours of a grid in Rec.2020. Red varies fastest."""
    steps = DARKEST * np.exp2(np.linspace(0, STOPS, side))
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    return np.asarray(E_GAMUT_TO_REC2020 @ np.reshape([red, green, blue], (3, -1)))


def _sigmoid(x: Floats) -> Floats:
    """Sobotka's curve, with middle grey at 0. Each half is scaled to reach the end of the range."""
    pivot = MIDDLE_GREY ** (1 / GAMMA)
    below = STOPS_BELOW / CURVE_STOPS
    run = CURVE_SLOPE * np.where(x < 0, below, 1 - below)
    rise = np.where(x < 0, pivot, 1 - pivot)
    flattening = rise**-CURVE_POWER - run**-CURVE_POWER
    line = CURVE_SLOPE * x
    return np.asarray(pivot + line / (1 + flattening * np.abs(line) ** CURVE_POWER) ** (1 / CURVE_POWER))


def _into_gamut(color: Floats, weights: Floats, fading: float | None = None) -> Floats:
    """The guard rail: add white until no channel is negative, and scale back to the brightness before.

    Luminance may be negative outside the gamut, so brightness adds what the opponent colour's lacks of its
    peak. That part fades out as luminance, to the power `fading`, nears 1.
    """

    def brightness(color: Floats) -> Floats:
        luminance = weights @ color
        opponent = color.max(axis=0) - color
        share = 1 - luminance.clip(0, 1) ** fading if fading else 1
        return np.asarray(luminance + share * (opponent.max(axis=0) - weights @ opponent))

    lifted = color - color.min(axis=0).clip(max=0)
    return np.asarray(lifted * np.minimum(brightness(color) / np.maximum(brightness(lifted), TINY), 1))


def _hue(color: Floats) -> Floats:
    """Give the hue as HSV has it, in sixths of a turn."""
    brightest = color.argmax(axis=0)
    following, preceding = (np.choose((brightest + step) % 3, color) for step in (1, 2))
    return np.asarray(2 * brightest + (following - preceding) / np.maximum(np.ptp(color, axis=0), TINY))


def _with_hue(color: Floats, hue: Floats) -> Floats:
    from_primaries = np.abs((hue - np.array([[0], [2], [4]]) + 3) % 6 - 3)
    return np.asarray(color.max(axis=0) - np.ptp(color, axis=0) * (from_primaries - 1).clip(0, 1))
