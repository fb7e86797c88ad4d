from dataclasses import replace

import numpy as np
import pytest

from core import RenderSettings, SceneError
from core.film.film import Film
from core.film.pixel import Pixel
from core.scene.temperature import blackbody
from core.settings import VIEW_TRANSFORMS

pytestmark = pytest.mark.usefixtures("device")


def displayed(colors, tonemap, **look):
    film = Film((len(colors), 1))
    table = Pixel.table(len(colors))
    table["total"], table["samples"] = [4 * np.broadcast_to(color, 3) for color in colors], 4
    film.pixels.write(table)
    film.tonemap(replace(RenderSettings(), tonemap=tonemap, **look))
    pixels = film.screen_image()[0]
    assert (pixels[:, 3] == 255).all()
    return pixels[:, :3].astype(int)


def srgb(linear):
    linear = np.asarray(linear)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def test_none_is_srgb_after_exposure():
    assert displayed([0, 0.001, 0.09, 0.25, 0.5, 7], "none", exposure=2)[:, 0].tolist() == [
        0,
        7,
        118,
        188,
        255,
        255,
    ]


@pytest.mark.parametrize(
    ("tonemap", "grey", "linear"),
    [
        ("aces", 1.0, 2.54 / 3.16),
        ("aces-hill", 1.0, 1.024488 / 1.654761),
        ("agx", 0.18, 0.5**2.2),  # Middle grey is the curve's pivot.
        ("agx-punchy", 0.18, 0.5 ** (1.35 * 2.2)),
        ("neutral", 0.04, 0.01),
        ("neutral", 1.04, 0.88),
    ],
)
def test_greys(tonemap, grey, linear):
    np.testing.assert_allclose(displayed([grey], tonemap)[0], srgb(linear), atol=1.5)


def test_neutral_takes_only_the_highlight_off_a_base_colour():
    color = np.array([0.7, 0.3, 0.1])
    np.testing.assert_allclose(displayed([color + 0.04], "neutral")[0], srgb(color), atol=0.51)


def test_agx_turns_a_blinding_primary_white_and_punchy_is_more_saturated():
    assert displayed([(0, 0, 1000)], "agx").min() > 245
    assert np.ptp(displayed([(0.4, 0.2, 0.1)], "agx-punchy")) > 1.3 * np.ptp(
        displayed([(0.4, 0.2, 0.1)], "agx")
    )


@pytest.mark.parametrize("tonemap", VIEW_TRANSFORMS)
def test_every_transform_rises_from_black_to_white(tonemap):
    levels = displayed([0, *np.geomspace(1e-6, 1e37, 400)], tonemap)
    assert (np.diff(levels, axis=0) >= 0).all()
    assert (levels[0] == 0).all()
    assert (levels[-1] >= 254).all()


# A linear colour, and what Blender 5.0.1 saves for it: with AgX; with Punchy; and with AgX, an exposure of 1
# and a white balance of 3200 K and 25.
BLENDER = [
    ((0.18, 0.18, 0.18), (118, 118, 118), (88, 88, 88), (130, 164, 213)),
    ((0.004, 0.004, 0.004), (7, 7, 7), (1, 1, 1), (2, 19, 41)),
    ((4, 4, 4), (233, 233, 233), (222, 222, 222), (239, 248, 255)),
    ((1, 0, 0), (219, 57, 33), (186, 29, 0), (232, 113, 116)),
    ((0, 1, 0), (110, 197, 81), (70, 175, 29), (118, 223, 171)),
    ((0, 0, 1.6), (68, 110, 226), (25, 85, 206), (167, 192, 255)),
    ((0.05, 0, 0), (52, 1, 0), (23, 0, 1), (72, 1, 8)),
    ((12, 3, 0), (255, 223, 201), (255, 210, 181), (255, 242, 232)),
    ((0, 30, 30), (245, 255, 255), (238, 255, 255), (253, 255, 255)),
    ((0.4, 0.2, 0.1), (162, 121, 90), (131, 92, 62), (169, 168, 191)),
    ((0.1, 0.3, 0.9), (110, 150, 199), (73, 122, 177), (155, 193, 252)),
    ((0.8, 0, 0.8), (193, 102, 194), (169, 66, 171), (196, 181, 249)),
]


@pytest.mark.parametrize(
    ("column", "look"),
    [
        (1, {"tonemap": "blender-agx"}),
        (2, {"tonemap": "blender-agx-punchy"}),
        (3, {"tonemap": "blender-agx", "stops": 1, "white_balance": 3200, "tint": 25}),
    ],
)
def test_blenders_views_match_blender(column, look):
    columns = list(zip(*BLENDER, strict=True))
    np.testing.assert_allclose(displayed(columns[0], **look), columns[column], atol=1)


def test_stops_and_the_multiplier_both_count():
    assert displayed([0.18 / 12], "none", exposure=3, stops=2)[0, 0] == 118
    assert (displayed([(1e18, 1, 1)], "aces", exposure=1e12, stops=32) == 255).all()


@pytest.mark.parametrize("kelvin", [2000, 3200, 6500, 20000])
def test_white_balance_makes_light_of_its_temperature_grey(kelvin):
    assert displayed([np.multiply(0.18, blackbody(kelvin))], "none", white_balance=kelvin).tolist() == [
        [118] * 3
    ]


def test_a_tint_goes_from_green_to_magenta():
    (red, green, blue), greener = (displayed([0.18], "none", tint=tint)[0] for tint in (40, -40))
    assert min(red, blue) > green and greener.argmax() == 1


def test_a_channel_that_white_balance_makes_negative_is_black():
    assert displayed([(0, 1, 0)], "aces", white_balance=1800, tint=150)[0, 0] == 0


def test_a_white_balance_that_is_no_temperature_is_refused():
    with pytest.raises(SceneError, match="at least 1,800 kelvin, not 32"):
        RenderSettings(white_balance=32)
