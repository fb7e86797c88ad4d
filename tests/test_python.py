"""The package `wavelight`: what it takes, and what it gives back."""

import gc
import io
import multiprocessing
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import core
import wavelight as wl
from core.checkpoint.hashes import scene_hashes
from core.device import dlpack
from core.device.array import allocated_bytes
from core.formats.images import read_channels
from examples.poses import render_poses, still_life
from tests.stage import DATA, FRONT_VIEW, QUAD, placement, scene_of, unit

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = wl.RenderSettings(resolution=(12, 8), spp=4)
INTRINSICS = np.array([(500, 0, 300.25), (0, 500, 260), (0, 0, 1)])


@pytest.fixture
def renderer():
    card = wl.SceneObject(QUAD, wl.Material.diffuse((0.8, 0.4, 0.2)), placement(scale=0.5))
    return wl.Renderer(scene_of(card, environment=wl.Environment(1)), SETTINGS)


class OnlyDlpack:
    """An array of some other library. On a card, it can only be asked for a copy on the host."""

    def __init__(self, array, is_on_card):
        self._array, self._is_on_card = np.array(array), is_on_card

    def __dlpack_device__(self):
        return (2 if self._is_on_card else 1), 0

    def __dlpack__(self, dl_device=None, **_):
        assert not self._is_on_card or dl_device == (1, 0)
        return self._array.__dlpack__()


def test_it_has_all_that_core_exports_and_starts_without_taichi():
    assert set(wl.__all__) >= set(core.__all__)
    assert all(hasattr(wl, name) for name in wl.__all__)
    check = "import sys, wavelight; assert not {'taichi', 'imgui_bundle'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=Path(__file__).parents[1], check=True)


def test_it_loads_a_built_in_scene_by_name_and_a_file_with_options():
    assert "cornell" in wl.BUILT_IN_SCENES and wl.load_scene("cornell").name == "cornell"
    metres, millimetres = (wl.load_scene(path=DATA / "pyramid.gltf", units=unit) for unit in ("m", "mm"))
    np.testing.assert_allclose(metres.bounds(), np.multiply(millimetres.bounds(), 1000), atol=1e-6)


# What it takes.


def test_one_number_is_a_grey():
    assert wl.PointLight(position=(0, 0, 0), intensity=5).intensity == (5, 5, 5)
    assert wl.DirectionalLight(irradiance=np.float32(2)).irradiance == (2, 2, 2)
    assert (wl.Material.emitter(3).emission, wl.Medium(sigma_s=0.5).sigma_s) == ((3, 3, 3), (0.5, 0.5, 0.5))
    with pytest.raises(wl.SceneError, match="intensity must be from 0"):
        wl.PointLight(position=(0, 0, 0), intensity=-5)


def test_an_environment_may_be_a_path():
    path = DATA / "panorama.hdr"
    for environment in (wl.Environment(str(path), 2), scene_of(environment=path).environment):
        assert (environment.source.file, environment.source.pixels.shape[2]) == (path, 3)


@pytest.mark.parametrize(
    ("image", "rgba"),
    [
        (np.array([[(1, 2, 3)]], np.uint8), (1, 2, 3, 255)),
        ([[7]], (7, 7, 7, 255)),
        (np.array([[[257 * 9]]], np.uint16), (9, 9, 9, 255)),
        ([[True]], (255, 255, 255, 255)),
        (Image.new("RGB", (1, 1), (10, 20, 30)).quantize(), (10, 20, 30, 255)),
    ],
)
def test_whole_numbers_are_a_textures_bytes(image, rgba):
    assert wl.Texture(image).pixels.tolist() == [[list(rgba)]]


def test_a_slot_takes_a_path():
    path = DATA / "texels.png"
    with Image.open(path) as image:
        assert np.array_equal(
            wl.Material(emission_texture=path).emission_texture.pixels, image.convert("RGBA")
        )
    with pytest.raises(wl.SceneError, match=r"normal_texture: missing\.png"):
        wl.Material(normal_texture="missing.png")


def test_floats_are_linear_in_every_slot():
    texture = wl.Texture(np.array([[(0.18, 0.5, 1, 0.2)]], np.float16), nearest=True)
    material = wl.Material(base_color_texture=texture, metallic_roughness_texture=texture)
    assert material.base_color_texture.pixels.tolist() == [[[118, 188, 255, 51]]]
    assert material.metallic_roughness_texture.pixels.tolist() == [[[46, 128, 255, 51]]]
    assert material.base_color_texture is wl.Material(emission_texture=texture).emission_texture
    assert material.base_color_texture.nearest


