"""A stated depth cuts off exactly the same paths, whoever carries their light."""

from dataclasses import replace

import pytest

from core import Renderer, RenderSettings
from core.kernel_cache.precompile import KernelSet
from core.scene import Material
from tests.integrator.caustics.rigs import (
    DARK,
    GLASS,
    SOOT,
    WHITE,
    ball,
    block,
    box,
    brightness,
    evenly,
    floor,
    from_above,
    irradiance,
    lit,
    pane,
    periscope,
    planned,
    sun,
    without_photons,
)
from tests.stage import scene_of

pytestmark = pytest.mark.usefixtures("device")

DENSE = replace(GLASS, ior=4.0)  # Each face reflects so much that every order shows.
REFLECTED = (3 / 5) ** 2
ONCE = (1 - REFLECTED) ** 2
WITH_ECHO = ONCE * (1 + REFLECTED**2)
# What a slab lets through, by the depth beyond that of the way without it, and by the glass depth.
THROUGH = {
    (4, 0): WITH_ECHO,
    (3, 0): ONCE,
    (2, 0): ONCE,
    (1, 0): 0,
    (0, 4): WITH_ECHO,
    (1, 1): ONCE,
    (0, 1): 0,
}


def sunlit(*objects):
    return lit(floor(SOOT), *objects, lights=[sun()], camera=from_above(width=0.4))


@pytest.mark.parametrize(
    ("objects", "depth"),
    [
        ([pane(DENSE, side=1)], 2),
        ([box(DENSE, (0, 1, 0), (1, 0.2, 1))], 2),
        ([*periscope(), box(DENSE, (-3, 3, 0), (1, 0.01, 1))], 4),
        ([*periscope(), pane(DENSE, height=0.5, side=1)], 4),
    ],
    ids=["pane", "block", "pane before mirrors", "pane after mirrors"],
)
def test_light_crosses_a_slab_only_within_the_depth(objects, depth):
    with evenly(16384):
        for (more, glass_depth), expected in THROUGH.items():
            image = irradiance(sunlit(*objects), side=8, spp=16, depth=depth + more, glass_depth=glass_depth)
            assert image.mean() == pytest.approx(expected, rel=0.06, abs=DARK), (more, glass_depth)


def test_the_camera_sees_through_a_slab_only_within_the_depth():
    scene = lit(floor(Material.emitter(WHITE)), pane(DENSE), camera=from_above(height=2))
    with without_photons():
        for (more, glass_depth), expected in THROUGH.items():
            image = brightness(scene, side=8, spp=256, depth=1 + more, glass_depth=glass_depth)
            assert image.mean() == pytest.approx(expected, rel=0.02), (more, glass_depth)


def test_a_lone_sphere_has_its_free_bounces_too():
    lamp = floor(Material.emitter(WHITE))
    scene = scene_of(lamp, ball(GLASS, (0, 1, 0), 1), camera=from_above(width=0.01, height=2))
    settings = RenderSettings(resolution=(16, 16), spp=16, depth=1, glass_depth=0, caustics=False)
    renderer = Renderer(scene, settings)
    renderer.render()
    assert not renderer.image().any()
    renderer.update(settings=replace(settings, glass_depth=2))
    renderer.render()
    assert renderer.image().mean() == pytest.approx(0.96**2, rel=0.01)
    assert KernelSet.of(replace(scene, settings=renderer.settings)).features == renderer.features


def test_the_glass_depth_does_not_pay_for_mirrors():
    with evenly(1024):
        assert irradiance(sunlit(*periscope()), side=8, spp=4, depth=3, glass_depth=8).max() < DARK


def test_the_camera_and_the_light_share_one_glass_depth():
    scene = replace(sunlit(block(DENSE)), camera=from_above(width=0.4, height=3))
    with planned(count=2048):
        image = irradiance(scene, side=16, spp=256, depth=2, glass_depth=4)
        assert image.mean() == pytest.approx(ONCE**2, rel=0.05)
        assert irradiance(scene, side=8, spp=4, depth=2, glass_depth=3).max() < DARK


@pytest.mark.parametrize("switch", ["caustics", "nee"])
@pytest.mark.parametrize("objects", [[pane()], [block()], periscope()], ids=["pane", "block", "mirrors"])
def test_plain_path_tracing_finds_no_delta_light_behind_glass(objects, switch):
    assert irradiance(sunlit(*objects), side=8, spp=4, **{switch: False}).max() < DARK
