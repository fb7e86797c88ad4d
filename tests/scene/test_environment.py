import numpy as np
import pytest

from core.scene import Environment, EnvironmentMap, Sky
from core.scene.arrays import LUMINANCE

SUN_THRESHOLD = 5  # Brighter than any sky, and dimmer than all but the faintest edge of the sun.


def texels(pixels):
    """The direction and solid angle of each texel, from the lookup's formula turned around."""
    height, width, _ = pixels.shape
    v, u = (np.mgrid[:height, :width] + 0.5) / np.array([height, width])[:, None, None]
    theta, phi = np.pi * v, 2 * np.pi * (u - 0.5)
    directions = np.dstack([np.sin(theta) * np.cos(phi), np.cos(theta), np.sin(theta) * np.sin(phi)])
    return directions, np.sin(theta) * 2 * np.pi**2 / (height * width)


def test_maps_leave_out_strength_and_rotation():
    constant = Environment((0.25, 0.5, 2.0), strength=3, rotation=40).radiance_map()
    assert (constant.shape, constant.dtype) == ((32, 64, 3), np.float32)
    assert (constant == (0.25, 0.5, 2.0)).all()

    pixels = np.arange(24.0).reshape(2, 4, 3)
    image = Environment(EnvironmentMap(pixels), strength=3, rotation=40).radiance_map()
    np.testing.assert_array_equal(image, pixels.astype(np.float32), strict=True)


def test_default_sky_lights_a_grey_floor_to_a_nearly_neutral_mid_tone():
    pixels = Environment(Sky()).radiance_map()
    directions, solid_angles = texels(pixels)
    floor = 0.5 / np.pi * np.tensordot(solid_angles * directions[..., 1].clip(0), pixels, 2)
    assert (pixels.shape, pixels.dtype) == ((512, 1024, 3), np.float32)
    assert 0.4 < floor @ LUMINANCE < 0.5
    assert floor.max() < 1.2 * floor.min()


@pytest.mark.parametrize(
    ("elevation", "azimuth", "direction"),
    [
        (0, 0, (0, 0, 1)),
        (30, 90, (0.75**0.5, 0.5, 0)),
        (30, 270, (-(0.75**0.5), 0.5, 0)),  # On the seam of the map.
        (45, 180.11, (0, 0.5**0.5, -(0.5**0.5))),
        (89.8, 33, (0, 1, 0)),
        (90, 0, (0, 1, 0)),
    ],
)
def test_sun_keeps_its_place_size_and_power_wherever_it_falls(elevation, azimuth, direction):
    sky = Sky(sun_elevation=elevation, sun_azimuth=azimuth)
    pixels = sky.radiance_map()
    directions, solid_angles = texels(pixels)
    sun = pixels[..., 0] > SUN_THRESHOLD
    power = pixels[sun] * solid_angles[sun, None]
    assert np.isfinite(pixels).all()
    assert pixels.min() > 0
    np.testing.assert_allclose(power.sum(axis=0), sky.sun_irradiance, rtol=5e-3)
    np.testing.assert_allclose(np.average(directions[sun], axis=0, weights=power[:, 0]), direction, atol=5e-3)
    assert solid_angles[sun].sum() < np.pi * np.radians(0.8) ** 2


def test_low_sun_is_dimmer_and_redder():
    low, high = Sky(sun_elevation=3).sun_irradiance, Sky(sun_elevation=70).sun_irradiance
    assert (low < high).all()
    assert low[0] / low[2] > 2 * high[0] / high[2]