@pytest.mark.parametrize("is_on_card", [False, True])
def test_any_array_with_dlpack_goes_in(is_on_card):
    def given(array):
        return OnlyDlpack(array, is_on_card)

    placed = wl.SceneObject(wl.Mesh(given(QUAD.positions), given(QUAD.triangles)), transform=given(np.eye(4)))
    assert np.array_equal(placed.shape.positions, QUAD.positions) and placed.bounds()[1].tolist() == [1, 1, 0]
    assert wl.Camera(eye=given([1, 2, 3]), look_at=(0, 0, 0)).eye == (1, 2, 3)
    ones = given(np.ones((2, 4, 3)))
    assert wl.Environment(ones).source.pixels.sum() == wl.Medium(grid=ones).grid.values.sum() == 24
    assert wl.Material(base_color_texture=ones).base_color_texture.pixels.min() == 255


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda s: replace(s, environment=wl.Environment(np.ones((3, 8, 16)))),
            r"environment map .* \(3, 8, 16\)",
        ),
        (lambda s: replace(s, medium=wl.Medium(grid=np.ones((4, 4)))), r"density grid .* \(4, 4\)"),
        (lambda s: s.moved({0: np.eye(3)}), r"transform .* \(3, 3\)"),
        (
            lambda s: replace(s, camera=wl.Camera.from_pose(np.eye(3), convention="opencv")),
            r"pose .* \(3, 3\)",
        ),
    ],
)
def test_an_array_of_the_wrong_shape_is_named_and_leaves_the_render_alone(renderer, change, cause):
    renderer.render()
    scene = renderer.scene
    with pytest.raises(wl.SceneError, match=cause):
        renderer.update(scene=change(scene))
    assert renderer.scene is scene and renderer.samples == 4


def scene_with(number):
    """Each of its numbers has passed through that function."""
    material = wl.Material(base_color=(number(0.5), 0, 0), roughness=number(0.25), ior=number(2))
    return wl.Scene(
        objects=[wl.SceneObject(wl.CUBE, material)],
        lights=[wl.PointLight(position=(0, number(3), 0), intensity=number(4), radius=number(0.5))],
        camera=wl.Camera(eye=(0, 0, number(5)), look_at=(0, 0, 0), fov_y=number(40), focus=number(4)),
        environment=wl.Environment(wl.Sky(sun_azimuth=number(10)), strength=number(2)),
    )


@pytest.mark.parametrize(
    "number", [np.float32, np.array, np.atleast_1d, partial(OnlyDlpack, is_on_card=True)]
)
def test_a_number_may_be_an_array_of_one_and_is_saved_in_a_new_folder(number, tmp_path):
    scene = scene_with(number)
    wl.save_scene(scene, tmp_path / "new" / "a.json")
    saved = wl.load_scene(tmp_path / "new" / "a.json")
    assert scene_hashes(scene) == scene_hashes(saved) == scene_hashes(scene_with(float))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda _: wl.Material(roughness=None), "roughness must be a number, not NoneType"),
        (lambda _: wl.Material(roughness=np.ones((4, 4))), r"roughness must be one number, .* \(4, 4\)"),
        (lambda s: replace(s.camera, fov_y="40"), "fov_y must be a number, not str"),
        (lambda s: replace(s.camera, eye=(None, 0, 1)), "each component of the eye must be a number"),
        (lambda s: s.at("1"), "the time must be a number"),
        (lambda s: replace(s, objects=(*s.objects, wl.CUBE)), "must be a SceneObject, not Mesh"),
        (lambda s: wl.save_scene("a.json", s), "must be a Scene, such as load_scene gives"),
        (lambda _: wl.with_turntable("cornell", 2), "must be a Scene, such as load_scene gives"),
        (lambda _: wl.render_sequence("cornell", "a.#.png"), "must be a Scene, such as load_scene gives"),
        (lambda s: wl.with_camera_path(s, [(0, 0, 1), (1, 0, 1)], 2), "must be a Camera, not tuple"),
    ],
)
def test_a_value_of_the_wrong_type_is_named(mistake, cause):
    with pytest.raises(wl.SceneError, match=cause):
        mistake(scene_with(float))


