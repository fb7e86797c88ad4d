from dataclasses import replace

import numpy as np
import pytest

from core import RenderSettings
from core.film.film import Film
from core.film.pixel import Pixel
from core.settings import VIEW_TRANSFORMS

pytestmark = pytest.mark.usefixtures("device")


def displayed(colors, tonemap, exposure=1.0):
    film = Film((len(colors), 1))
    table = Pixel.table(len(colors))
    table["total"], table["samples"] = [4 * np.broadcast_to(color, 3) for color in colors], 4
    film.pixels.write(table)
    film.tonemap(replace(RenderSettings(), tonemap=tonemap, exposure=exposure))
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
