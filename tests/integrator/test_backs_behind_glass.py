"""What hides its back from the camera does so behind glass too, and from no other ray."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.render.passes.kinds import AUXILIARY
from core.scene import Material
from tests.integrator.caustics.rigs import (
    DOWN,
    GLASS,
    MIRROR,
    SOOT,
    THIN_GLASS,
    WHITE,
    block,
    brightness,
    floor,
    from_above,
    lit,
    sheet,
    through_slabs,
)

pytestmark = pytest.mark.usefixtures("device")

GLOWING_FLOOR = floor(Material.emitter(WHITE))
CEILING = sheet(replace(SOOT, visibility="front"), (0, 0.1, 0), 2, DOWN)


def from_the_top(*objects):
    return lit(GLOWING_FLOOR, *objects, camera=from_above(width=0.4, height=3))


@pytest.mark.parametrize(
    ("glass", "transmittance"),
    [(block(), through_slabs(1.0)), (sheet(THIN_GLASS, (0, 1, 0), 2), 0.96)],
    ids=["solid", "thin"],
)
def test_the_camera_sees_through_a_back_behind_glass(glass, transmittance):
    image = brightness(from_the_top(CEILING, glass), caustics=False)
    assert image.mean() == pytest.approx(transmittance, rel=0.01)


def test_a_front_still_shows_there():
    upside_down = sheet(CEILING.material, (0, 0.1, 0), 2)
    assert brightness(from_the_top(upside_down, block()), spp=4, caustics=False).max() < 1e-3


def test_a_mirror_behind_glass_shows_the_back():
    mirror = sheet(MIRROR, (0, 4, 0), 2, DOWN)
    upwards = replace(from_above(width=0.4, height=2), look_at=(0, 3, 0))
    scene = replace(from_the_top(CEILING, mirror, sheet(THIN_GLASS, (0, 3, 0), 2)), camera=upwards)
    assert brightness(scene, spp=4, caustics=False).max() < 1e-3


def test_the_denoisers_guides_pass_the_same_backs():
    settings = RenderSettings(resolution=(4, 4), spp=1, caustics=False, denoise=True)
    renderer = Renderer(from_the_top(CEILING, block(GLASS)), settings)
    renderer.render()
    renderer.passes.denoised()
    np.testing.assert_allclose(renderer.passes[AUXILIARY].pixels.to_numpy()["albedo"], 1, atol=1e-5)
