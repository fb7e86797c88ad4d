"""Lens shift wherever a point is projected, lights in kelvin, and their way through a file."""

import json
from dataclasses import replace

import numpy as np
import pytest

from core import Material, Renderer, RenderSettings, SceneError, SceneObject, load_scene
from core.device import Array, kernel
from core.device.language import vec2
from core.formats import save_scene
from core.realtime import motion
from core.realtime.motion import Motion
from core.scene import SPHERE, Camera, DirectionalLight, PointLight, SpotLight
from core.scene.arrays import LUMINANCE
from core.scene.temperature import blackbody
from tests.lenses import DOUBLE_GAUSS
from tests.stage import DATA, GREY, QUAD, placement, render, scene_of
from ui.editing.projection import View
from ui.session.fly_camera import FlyCamera

pytestmark = pytest.mark.usefixtures("device")

SIZE = (48, 32)
# At z = 0 both see 4 units from top to bottom, which is 8 pixels a unit, around x = 1 and y = -2.
PERSPECTIVE = Camera(eye=(0, 0, 2), look_at=(0, 0, 0), fov_y=90, shift=(0.25, -0.5))
ORTHOGRAPHIC = replace(PERSPECTIVE, view_height=4.0)
POINT, PIXEL = np.array([2.0625, -1.0625, 0]), np.array([32.5, 8.5])
CAMERAS = pytest.mark.parametrize("camera", [PERSPECTIVE, ORTHOGRAPHIC], ids=["perspective", "orthographic"])
SETTINGS = RenderSettings(resolution=SIZE, spp=1, antialias=False, tonemap="none")
LAMP = Material.emitter((1.0, 1.0, 1.0))


@CAMERAS
def test_a_shifted_view_renders_and_picks_a_point_at_its_pixel(camera):
    renderer = Renderer(scene_of(SceneObject(QUAD, LAMP, placement(POINT, 0.05)), camera=camera), SETTINGS)
    renderer.render()
    assert np.argwhere(renderer.image()[..., 0]).tolist() == [[8, 32]]
    assert renderer.probe(*PIXEL / SIZE).position == pytest.approx(POINT, abs=1e-5)


@CAMERAS
def test_markers_and_gizmos_lie_on_that_pixel(camera):
    view = View(camera, *SIZE)
    assert view.project(POINT[None])[0][0] == pytest.approx(PIXEL)
    seen, projection = view.matrices(POINT, 3.0)
    x, y, _, w = projection @ seen[:, 3]
    assert (0.5 + 0.5 * np.array([x, -y]) / w) * SIZE == pytest.approx(PIXEL)


@CAMERAS
def test_framing_puts_the_subject_in_the_middle_of_a_shifted_view(camera):
    framed = FlyCamera(camera, 1.0).frame(camera, POINT, 0.5, 1.5)
    assert View(framed, *SIZE).project(POINT[None])[0][0] == pytest.approx((24, 16))


@kernel
def _reproject(between: Motion, film: vec2, distance: float, was_at: Array[vec2]) -> None:
    for index in range(1):
        was_at[index] = between.reproject(film, distance, between.still).film


@CAMERAS
def test_motion_vectors_follow_a_point_from_one_shift_to_another(camera):
    before = replace(camera, eye=(1, 0.5, 3), shift=(-0.1, 0.2))
    between = Motion.between(motion.View(before, 1.5), motion.View(camera, 1.5), {})
    distance = 2.0 if camera.view_height else float(np.linalg.norm(POINT - camera.eye))
    was_at = Array[vec2].zeros(1)
    _reproject(between, vec2(*PIXEL / SIZE), distance, was_at)
    assert was_at.to_numpy()[0] * SIZE == pytest.approx(
        View(before, *SIZE).project(POINT[None])[0][0], abs=1e-3
    )


def test_light_tracing_draws_a_tiny_lamp_on_that_pixel():
    lamp = SceneObject(SPHERE, Material.emitter((100, 100, 100)), placement(POINT, 0.004))
    picture = Renderer(scene_of(lamp, camera=PERSPECTIVE), replace(SETTINGS, antialias=True)).preview()[
        ..., 0
    ]
    assert np.unravel_index(picture.argmax(), picture.shape) == (8, 32)


@pytest.mark.parametrize("pupil_sampling", [True, False])
def test_behind_a_real_lens_a_shift_is_a_part_of_a_larger_sensor(pupil_sampling):
    whole = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), lens=DOUBLE_GAUSS, sensor_height=36)
    corner = replace(whole, sensor_height=12, shift=(1, 1))
    wall = SceneObject(QUAD, LAMP, placement(scale=10))
    large, small = (
        render(
            scene_of(wall, camera=camera), resolution=(side, side), spp=8192, pupil_sampling=pupil_sampling
        )
        for camera, side in ((whole, 3), (corner, 1))
    )
    assert small[0, 0] == pytest.approx(large[0, 2], rel=0.03)
    assert small[0, 0, 0] < 0.8 * large[1, 1, 0]


def test_a_black_body_has_the_colour_of_the_cies_illuminant_a():
    assert blackbody(2856) == pytest.approx((1.845, 0.826, 0.233), rel=0.01)
    for kelvin in (1000, 6500, 20000):
        assert np.dot(blackbody(kelvin), LUMINANCE) == pytest.approx(1)
    with pytest.raises(SceneError, match="temperature in kelvin must be from 1000"):
        PointLight(position=(0, 0, 0), intensity=(1, 1, 1), temperature=27)


@pytest.mark.parametrize(
    "light",
    [
        PointLight(position=(0, 0, 1), intensity=(1, 2, 3)),
        SpotLight(position=(0, 0, 1), intensity=(1, 2, 3), direction=(0, 0, -1), radius=0.1),
        DirectionalLight(irradiance=(1, 2, 3), direction=(0, 0, -1)),
    ],
    ids=lambda light: light.kind,
)
def test_a_temperature_tints_a_light(light):
    plain, warm = (
        render(scene_of(SceneObject(QUAD, GREY), lights=(lit,)), resolution=(4, 4), spp=64).mean((0, 1))
        for lit in (light, replace(light, temperature=2856))
    )
    assert warm / plain == pytest.approx(blackbody(2856), rel=0.01)


def test_the_look_is_saved(tmp_path):
    scene = load_scene(DATA / "box.json")
    look = {"tonemap": "blender-agx", "stops": -1.5, "white_balance": 3200, "tint": 12}
    edited = replace(
        scene,
        camera=replace(scene.camera, shift=(0.1, -0.2)),
        lights=(PointLight(position=(0, 1, 0), intensity=(2, 2, 2), temperature=2700, name="bulb"),),
        settings=replace(scene.settings, **look),
    )
    save_scene(edited, tmp_path / "a.json")
    file, loaded = json.loads((tmp_path / "a.json").read_text()), load_scene(tmp_path / "a.json")
    assert (file["Camera"]["SHIFT"], file["Lights"][0]["TEMPERATURE"]) == ([0.1, -0.2], 2700)
    assert file["Settings"].items() >= {name.upper(): value for name, value in look.items()}.items()
    assert (loaded.camera, loaded.lights, loaded.settings) == (edited.camera, edited.lights, edited.settings)
