"""The scenes of media, subsurface scattering, dispersion and caustics."""

import numpy as np
import pytest

import scenes
from core.formats import save_scene
from core.scene import Mesh
from core.scene.topology import is_closed
from core.settings import GLASS_DEPTH
from tests.formats.editing import assert_same


@pytest.mark.parametrize(
    "names",
    [
        ("candles", "jade-bowl", "jade-knot"),
        ("prism", "bevelled-prism", "brilliant"),
        ("swimming-pool", "drinks-table"),
    ],
)
def test_what_light_enters_is_closed_and_faces_outwards(names):
    parts = [part for name in names for part in scenes.GENERATORS[name](0)]
    entered = [part for part in parts if part.material.subsurface or part.material.is_solid_glass]
    meshes = {placed.shape for placed in entered if isinstance(placed.shape, Mesh)}
    assert len(meshes) > 1
    for mesh in meshes:
        assert is_closed([mesh])
        assert np.linalg.det(mesh.positions[mesh.triangles]).sum() > 0  # Six times its volume.


def test_the_prism_is_the_plain_one_that_the_scene_files_of_release_1_0_name():
    (prism,) = scenes.GENERATORS["prism"](0)
    volume = np.linalg.det(prism.shape.positions[prism.shape.triangles]).sum() / 6
    assert volume == pytest.approx(np.sqrt(3) / 4)


@pytest.mark.parametrize("name", ["pool", "prism"])
def test_the_scenes_of_caustics_leave_glass_its_own_depth(name):
    assert scenes.load_built_in(name).settings.glass_depth == GLASS_DEPTH


@pytest.mark.filterwarnings("error")
def test_the_seed_decides_the_cloud_and_its_box_never_cuts_it():
    first, other, again = (scenes.GENERATORS["cumulus"](seed) for seed in (0, 2**32 - 1, 0))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    for densities in (first, other):
        assert (densities.min(), densities.max()) == (0, 1)
        assert not any(densities.take([0, -1], axis).any() for axis in range(3))


def test_the_cloud_is_saved_as_its_generator(tmp_path):
    scene = scenes.load_built_in("cloud")
    save_scene(scene, tmp_path / "cloud.json")
    assert_same(scenes.open_scene(tmp_path / "cloud.json"), scene)
