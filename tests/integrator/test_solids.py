"""Solids neither make nor lose light: when deeply nested, inside out, or cut into by alpha."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, SceneError
from core.scene import CUBE, SPHERE, Camera, Environment, Material, Medium, SceneObject, Texture
from core.scene.shapes import MAPPED_CUBE
from tests.integrator.volumes import (
    FURNACE,
    NARROW_VIEW,
    WHITE,
    grid,
    mean_radiance,
    volume,
    with_all_features,
)
from tests.stage import QUAD, placement, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

CLOSE_UP = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), view_height=0.6)
INWARD = replace(CUBE, triangles=CUBE.triangles[:, ::-1])
SMOKED = replace(Material.glass(WHITE), attenuation_color=(0.2, 0.2, 0.2), attenuation_distance=1.0)
THROUGH_SMOKED = 0.04 + 0.96**2 * 0.2 / (1 - 0.04 * 0.2)  # In a furnace, head on.


def tinted(transmittance, **changes):
    """A solid that does not refract."""
    color = (transmittance,) * 3
    return replace(Material.glass(WHITE, 1.0), attenuation_color=color, attenuation_distance=1.0, **changes)


@pytest.mark.parametrize(("count", "roughness"), [(5, 0.0), (16, 0.0), (6, 0.2)])
def test_nested_glasses_vanish_in_a_furnace(count, roughness):
    balls = [
        SceneObject(
            SPHERE, Material.glass(WHITE, 1.3 + 0.5 * n / count, roughness), placement(scale=1 - n / 40)
        )
        for n in range(count)
    ]
    np.testing.assert_allclose(mean_radiance(*balls, camera=CLOSE_UP, roulette=False), 1, rtol=0.015)


@pytest.mark.parametrize("eye_z", [3.0, 0.0])
def test_each_of_twenty_nested_solids_absorbs_in_its_own_layer(eye_z):
    colors = np.linspace(0.9, 0.1, 20)
    cubes = [SceneObject(CUBE, tinted(c), placement(scale=1 - n / 20)) for n, c in enumerate(colors)]
    camera = replace(NARROW_VIEW, eye=(0, 0, eye_z), look_at=(0, 0, -1))
    expected = colors.prod() ** (1 / 20 if eye_z else 1 / 40)
    np.testing.assert_allclose(mean_radiance(*cubes, camera=camera, spp=1), expected, rtol=2e-3)


def test_a_camera_inside_nested_glass_sees_the_radiance_of_the_innermost():
    """In a furnace, that is the square of its index of refraction."""
    balls = [SceneObject(SPHERE, Material.glass(WHITE, ior), placement(scale=ior**-4)) for ior in (1.3, 1.5)]
    scene = scene_of(*balls, camera=Camera(eye=(0, 0, 0), look_at=(0, 0, -1)), environment=FURNACE)
    image = render(scene, resolution=(8, 8), spp=4, depth=32, roulette=False)
    np.testing.assert_allclose(image, 1.5**2, rtol=1e-3)


def test_a_camera_that_flies_into_a_tank_sees_what_is_in_it_through_its_water():
    tank = SceneObject(CUBE, tinted(0.5), placement(scale=10.0))
    scene = scene_of(
        tank, SceneObject(QUAD, Material.emitter(WHITE)), camera=replace(NARROW_VIEW, eye=(0, 0, 9))
    )
    renderer = Renderer(scene, replace(scene.settings, resolution=(4, 4), spp=1, depth=1))
    for eye_z, water in ((3, 3), (2, 2), (7, 5)):
        renderer.update(scene=scene.seen_by(replace(NARROW_VIEW, eye=(0, 0, eye_z))))
        renderer.render()
        np.testing.assert_allclose(renderer.image(), 0.5**water, rtol=1e-3)


@pytest.mark.parametrize("kind", ["homogeneous", "grids", "one material"])
def test_twenty_overlapping_media_and_the_scenes_add_up(kind):
    sigmas = np.full(20, 0.05) if kind == "one material" else np.linspace(0.01, 0.09, 20)
    densities = grid(np.ones((2, 2, 2))) if kind == "grids" else None
    puffs = [volume(move=(0, 0, n / 50), sigma_a=(s,) * 3, grid=densities) for n, s in enumerate(sigmas)]
    haze = Medium(sigma_a=(0.1,) * 3)
    clear = [replace(puff, material=Material.volume(Medium())) for puff in puffs]
    dimming = mean_radiance(*puffs, medium=haze) / mean_radiance(*clear, medium=haze, spp=1)
    np.testing.assert_allclose(dimming, np.exp(-1), rtol=0.02)


def test_a_scene_that_nests_deeper_than_a_path_remembers_is_refused():
    cubes = [SceneObject(CUBE, tinted(0.5 + n / 100), placement(scale=1 + n)) for n in range(26)]
    with pytest.raises(SceneError, match="has 26 solid glasses inside one another; the limit is 25"):
        mean_radiance(*cubes)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(
    ("material", "expected"),
    [(SMOKED, THROUGH_SMOKED), (Material.volume(Medium(sigma_a=WHITE)), np.exp(-1))],
    ids=["glass", "medium"],
)
def test_an_inside_out_box_holds_its_material(material, expected, mirror):
    box = SceneObject(INWARD, material, placement(scale=np.array([mirror, 1, 1])))
    np.testing.assert_allclose(mean_radiance(box), expected, rtol=0.01)


def test_inside_out_instances_hold_their_material():
    """With the pane, it has the kernels of the tests of instances."""
    boxes = [SceneObject(INWARD, tinted(0.5), placement((0, 0, z), np.array([z, 1, 1]))) for z in (-1, 1)]
    pane = SceneObject(
        QUAD, Material(transmission=1.0, thin_walled=True, roughness=0.0), placement((9, 0, 0))
    )
    scene = scene_of(*boxes, pane, camera=NARROW_VIEW, environment=FURNACE)
    np.testing.assert_allclose(render(scene, resolution=(4, 4), spp=1, instancing="always"), 0.25, rtol=1e-3)


def test_an_edit_turns_a_cavity_into_a_solid_and_paint_into_glass():
    def seen(scene):
        renderer.update(scene=scene)
        renderer.render()
        return renderer.image().mean()

    block, bubble = SceneObject(CUBE, tinted(0.5)), SceneObject(INWARD, tinted(0.5), placement(scale=0.5))
    painted = SceneObject(INWARD, Material.diffuse((0, 0, 0)), placement((0, 0, -2)))
    scene = with_all_features(scene_of(block, bubble, painted, camera=NARROW_VIEW, environment=FURNACE))
    renderer = Renderer(scene, replace(scene.settings, resolution=(4, 4), spp=1, roulette=False))
    assert seen(scene) == 0
    scene = replace(
        scene, objects=(block, bubble, replace(painted, material=tinted(0.5)), *scene.objects[3:])
    )
    assert seen(scene) == pytest.approx(0.5**1.5, rel=1e-3)
    assert seen(scene.moved({1: placement((0, 0, 1), 0.5)})) == pytest.approx(0.5**2.5, rel=1e-3)


def checked(material, alphas, mode):
    texels = [[(255, 255, 255, alphas[(x + y) % 2]) for x in range(6)] for y in range(6)]
    return replace(
        material, alpha_mode=mode, base_color_texture=Texture(np.array(texels, np.uint8), nearest=True)
    )


def with_alpha(*objects, camera=CLOSE_UP, environment=FURNACE, **settings):
    """A textured speck behind the camera lets all these tests share one set of kernels."""
    speck = SceneObject(MAPPED_CUBE, checked(SMOKED, (0, 9), "blend"), placement((0, 0.1, 3.1), 1e-4))
    scene = scene_of(*objects, speck, camera=camera, environment=environment)
    return render(scene, **{"resolution": (16, 16), "spp": 64, "depth": 64} | settings).mean(dtype=float)


@pytest.mark.parametrize("roughness", [0.0, 0.4])
@pytest.mark.parametrize("company", ["alone", "in water", "around water", "around chalk"])
@pytest.mark.parametrize("alpha", ["opacity", "mask", "blend"])
def test_partly_covered_glass_vanishes_in_a_furnace(alpha, company, roughness):
    glass = Material.glass(WHITE, 1.5, roughness)
    glass = {
        "opacity": replace(glass, alpha_mode="blend", opacity=0.5),
        "mask": checked(glass, (0, 255), "mask"),
        "blend": checked(glass, (60, 200), "blend"),
    }[alpha]
    others = {
        "alone": [],
        "in water": [SceneObject(SPHERE, Material.glass(WHITE, 1.33), placement(scale=2.0))],
        "around water": [SceneObject(SPHERE, Material.glass(WHITE, 1.33), placement((0.2, 0, 0), 0.7))],
        "around chalk": [SceneObject(SPHERE, Material.diffuse(WHITE), placement(scale=0.6))],
    }[company]
    assert with_alpha(SceneObject(SPHERE, glass), *others) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("opacity", [0.0, 0.3, 1.0])
def test_only_the_covered_share_of_rays_is_absorbed_and_only_within_the_solid(opacity):
    block = SceneObject(CUBE, tinted(0.2, alpha_mode="blend", opacity=opacity))
    lamp = SceneObject(QUAD, Material.emitter(WHITE), placement((0, 0, -5)))
    seen = with_alpha(block, lamp, environment=Environment(), depth=1)
    assert seen == pytest.approx(1 - opacity + 0.2 * opacity, abs=0.012)


def test_glass_whose_alpha_covers_all_of_it_is_a_whole_solid():
    lamp = SceneObject(QUAD, Material.emitter(WHITE))
    block = SceneObject(MAPPED_CUBE, checked(Material.glass(WHITE), (200, 255), "mask"))
    assert with_alpha(block, lamp, environment=Environment()) == pytest.approx(0.96 / 1.5**2, rel=0.01)
