"""The pilot goes on only while a better distribution of photons could lower the image's noise."""

from unittest.mock import patch

import pytest

from core.render.caustics import pilot
from core.scene import Material
from tests.integrator.caustics.rigs import RIGHT, brightness, floor, from_above, lit, point, sheet

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize(("reflectance", "rounds"), [(1.0, 1 + pilot.ROUNDS), (0.001, 1)])
def test_a_faint_caustic_takes_one_round_and_a_bright_one_all(reflectance, rounds):
    mirror = sheet(Material.metal((reflectance,) * 3), (-1, 0.5, 0), 1.0, RIGHT)
    scene = lit(floor(), mirror, lights=(point((0, 1.5, 0)),), camera=from_above())
    with patch.object(pilot, "_measured", wraps=pilot._measured) as measured:
        brightness(scene, spp=1, caustics=True)
    assert measured.call_count == rounds