def test_vertex_colours_may_be_srgb_bytes_and_lack_alpha():
    orange, linear = np.uint8([255, 188, 0]), [1, 0.5029, 0]
    for colors, alpha in (([orange] * 4, 1), (np.uint8([[*orange, 51]] * 4), 0.2), ([linear] * 4, 1)):
        np.testing.assert_allclose(replace(QUAD, colors=colors).colors, [[*linear, alpha]] * 4, atol=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_worker_is_told_to_spawn_and_does_not_hang(renderer):
    context = multiprocessing.get_context("fork")
    answers = context.Queue()

    def work():
        try:
            wl.Renderer(renderer.scene, SETTINGS)
        except wl.DeviceError as error:
            answers.put(str(error))

    worker = context.Process(target=work)
    worker.start()
    try:
        assert 'get_context("spawn")' in answers.get(timeout=60)
    finally:
        worker.kill()
        worker.join()


# Cameras.


def test_the_conventions_are_those_of_opencv_and_opengl():
    assert FRONT_VIEW.pose("opengl") == pytest.approx(placement((0, 0, 3)))
    assert FRONT_VIEW.pose("opencv") == pytest.approx(placement((0, 0, 3), linear=np.diag([1, -1, -1])))
    wide = replace(FRONT_VIEW, fov_y=90)
    assert wide.intrinsics((8, 4)) == pytest.approx(np.array([(2, 0, 4), (0, 2, 2), (0, 0, 1)]))
    assert wide.intrinsics((8, 4), pixel_center=0)[:2, 2] == pytest.approx((3.5, 1.5))


@pytest.mark.parametrize(("convention", "pixel_center"), [("opencv", 0), ("opengl", 0.5)])
def test_matrices_come_back_from_a_camera(convention, pixel_center):
    for rotation in Rotation.random(20, 0).as_matrix():
        pose = placement((1, -20, 300), linear=rotation)
        camera = wl.Camera.from_pose(
            pose[:3], INTRINSICS, (640, 480), convention=convention, pixel_center=pixel_center
        )
        assert camera.pose(convention) == pytest.approx(pose, abs=1e-9)
        assert camera.intrinsics((640, 480), pixel_center) == pytest.approx(INTRINSICS)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"pose": placement((1, 2, 3)).T}, "transposed"),
        ({"pose": np.diag([1, 1, -1, 1])}, "mirror"),
        ({"pose": np.diag([1, 2, 1, 1])}, "stretch"),
        ({"pose": np.full((4, 4), np.nan)}, "finite"),
        ({"intrinsics": INTRINSICS.T}, "fx, 0, cx"),
        ({"intrinsics": INTRINSICS * [[1.01], [1], [1]]}, "pixels are square"),
        ({"resolution": None}, "resolution"),
        ({"convention": "unity"}, "opencv or opengl"),
    ],
)
def test_matrices_that_are_no_camera_are_refused(change, cause):
    valid = {"pose": np.eye(4), "intrinsics": INTRINSICS, "resolution": (640, 480), "convention": "opencv"}
    with pytest.raises(wl.SceneError, match=cause):
        wl.Camera.from_pose(**valid | change)


def test_the_example_renders_a_hundred_poses_whose_matrices_agree_with_their_pixels():
    scene = still_life()
    scene = replace(scene, camera=replace(scene.camera, shift=(0.1, -0.05)))
    data = render_poses(scene, wl.RenderSettings(resolution=(32, 24), spp=1), 100)
    assert (data["image"].shape, data["normal"].shape) == ((100, 24, 32, 4), (100, 24, 32, 3))
    center = np.array([-0.7, 0.5, 0])
    for pose, intrinsics, depth, normal, ids in zip(
        *(data[name] for name in ("pose", "intrinsics", "depth", "normal", "id")), strict=True
    ):
        # The ball's pixels, taken back to the world by their depths, lie on the ball.
        rows, columns = np.nonzero(ids == 2)
        local = np.linalg.solve(intrinsics, [columns + 0.5, rows + 0.5, np.ones(len(rows))]) * depth[ids == 2]
        points = (pose[:3, :3] @ local).T + pose[:3, 3]
        np.testing.assert_allclose(np.linalg.norm(points - center, axis=1), 0.5, atol=1e-4)

        # Its centre lands on a pixel that shows it facing the camera, from the side that is free of the cube.
        x, y, z = intrinsics @ (np.linalg.inv(pose) @ [*center, 1])[:3]
        row, column = int(y / z), int(x / z)
        if pose[0, 3] <= 0:
            assert ids[row, column] == 2
            assert normal[row, column] @ unit(pose[:3, 3] - center) > 0.9


# What it gives.


def test_aovs_are_those_of_an_exr(renderer, tmp_path):
    aovs = renderer.aovs()
    middle, corner = ({name: image[at].tolist() for name, image in aovs.items()} for at in ((4, 6), (0, 0)))
    assert middle.pop("albedo") == pytest.approx([0.8, 0.4, 0.2], abs=1e-5)
    assert middle.pop("normal") == pytest.approx([0, 0, 1], abs=1e-5)
    assert middle == pytest.approx({"depth": 3, "id": 1, "alpha": 1})
    assert corner == {"albedo": [0, 0, 0], "normal": [0, 0, 0], "depth": 1e10, "id": 0, "alpha": 0}
    assert (aovs["id"].dtype, renderer.samples) == (np.int32, 0)
    renderer.update(settings=replace(SETTINGS, aovs=True))
    renderer.render()
    renderer.save(tmp_path / "a.exr")
    channels, _ = read_channels(tmp_path / "a.exr")
    assert np.array_equal(channels["id.X"], aovs["id"]) and np.array_equal(channels["depth.Z"], aovs["depth"])


