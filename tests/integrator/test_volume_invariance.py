"""Switches and edits, in a scene with every kind of volume."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, load_scene
from core.scene import CUBE, SPHERE, Material, Medium, PointLight, SceneObject
from tests.bvh.trees import poison_allocations
from tests.integrator.volumes import WHITE, grid, volume, with_all_features
from tests.stage import DATA, QUAD, placement, relative_difference, render

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]

SMOKE, HAZE, WAX, GEM = 2, 3, 4, 5


@pytest.fixture(scope="module")
def scene():
    smoke = load_scene(DATA / "smoke.json")
    gem = replace(Material.glass(WHITE, 1.4), dispersion=2.0, medium=Medium(sigma_s=(1, 2, 1)))
    pane = Material(base_color=(1, 0.8, 0.6), transmission=1.0, thin_walled=True, roughness=0.0)
    more = (
        volume(move=(0.8, 0.7, 1), scale=1.4, sigma_s=(0.4, 0.7, 1), emission=(0.05, 0, 0), g=-0.3),
        SceneObject(CUBE, Material.wax((0.9, 0.7, 0.4), (0.2, 0.1, 0.05)), placement((-0.6, 0.4, 1.6), 0.8)),
        SceneObject(SPHERE, gem, placement((1.5, 0.4, 0.5), 0.8)),
        SceneObject(QUAD, pane, placement((-1, 2.8, 0.3), linear=np.eye(3)[[0, 2, 1]])),
        SceneObject(QUAD, Material(diffuse_transmission=0.6), placement((-1.6, 1, -0.5), 0.6)),
    )
    bulb = PointLight(position=(1.6, 1.9, 0.6), intensity=(2, 2, 2), radius=0.35)
    whole = replace(
        smoke, objects=smoke.objects + more, lights=(bulb,), medium=Medium(sigma_s=(0.02, 0.02, 0.03))
    )
    return replace(with_all_features(whole), settings=RenderSettings(resolution=(45, 31), spp=6, depth=20))


@pytest.mark.parametrize(
    "change",
    [
        {"sort": True},
        {"sort": True, "sort_key": "ray", "compact": False},
        {"compact": False, "wave_size": 333},
        {"scheduler": "megakernel"},
        {"bvh": "lbvh"},
        {"bvh": "none"},
    ],
    ids=str,
)
def test_scheduling_does_not_change_the_image(scene, change, device, monkeypatch):
    poison_allocations(device, monkeypatch)
    assert relative_difference(render(scene, **change), render(scene)) < 2e-3


def test_nee_and_roulette_keep_the_picture(scene):
    """A larger, dimmer lamp keeps the noise of scattered rays low. That of a quarter is about 0.6%."""
    floor, lamp, *others = scene.objects
    lamp = replace(lamp, material=Material.emitter((3, 2.7, 2.1)), transform=placement((-2, 5, 0.5), 4.0))
    scene, size = replace(scene, objects=(floor, lamp, *others)), {"resolution": (24, 24), "spp": 512}
    usual, *others = (
        render(scene, **size, **switch).reshape(2, 12, 2, 12, 3).mean(axis=(1, 3), dtype=float)
        for switch in ({}, {"nee": False}, {"roulette": False})
    )
    for quarters in others:
        np.testing.assert_allclose(quarters.mean(axis=(0, 1)), usual.mean(axis=(0, 1)), rtol=0.01)
        np.testing.assert_allclose(quarters, usual, rtol=0.025)


def with_object(scene, index, **change):
    objects = list(scene.objects)
    objects[index] = replace(objects[index], **change)
    return replace(scene, objects=tuple(objects))


def with_medium(scene, index, **change):
    material = scene.objects[index].material
    return with_object(scene, index, material=replace(material, medium=replace(material.medium, **change)))


EDITS = {
    "move a grid": lambda s: s.moved({SMOKE: placement((0.5, 1.5, 0), 2.0)}),
    "thin a grid": lambda s: with_medium(s, SMOKE, density=0.001),
    "another grid": lambda s: with_medium(s, SMOKE, grid=grid([[[0, 99]]])),
    "grid in glass": lambda s: with_medium(s, GEM, grid=grid([[[0, 30]]])),
    "share a grid": lambda s: with_object(s, HAZE, material=s.objects[SMOKE].material),
    "mask a medium": lambda s: with_object(with_object(s, 1, light_group=2), HAZE, light_mask=1),
    "wax to smoke": lambda s: with_object(s, WAX, material=s.objects[HAZE].material),
    "smoke to wax": lambda s: with_object(s, SMOKE, material=s.objects[WAX].material),
    "thicken the fog": lambda s: replace(s, medium=replace(s.medium, density=5.0)),
    "clear the fog": lambda s: replace(s, medium=None),
    "fly into the haze": lambda s: replace(s, camera=replace(s.camera, eye=(1, 1, 1.4))),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_gives_the_image_of_a_fresh_start_and_can_be_undone(scene, name):
    renderer, edited = Renderer(scene), EDITS[name](scene)
    renderer.render()
    before = renderer.image()
    for state, expected in ((edited, render(edited)), (scene, before)):
        renderer.update(scene=state)
        assert renderer.samples == 0
        renderer.render()
        assert relative_difference(renderer.image(), expected) < 2e-3
    assert relative_difference(render(edited), before) > 0.01
