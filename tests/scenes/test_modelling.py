import numpy as np
import pytest

from scenes.modelling.meshes import box, box_mapped, repeated
from scenes.modelling.noise import fractal_noise, looked_up
from scenes.modelling.placing import at
from scenes.modelling.scattering import OCTAHEDRON, pointing, scattered
from scenes.modelling.sweeps import arc, lathe, tube
from scenes.modelling.textures import color_texture, normal_texture, texel_centres
from scenes.modelling.vectors import unit, vectors

CYLINDER = lathe([(0, 0), (1, 0), (1, 2), (0, 2)], sides=128)
BALL = lathe(arc(1, -90, 90, 64), sides=128)
RING = tube(vectors(*arc(2, 0, 360, 257).T, 0), 0.5, sides=64)
AXES = pointing(np.random.default_rng(0), np.ones((3, 3)))


@pytest.mark.parametrize(
    ("mesh", "volume"),
    [
        pytest.param(CYLINDER, 2 * np.pi, id="cylinder"),
        pytest.param(BALL, 4 / 3 * np.pi, id="ball"),
        pytest.param(RING, np.pi**2, id="ring"),
        pytest.param(box_mapped(box((1, 1, 1), (2, 3, 4)), 1), 6, id="box"),
        pytest.param(repeated(BALL, [at(5, tilt=30), at(turn=70, scale=2)]), 12 * np.pi, id="copies"),
        pytest.param(scattered(OCTAHEDRON, 9 * np.eye(3), (1, 2, 3), AXES), 24, id="scattered"),
    ],
)
def test_solids_face_outwards_and_hold_their_volume(mesh, volume):
    assert np.linalg.det(mesh.positions[mesh.triangles]).sum() / 6 == pytest.approx(volume, rel=0.01)


@pytest.mark.parametrize("mesh", [CYLINDER, RING], ids=["creased", "smooth"])
def test_normals_follow_the_faces(mesh):
    a, b, c = mesh.positions[mesh.triangles].swapaxes(0, 1)
    cosines = np.einsum("ti,tci->tc", unit(np.cross(b - a, c - a)), mesh.normals[mesh.triangles])
    assert cosines.min() > 0.99


def test_noise_is_as_smooth_across_its_edges_as_inside():
    noise = fractal_noise(np.random.default_rng(0), 128, 4, falloff=3)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=1e-4)
    for image in (noise, noise.T):
        assert np.abs(image[0] - image[-1]).max() <= np.abs(np.diff(image, axis=0)).max()


def test_a_lookup_blends_texels_and_repeats():
    u, v = np.array([(0.5, 0), (0.25, 0.25), (0.75, 0), (-1, 2.5)]).T
    np.testing.assert_allclose(looked_up(np.array([(0.0, 1), (2, 3)]), u, v), [1, 1.5, 0.5, 2])


def test_colours_are_stored_as_srgb():
    assert color_texture(np.array([[(0, 0.18, 2)]])).pixels.tolist() == [[[0, 118, 255, 255]]]


def test_a_slope_that_rises_to_the_right_and_down_faces_left_and_up():
    u, v = texel_centres(8)
    normal = normal_texture(u + v, size=1).pixels[4, 4, :3] / 127.5 - 1
    np.testing.assert_allclose(normal, np.array([-1, 1, 1]) / np.sqrt(3), atol=0.01)