def test_images_on_the_device_are_the_hosts_and_outlast_the_samples(renderer, arch):
    renderer.update(settings=replace(SETTINGS, denoise=True))
    renderer.render()
    names = ("image", "denoised_image", "display_image")
    expected, tensors = (
        {name: getattr(source, name)() for name in names} | source.aovs()
        for source in (renderer, renderer.on_device)
    )
    renderer.restart()
    renderer.display_image()
    for name, tensor in tensors.items():
        assert tensor.__dlpack_device__() == ({"cpu": 1, "cuda": 2}[arch], 0)
        array = np.from_dlpack(tensor) if arch == "cpu" else np.asarray(tensor)
        assert array.dtype == expected[name].dtype
        np.testing.assert_allclose(array, expected[name], rtol=1e-6)
    np.testing.assert_allclose(wl.Environment(tensors["image"]).source.pixels, expected["image"], rtol=1e-6)


def test_lent_memory_lives_as_long_as_its_capsule_which_names_the_card(renderer, monkeypatch):
    monkeypatch.setitem(dlpack.DEVICES, "cpu", dlpack.DEVICES["cuda"])
    gc.collect()
    before = allocated_bytes()
    capsule = renderer.on_device.image().__dlpack__(stream=1)
    assert allocated_bytes() == before + 12 * 8 * 12

    class Lent:
        def __dlpack__(self, **_):
            return held.pop()

    held = [capsule]
    del capsule
    with pytest.raises((RuntimeError, BufferError), match="device"):
        np.from_dlpack(Lent())
    assert allocated_bytes() == before


def test_a_torch_tensor_goes_in_and_comes_out_on_the_device(arch):
    torch = pytest.importorskip("torch")
    color = torch.tensor([0.1, 0.4, 0.9], device=arch, requires_grad=True)
    mesh = wl.Mesh(*(torch.tensor(array, device=arch) for array in (QUAD.positions, QUAD.triangles)))
    card = wl.SceneObject(
        mesh, wl.Material.diffuse(0), torch.diag(torch.tensor([0.5, 0.5, 0.5, 1], device=arch))
    )
    camera = wl.Camera.from_pose(
        torch.tensor(placement((0, 0, 3)), device=arch), convention="opengl", fov_y=30
    )
    renderer = wl.Renderer(
        scene_of(card, camera=camera, environment=wl.Environment(color.expand(4, 8, 3))), SETTINGS
    )
    renderer.render()
    image, ids = (
        torch.from_dlpack(renderer.on_device.image()),
        torch.from_dlpack(renderer.on_device.aovs()["id"]),
    )
    del renderer
    gc.collect()
    assert (image.device.type, image.shape, ids.dtype) == (arch, (8, 12, 3), torch.int32)
    torch.testing.assert_close(image[0, 0], color.detach(), rtol=1e-3, atol=0)
    assert (image[4, 6].sum().item(), ids[4, 6].item(), ids[0, 0].item()) == (0, 1, 0)


def test_a_notebook_shows_the_picture_once_there_is_one(renderer):
    assert renderer._repr_png_() is None
    renderer.render()
    assert np.array_equal(Image.open(io.BytesIO(renderer._repr_png_())), renderer.display_image())


def test_a_number_of_samples_is_not_taken_for_progress(renderer):
    with pytest.raises(wl.SceneError, match="the setting spp"):
        renderer.render(16)


def test_progress_is_shown_only_when_it_is_asked_for(renderer, capsys):
    renderer.update(settings=replace(SETTINGS, wave_size=12 * 8))
    seen = []
    renderer.render(progress=lambda going: seen.append(going.samples))
    assert (seen, capsys.readouterr().err) == ([1, 2, 3, 4], "")
    renderer.restart()
    renderer.render(progress=True)
    _, first, *_, last = capsys.readouterr().err.split("\r")
    assert "25%  1 spp" in first and "left" in first
    assert "100%  4 spp" in last and last.endswith("\n")


def test_view_hands_over_a_scene_built_in_code_and_raises_the_windows_error(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    scene = replace(still_life(), name="a/b")
    with pytest.raises(wl.SceneError, match="--camera: a_b has no camera 'side'"):
        wl.view(scene, "--headless", "--camera", "side")
    [file] = tmp_path.glob("wavelight-*/a_b.json")
    assert wl.load_scene(file).lights[0].color == pytest.approx(scene.lights[0].color)
