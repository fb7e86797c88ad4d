"""Glass that bends each wavelength differently."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from core.scene import CUBE, SPHERE, Camera, Environment, Material, Mesh, SceneObject
from core.shading.spectrum import WAVELENGTHS
from core.upload.spectrum import upload_spectrum
from tests.integrator.volumes import WHITE, mean_radiance
from tests.stage import FRONT_VIEW, QUAD, placement

pytestmark = pytest.mark.usefixtures("device")

IOR, ABBE, APEX = 1.6, 20.0, np.radians(30)
FLINT = replace(Material.glass(WHITE, IOR), dispersion=20 / ABBE)


def index_at(nanometres):
    """As KHR_materials_dispersion writes Cauchy's equation."""
    return IOR + (IOR - 1) / ABBE * (523655 / nanometres**2 - 1.5168)


def spectrum():
    table = upload_spectrum().wavelengths.to_numpy()
    return np.sqrt(523655 / (table["shift"] + 1.5168)), table["color"]


def prism():
    """A ray along -z enters it head on, and is bent towards -x as it leaves."""
    corners = np.array([(x, y, z) for x, z in ((1, 0), (-1, 0), (-1, -2 * np.tan(APEX))) for y in (-1, 1)])
    hull = ConvexHull(corners)
    a, b, c = corners[hull.simplices].transpose(1, 0, 2)
    is_outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1, keepdims=True) > 0
    return Mesh(corners.astype(np.float32), np.where(is_outward, hull.simplices, hull.simplices[:, ::-1]))


def test_wavelengths_have_their_colours_and_add_up_to_white():
    nanometres, colors = spectrum()
    assert 380 < nanometres.min() < 410 and 660 < nanometres.max() < 780
    assert colors.min() >= 0
    np.testing.assert_allclose(colors.mean(axis=0), 1, rtol=1e-5)
    strongest = [colors[np.abs(nanometres - pure).argmin()].argmax() for pure in (630, 530, 460)]
    assert strongest == [0, 1, 2]


@pytest.mark.parametrize("band", [(420, 450), (470, 490), (520, 550), (575, 595), (610, 650)], ids=str)
def test_a_prism_bends_each_wavelength_as_snell_says(band):
    """A lamp lies just where that band of wavelengths must land, so the camera sees those and no others."""
    leaving = np.arcsin(index_at(np.array(band)) * np.sin(APEX))
    edges = -(100 - np.tan(APEX)) * np.tan(leaving - APEX)
    strip = placement((edges.mean(), 0, -100), np.array([np.ptp(edges) / 2, 1, 1]))
    objects = SceneObject(prism(), FLINT), SceneObject(QUAD, Material.emitter(WHITE), strip)
    camera = Camera(eye=(0, 0.1, 3), look_at=(0, 0.1, 0), view_height=1e-3)
    radiance = mean_radiance(*objects, camera=camera, environment=Environment(), depth=3, spp=1024)

    nanometres, colors = spectrum()
    index = index_at(nanometres)
    outside = np.arcsin(index * np.sin(APEX))
    less, more = outside - APEX, outside + APEX
    reflected = ((np.sin(less) / np.sin(more)) ** 2 + (np.tan(less) / np.tan(more)) ** 2) / 2
    passed = (
        (1 - ((index - 1) / (index + 1)) ** 2)
        * (1 - reflected)
        * (band[0] < nanometres)
        * (nanometres < band[1])
    )
    np.testing.assert_allclose(radiance, passed @ colors / WAVELENGTHS, rtol=0.015, atol=2e-3)


@pytest.mark.parametrize("roughness", [0.0, 0.3])
def test_dispersive_glass_stays_white_in_a_furnace(roughness):
    glass = replace(FLINT, roughness=roughness, dispersion=5.0)
    water = replace(Material.glass(WHITE, 1.33), dispersion=0.4)
    objects = SceneObject(SPHERE, glass), SceneObject(CUBE, water, placement(scale=0.4))
    radiance = mean_radiance(*objects, camera=replace(FRONT_VIEW, fov_y=15), spp=256)
    np.testing.assert_allclose(radiance, 1, rtol=0.01)
