"""An instance is the same surface as its baked twin."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.bvh.build.builders import BUILDERS, REFINED
from core.scene import CUBE, Camera, Environment, Material, SceneObject
from core.scene.transforms import euler_rotation
from tests.crowd import MIRROR, crowd
from tests.stage import GREY, QUAD, placement, relative_difference, render, scene_of, world_of

pytestmark = pytest.mark.usefixtures("device")


def test_the_crowd_is_stored_once():
    scene = crowd("always")
    geometry = world_of(*scene.objects, settings=scene.settings).shapes.geometry
    assert (len(geometry.instances), geometry.triangle_count) == (16, 96 + 12)
    assert Renderer(scene).stats().triangles == 16 * 96 + 12


@pytest.mark.parametrize(
    "change",
    [
        *({"bvh": builder} for builder in (*BUILDERS, REFINED)),
        {"sort": True},
        {"nee": False},
        {"light_picking": "power"},
    ],
    ids=str,
)
def test_an_instanced_scene_matches_its_baked_twin(change):
    instanced, baked = (render(crowd(instancing), **change) for instancing in ("always", "never"))
    assert relative_difference(instanced, baked) < 2e-3


def test_the_sah_cost_of_distant_instances_is_about_that_of_their_baked_twins():
    scene = crowd("always")
    scene = replace(scene, objects=scene.objects[:2] + scene.objects[-7:-5] + scene.objects[6:8])
    instanced, baked = (
        Renderer(scene, replace(scene.settings, instancing=choice)).stats() for choice in ("always", "never")
    )
    assert instanced.sah_cost == pytest.approx(baked.sah_cost, rel=0.15)


def test_instancing_and_builders_switch_without_losing_samples():
    renderer = Renderer(crowd("always"))
    for change in ({"bvh": "ploc"}, {"bvh": "none"}, {"bvh": "lbvh"}, {"instancing": "never"}):
        renderer.step(1)
        renderer.update(settings=replace(renderer.settings, **change))
    assert renderer.samples == 4
    renderer.render()
    assert relative_difference(renderer.image(), render(crowd("never"))) < 2e-3


def test_each_of_two_translucent_instances_has_a_chance_of_its_own():
    veil = Material(
        base_color=(0, 0, 0), specular=0, opacity=0.5, alpha_mode="blend", base_color_texture=None
    )
    quad = replace(QUAD, colors=np.ones((4, 4)))
    veils = [SceneObject(quad, veil, placement((0, 0, -z), 5)) for z in (0, 1)]
    scene = scene_of(*veils, environment=Environment((1.0, 1.0, 1.0)))
    image = render(scene, resolution=(32, 32), spp=16, depth=1, instancing="always")
    assert image.mean() == pytest.approx(0.25, abs=0.01)


def test_glass_instances_absorb_touch_and_let_shadow_rays_through_as_baked_ones_do():
    tea = Material(
        roughness=0, transmission=1, attenuation_color=(0.8, 0.4, 0.2), attenuation_distance=1, ior=1.3
    )
    pane = Material(base_color=(0.5, 0.9, 0.7), roughness=0, transmission=1, thin_walled=True)
    turned = euler_rotation((0, 25, 0))
    scene = scene_of(
        SceneObject(CUBE, GREY, placement((0, -1, 0), np.array([6, 1, 6]))),
        SceneObject(CUBE, tea, placement((-0.7, 0, 0), linear=turned @ MIRROR)),
        SceneObject(CUBE, replace(tea, ior=1.6), placement((-0.7, 0.75, 0), 0.5, turned)),
        SceneObject(CUBE, pane, placement((0.8, 0.8, 0), np.array([1.2, 0.2, 1.2]))),
        SceneObject(CUBE, Material(emission=(30, 30, 30)), placement((0.8, 2.5, 0), 0.5)),
        camera=Camera(eye=(0, 1.2, 4), look_at=(0, 0, 0)),
        environment=Environment((0.3, 0.3, 0.3)),
        settings=RenderSettings(resolution=(48, 40), spp=16),
    )
    assert relative_difference(render(scene, instancing="always"), render(scene, instancing="never")) < 0.01


@pytest.mark.parametrize("distance", [3, 300])
@pytest.mark.parametrize("squeeze", [1, 30])
def test_a_sheared_or_distant_lamp_does_not_shadow_itself(distance, squeeze):
    linear = euler_rotation((70, 20, 10)) @ np.diag([1, 1 / squeeze, 1]) @ euler_rotation((20, 30, 40))
    lamp = Material(emission=(distance**2,) * 3, double_sided=True)
    lamps = [SceneObject(QUAD, lamp, placement((x, 2, distance), linear=linear)) for x in (-3, 3)]
    scene = scene_of(SceneObject(CUBE, GREY, placement(scale=np.array([4, 4, 0.1]))), *lamps)
    instanced, baked = (
        render(scene, resolution=(24, 24), spp=16, depth=2, instancing=choice)
        for choice in ("always", "never")
    )
    assert instanced.mean() == pytest.approx(baked.mean(), rel=1e-3)
