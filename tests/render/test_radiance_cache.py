"""The radiance cache of the real-time picture, judged by the raw frames that the filters receive."""

from dataclasses import replace

import numpy as np
import pytest

from core import Camera, Material, Renderer, RenderSettings, SceneObject
from core.realtime.pipeline import Pipeline
from core.render.preview import Quality
from core.scene import CUBE
from tests.stage import GREY, QUAD, placement, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(64, 64), tonemap="none", spp=64)
HALF_SIDE = float(CUBE.positions.max())
TRAINING_FRAMES = 60


@pytest.fixture
def trace(monkeypatch):
    """A function that traces frames, and gives their mean radiance and their rays a path."""
    frames = []
    accumulate = Pipeline.accumulate

    def record(pipeline, frame, *args, **kwargs):
        frames.append(frame.radiance.to_numpy()[:, :3].mean(dtype=float))
        return accumulate(pipeline, frame, *args, **kwargs)

    def trace(renderer, count):
        frames.clear()
        meter = renderer._meter
        meter.forget_speed()
        renderer.realtime.advance(Quality(renderer.settings.resolution, count, is_neural=False))
        return np.mean(frames), meter.recent.rays / meter.recent.paths

    monkeypatch.setattr(Pipeline, "accumulate", record)
    return trace


def room(radiance=1.0, scale=1.0, center=(0, 0, 0), view_height=None, **settings):
    """A closed grey room with a glowing ceiling. The camera looks down at the floor."""
    center = np.array(center, float)
    walls = SceneObject(CUBE, GREY, placement(center, scale / HALF_SIDE))
    glow = replace(GREY, emission=(radiance,) * 3, double_sided=True)
    ceiling = SceneObject(QUAD, glow, placement(center + np.multiply((0, 0, 0.98), scale), scale))
    eye = center + np.multiply((0, 0, 0.9), scale)
    camera = Camera(eye=tuple(eye), look_at=tuple(center), fov_y=60)
    if view_height:
        camera = replace(camera, view_height=view_height)
    return scene_of(walls, ceiling, camera=camera, settings=replace(SETTINGS, **settings))


def furnace(**settings):
    """White walls lose nothing, so at a great depth all have the black ceiling's radiance of 1."""
    scene = room(**settings)
    walls, ceiling = scene.objects
    walls = replace(walls, material=Material.diffuse((1.0, 1.0, 1.0)))
    glow = replace(Material.diffuse((0.0, 0.0, 0.0)), emission=(1.0, 1.0, 1.0), double_sided=True)
    return replace(scene, objects=(walls, replace(ceiling, material=glow)))


def test_a_furnace_keeps_its_radiance_with_fewer_rays(trace):
    renderer = Renderer(furnace(depth=64))
    _, rays_without = trace(renderer, 1)
    trace(renderer, TRAINING_FRAMES)
    mean, rays = trace(renderer, 16)
    assert mean == pytest.approx(1, rel=0.03)
    assert rays < 0.6 * rays_without


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"scale": 5e-4},
        {"center": (3000, -2000, 1000)},
        {"view_height": 1.5},
        {"compact": False},
        {"sort": True},
        {"wave_size": 1500},
        {"scheduler": "megakernel"},
    ],
    ids=str,
)
def test_a_room_looks_as_on_the_film_with_fewer_rays(trace, variant):
    scene = room(**variant)
    renderer = Renderer(scene)
    _, rays_without = trace(renderer, 1)
    trace(renderer, TRAINING_FRAMES)
    mean, rays = trace(renderer, 16)
    film = render(scene, spp=16)[..., :3].mean()
    assert mean == pytest.approx(film, rel=0.02)
    assert rays < 0.8 * rays_without


def test_it_outlasts_a_move_and_another_resolution_and_exposure(trace):
    scene = room()
    renderer = Renderer(scene)
    _, rays_without = trace(renderer, 1)
    trace(renderer, TRAINING_FRAMES)
    moved = replace(scene, camera=replace(scene.camera, eye=(0.05, 0, 0.85)))
    settings = replace(SETTINGS, resolution=(80, 80), exposure=4.0)
    renderer.update(scene=moved, settings=settings)
    mean, rays = trace(renderer, 1)
    assert mean == pytest.approx(render(moved, spp=16)[..., :3].mean(), rel=0.05)
    assert rays < 0.8 * rays_without


@pytest.mark.parametrize("is_dragging", [False, True])
def test_a_lamp_that_is_switched_off_leaves_no_light_in_any_frame(trace, is_dragging):
    renderer = Renderer(room())
    trace(renderer, TRAINING_FRAMES)
    if is_dragging:
        renderer.update(scene=room(radiance=0.9))
        trace(renderer, TRAINING_FRAMES)
    renderer.update(scene=room(radiance=0.0))
    assert [trace(renderer, 1)[0] for _ in range(6)] == [0] * 6


def test_light_does_not_leak_through_a_wall_without_thickness(trace):
    lit = room()
    partition = SceneObject(QUAD, GREY, placement((0, 0, 0.004), 1.5))
    lit = replace(lit, objects=(*lit.objects, partition))
    renderer = Renderer(lit)
    brightness, _ = trace(renderer, 5 * TRAINING_FRAMES)
    renderer.update(scene=replace(lit, camera=replace(lit.camera, eye=(0, 0, -0.9))))
    leak, _ = trace(renderer, 8)
    assert leak < 0.001 * brightness


@pytest.mark.parametrize("depth", [2, 3, 5, 8])
def test_a_bright_room_has_no_more_bounces_than_on_the_film(trace, depth):
    scene = furnace(depth=depth)
    renderer = Renderer(scene)
    trace(renderer, TRAINING_FRAMES)
    ratio = trace(renderer, 16)[0] / render(scene, spp=16)[..., :3].mean()
    assert (0.95 if depth == 8 else 0.99) < ratio < 1.01
