import numpy as np
import pytest

import scenes
from core.scene import SPHERE
from scenes.modelling.scattering import OCTAHEDRON


@pytest.fixture(scope="module")
def night():
    return scenes.load_built_in("night")


@pytest.fixture(scope="module")
def lights(night):
    """Lights × corners × 3, without the paper lanterns."""
    meshes = [o.shape for o in night.objects if any(o.material.emission) and o.shape is not SPHERE]
    corners = np.concatenate([mesh.positions for mesh in meshes])
    return corners.reshape(-1, len(OCTAHEDRON.positions), 3)


def test_it_has_ten_thousand_small_lights_each_in_a_place_of_its_own(lights):
    is_small = np.ptp(lights, axis=1).max(axis=1) < 0.1
    assert len(np.unique(lights[is_small].mean(axis=1).round(3), axis=0)) >= 10_000


def test_every_part_of_the_hall_has_lights(night, lights):
    box = np.transpose(night.bounds())
    counts, _ = np.histogramdd(lights.mean(axis=1), bins=(3, 2, 5), range=box)
    assert counts.sum() == len(lights)
    assert counts.min() > 0
    assert counts.max() < len(lights) / 4


def test_every_textured_mesh_has_uvs(night):
    assert [o.name for o in night.objects if o.material.textures and o.shape.uvs is None] == []
