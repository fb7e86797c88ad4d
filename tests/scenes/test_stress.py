from dataclasses import replace

import numpy as np
import pytest

import scenes
from core import Renderer
from scenes.cavern.cavern import crystal_cavern

LOW, HIGH = 0.02, 0.08


@pytest.fixture(scope="module")
def caverns():
    return {detail: crystal_cavern(np.random.default_rng(0), detail) for detail in (LOW, HIGH)}


def emitters(parts):
    return [o for o in parts if any(o.material.emission)]


def triangles(parts):
    return sum(len(o.shape.triangles) for o in parts)


def power(part):
    a, b, c = part.shape.positions[part.shape.triangles].swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() * max(part.material.emission)


@pytest.mark.parametrize(("chosen", "expected"), [(list, 8.8e6), (emitters, 2.4e6)], ids=["all", "emissive"])
def test_triangles_grow_in_line_with_detail_to_the_full_count(caverns, chosen, expected):
    low, high = (triangles(chosen(caverns[detail])) for detail in (LOW, HIGH))
    assert low + (high - low) * (1 - LOW) / (HIGH - LOW) == pytest.approx(expected, rel=0.005)


def test_detail_changes_neither_the_great_crystals_nor_the_power_of_a_light(caverns):
    for low, high in zip(emitters(caverns[LOW]), emitters(caverns[HIGH]), strict=True):
        assert power(low) == pytest.approx(power(high), rel=0.3)
        if low.name == "amethyst":
            np.testing.assert_array_equal(low.shape.positions, high.shape.positions)


def test_no_mesh_is_used_twice(caverns):
    assert len({id(o.shape) for o in caverns[LOW]}) == len(caverns[LOW])


def test_it_has_textures_that_reflect_and_emit_and_uvs_for_them(caverns):
    textured = [o for o in caverns[LOW] if o.material.textures]
    assert {"base_color_texture", "emission_texture"} <= {s for o in textured for s in o.material.textures}
    assert [o.name for o in textured if o.shape.uvs is None] == []


def test_each_group_but_the_first_lights_some_objects_and_not_others():
    objects = scenes.load_built_in("stress").objects
    assert {o.light_group for o in emitters(objects)} == {0, 1, 2, 3}
    for group in (1, 2, 3):
        assert {o.light_mask >> group & 1 for o in objects} == {0, 1}


def test_camera_rays_hit_and_paths_average_three_segments(arch):
    scene = scenes.load_built_in("stress")
    renderer = Renderer(scene, replace(scene.settings, resolution=(96, 54), spp=1), arch=arch)
    renderer.render()
    live = renderer.stats().live_paths
    assert live[1] >= 0.9 * live[0]
    assert sum(live) >= 3 * live[0]
