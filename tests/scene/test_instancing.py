from dataclasses import replace

import numpy as np
import pytest

from core import RenderSettings, SceneError
from core.scene import CUBE, SPHERE, Material, Mesh, SceneObject
from core.scene.instancing import shared_meshes
from core.scene.shapes import rough_bounds_of
from core.scene.storage import Storage
from core.scene.transforms import euler_rotation
from tests.stage import GREY, placement, scene_of

BUSH = Mesh(CUBE.positions, np.tile(CUBE.triangles, (1000, 1)))


def copies(shape, count, material=GREY):
    return [SceneObject(shape, material)] * count


@pytest.mark.parametrize(
    ("bushes", "settings", "expected"),
    [
        (100, {}, []),
        (200, {}, [BUSH]),
        (200, {"instancing": "never"}, []),
        (200, {"bvh": "none"}, []),
        (2, {"instancing": "always"}, [CUBE, BUSH]),
        (1, {"instancing": "always"}, [CUBE]),
    ],
)
def test_meshes_are_shared_where_that_saves_memory(bushes, settings, expected):
    objects = copies(CUBE, 50) + copies(SPHERE, 50) + copies(BUSH, bushes)
    assert shared_meshes(objects, RenderSettings(**settings)) == expected


def test_a_use_that_is_squashed_at_a_slant_is_baked():
    squash, turn = np.diag([1, 1e-6, 1]), euler_rotation((20, 30, 40))
    objects = [
        SceneObject(BUSH, GREY, placement(linear=m))
        for m in (turn, turn @ squash @ turn, turn.T @ np.diag([3, 1, 2]))
    ]
    assert Storage(objects, [BUSH]).baked.tolist() == [1]


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e4)])
def test_a_mesh_whose_own_numbers_are_too_extreme_to_trace_is_baked(scale, offset):
    mesh = replace(BUSH, positions=BUSH.positions * scale + offset)
    assert shared_meshes(copies(mesh, 200), RenderSettings(instancing="always")) == []


def test_too_much_to_store_is_refused():
    assert Storage(copies(BUSH, 20_000), [BUSH]).triangles == 12_000
    with pytest.raises(SceneError, match=r"240,000,000 triangles to store.*the limit is 200,000,000"):
        Storage(copies(BUSH, 20_000), [])
    with pytest.raises(SceneError, match="240,000,000 triangles that emit light"):
        Storage(copies(BUSH, 20_000, Material(emission=(1, 1, 1))), [BUSH])


def test_rough_bounds_are_exact_for_boxes():
    boxes = [SceneObject(CUBE, GREY, placement((x, 1, 2), 3, euler_rotation((x, 40, 50)))) for x in (-9, 20)]
    np.testing.assert_allclose(rough_bounds_of(boxes), scene_of(*boxes).bounds())
