"""What must not change the image, and what may change only its noise."""

from dataclasses import replace

import numpy as np
import pytest

from core import load_scene
from core.integrator.tracing import brute_force
from core.scene import CUBE, SPHERE, Camera, Environment, Material, SceneObject, Sky
from tests.stage import DATA, GREY, assert_same_picture, placement, relative_difference, render, scene_of

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]

SMALL = {"resolution": (45, 31), "spp": 6}


@pytest.fixture(scope="module")
def box():
    return load_scene(DATA / "box.json")


@pytest.fixture(scope="module")
def cluttered(box):
    """Under a sky, and with more materials than one pass of the sort can order."""
    rng = np.random.default_rng(0)
    marbles = tuple(
        SceneObject(
            SPHERE,
            Material(base_color=tuple(rng.random(3)), metallic=rng.random(), roughness=rng.random()),
            placement(rng.uniform(-2, 2, 3) + np.array([0, 2, 0]), 0.2),
        )
        for _ in range(300)
    )
    return replace(box, objects=box.objects + marbles, environment=Environment(Sky()))


@pytest.mark.parametrize(
    "change",
    [
        {"sort": True},
        {"compact": False},
        {"sort": True, "compact": False},
        {"wave_size": 333},
        {"wave_size": 45 * 31 * 4, "sort": True},
        {"sort": True, "sort_key": "ray"},
        {"sort": True, "sort_key": "ray", "compact": False, "bvh": "none"},
        {"scheduler": "wavefront"},
        {"scheduler": "wavefront", "sort": True, "sort_key": "ray"},
        {"scheduler": "megakernel"},
        {"scheduler": "megakernel", "compact": False, "wave_size": 333},
        {"scheduler": "megakernel", "bvh": "none"},
        {"bvh": "lbvh"},
        {"bvh": "ploc"},
        {"bvh": "ploc++"},
        {"bvh": "hploc"},
        {"bvh": "none"},
        {"bvh": "none", "compact": False},
    ],
    ids=str,
)
def test_scheduling_does_not_change_the_image(cluttered, change, monkeypatch):
    monkeypatch.setattr(brute_force, "SPAN", 100)
    assert relative_difference(render(cluttered, **SMALL, **change), render(cluttered, **SMALL)) < 1e-3


def test_a_render_repeats_exactly_and_the_seed_changes_it(box):
    np.testing.assert_array_equal(render(box, **SMALL), render(box, **SMALL))
    assert relative_difference(render(box, **SMALL, seed=1), render(box, **SMALL)) > 0.05


@pytest.mark.parametrize("switch", ["nee", "roulette"])
def test_nee_and_roulette_change_the_noise_and_keep_the_mean(box, switch):
    """Both are compared on the lower half, since the edges of the lamp have noise of their own."""
    on, off = (
        np.array(
            [render(box, resolution=(48, 48), spp=384, seed=seed, **{switch: value})[24:] for seed in (1, 2)]
        )
        for value in (True, False)
    )
    assert on.mean(dtype=float) == pytest.approx(off.mean(dtype=float), rel=0.015)
    noise_on, noise_off = (np.median(np.abs(first - second)) for first, second in (on, off))
    assert noise_on < 0.6 * noise_off if switch == "nee" else noise_on > noise_off


@pytest.mark.parametrize(
    ("scale", "offset"),
    [(1e-3, (0, 0, 0)), (1e-9, (0, 0, 0)), (1e9, (0, 0, 0)), (100, (30_000, -20_000, 40_000))],
)
def test_the_box_looks_the_same_at_any_size_and_place(box, scale, offset):
    move = placement(offset, scale)
    eye, look_at = (
        tuple(np.multiply(point, scale) + offset) for point in (box.camera.eye, box.camera.look_at)
    )
    moved = replace(
        box,
        objects=tuple(replace(placed, transform=move @ placed.transform) for placed in box.objects),
        camera=replace(box.camera, eye=eye, look_at=look_at),
    )
    settings = {"resolution": (48, 48), "spp": 256}  # The tile under the glass has the most noise.
    assert_same_picture(render(moved, **settings), render(box, **settings), mean_percent=0.2, tile_percent=2)


def test_a_small_object_keeps_its_shadow_on_a_huge_floor():
    def on_floor(width):
        floor = SceneObject(CUBE, GREY, placement((0, -0.5, 0), np.array([width, 1, width])))
        toy = SceneObject(CUBE, GREY, placement((0, 0.1, 0), 0.2))
        camera = Camera(eye=(-0.3, 0.9, -0.3), look_at=(0, 0, 0))
        return render(
            scene_of(floor, toy, camera=camera, environment=Environment(Sky())), resolution=(36, 36), spp=64
        )

    assert_same_picture(on_floor(50_000), on_floor(5), mean_percent=0.5, tile_percent=4)
