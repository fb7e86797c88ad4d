"""The studio, the floor, and which scenes get them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core import Environment, SceneError, Sky, Studio, load_scene, save_scene
from core.checkpoint.hashes import scene_hashes
from core.kernel_cache.precompile import KernelSet
from core.render.warm_up import example, studio_variants
from core.scene import SPHERE, SceneObject, panorama
from core.scene.document import assembling
from core.scene.floor import FLOOR, floor_under
from core.scene.framing import frame_closely
from tests.stage import DATA, QUAD, placement
from ui.editing.edits import new_light
from ui.editing.projection import View
from ui.job.arguments import build_parser
from ui.job.job import prepare_job
from ui.job.staging import out_of_studio
from ui.session.changes import overruled_flags, without_flags

MODEL = DATA / "version2-cart.gltf"


def windowed(*arguments):
    return prepare_job(build_parser().parse_args(list(map(str, arguments))), is_windowed=True)


def catchers(scene):
    return [placed.name for placed in scene.objects if placed.shadow_catcher]


def test_the_floor_is_as_bright_as_the_horizon_and_the_light_is_white():
    radiance = Studio().radiance_map()
    height, width, _ = radiance.shape
    weights = np.cos(panorama.polar_angles(height)).clip(0) * panorama.solid_angles(height, width)
    irradiance = np.einsum("r,rck->k", weights, radiance)
    np.testing.assert_allclose(irradiance * FLOOR.base_color / np.pi, radiance[height // 2, 0], rtol=0.1)
    assert np.ptp(irradiance) < 0.05 * irradiance.mean()


@pytest.mark.parametrize("size", [1e-3, 1, 1e4])
def test_a_floor_lies_just_below_a_models_own_ground(size):
    ground = SceneObject(
        QUAD, transform=placement((0, 3 * size, 0), size, [(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    )
    low, high = floor_under([ground]).bounds()
    assert 2.999 < high[1] / size < 2.9999 and high[0] - low[0] > 100 * size


@pytest.mark.parametrize("aspect", [0.5, 2])
def test_a_close_camera_shows_all_of_the_subject_and_no_horizon(aspect):
    objects = load_scene(MODEL).objects
    camera = frame_closely(objects, aspect)
    points = np.concatenate([o.shape.positions @ o.transform[:3, :3].T + o.transform[:3, 3] for o in objects])
    places, _ = View(camera, aspect, 1).project(points)
    assert 0.3 < np.abs(places / (aspect, 1) - 0.5).max() <= 0.4 + 1e-6
    assert camera.ray(0.5, 0, aspect)[1][1] < 0
    assert frame_closely([SceneObject(SPHERE)] * 300, aspect).eye == pytest.approx(
        frame_closely([SceneObject(SPHERE)], aspect).eye
    )


@pytest.mark.parametrize(("floor", "is_windowed"), [([], False), (["--floor"], False), ([], True)])
@pytest.mark.parametrize("size", [(160, 90), (90, 90), (90, 160)])
def test_a_bare_model_stays_in_an_image_of_any_shape_all_through_a_turntable(
    job_for, size, floor, is_windowed
):
    spindle = "v 4 0 0\nv -4 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 -4\nf 1 3 4\nf 2 4 3\nf 1 5 3\n"
    Path("spindle.obj").write_text(spindle)
    flags = "spindle.obj", "--res", "{}x{}".format(*size), *floor
    job_of = windowed if is_windowed else job_for
    still, turning = job_of(*flags).scene, job_of(*flags, "--turntable", 8).scene
    points = still.objects[0].shape.positions @ still.objects[0].transform[:3, :3].T
    for scene in (still, *map(turning.at, range(8))):
        places, _ = View(scene.camera, *size).project(points + still.objects[0].transform[:3, 3])
        assert 0.1 < np.abs(places / size - 0.5).max() <= 0.5


def test_a_floor_gives_the_same_view_with_and_without_the_window(job_for):
    assert job_for(MODEL, "--floor").scene.camera == windowed(MODEL).scene.camera


def test_only_the_window_stages_a_model_and_only_one_without_a_camera(job_for, box):
    scene = windowed(MODEL).scene
    assert (catchers(scene), scene.environment.source) == (["Floor"], Studio())
    assert catchers(windowed(MODEL, "--floor").scene) == ["Floor"]
    assert windowed(MODEL, "--env", "sky").scene.environment.source == Sky()
    for plain in (job_for(MODEL), windowed(MODEL, "--no-floor")):
        assert scene_hashes(plain.scene) == scene_hashes(load_scene(MODEL))

    gltf = json.loads(MODEL.read_text())
    gltf["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
    gltf["nodes"][0]["camera"] = 0
    Path("shot.gltf").write_text(json.dumps(gltf))
    assert not any(windowed(source).floor for source in ("shot.gltf", box, "empty"))


def test_the_studio_is_saved_unless_it_is_removed():
    job = windowed(shutil.copy(MODEL, "cart.gltf"))
    save_scene(without_flags(job, job.scene), "a.json")
    assert scene_hashes(windowed("a.json").scene) == scene_hashes(job.scene)
    bare = out_of_studio(job.scene, job.floor)
    assert scene_hashes(bare) == scene_hashes(replace(load_scene(MODEL), camera=bare.camera))


def test_the_floor_of_the_flag_is_saved_only_once_it_is_edited(box):
    job = windowed(box, "--floor", "--env", "studio")
    assert (catchers(job.scene), job.scene.environment.source) == (["Floor"], Studio())
    assert not catchers(without_flags(job, job.scene)) and "floor" not in overruled_flags(job, job.scene)
    lowered = job.scene.with_document(
        assembling.moved(job.scene.document, [job.floor], placement((0, -1, 0)))
    )
    assert catchers(without_flags(job, lowered)) and "floor" in overruled_flags(job, lowered)


def test_no_floor_still_holds_for_a_model_that_opens_after_a_save():
    job = windowed(MODEL, "--no-floor")
    saved = job.moved_to("a.json", overruled_flags(job, job.scene))
    assert not catchers(saved.with_scene(str(MODEL)).scene)


def test_a_scene_file_states_them_as_version_2():
    scene = load_scene(DATA / "version2-studio.json")
    assert (scene.environment, scene.settings.background) == (Environment(Studio(), rotation=30), "#203040")
    assert catchers(scene) == ["floor", "bed"]

    floor = scene.objects[0]
    plain = load_scene(DATA / "box.json")
    for changes, version in (
        ({}, 1),
        ({"objects": [floor]}, 2),
        ({"environment": scene.environment}, 2),
        ({"settings": scene.settings}, 2),
    ):
        save_scene(replace(plain, **changes), "a.json")
        assert json.loads(Path("a.json").read_text())["VERSION"] == version


def test_the_warm_up_rehearses_the_kernels_of_a_softbox_and_of_a_catcher():
    scene = windowed(MODEL).scene
    softbox = new_light(scene.document, "rectangle", np.ones(3), np.zeros(3), 1.0).content
    edited = [
        replace(scene, lights=lights, settings=replace(scene.settings, background=background))
        for lights, background in (([softbox], ""), ([], "white"), ([softbox], "white"))
    ]
    kernels = KernelSet.of(scene)
    tiny = example(kernels.features)
    rehearsed = studio_variants(replace(tiny, settings=replace(tiny.settings, cull_back_faces=kernels.culls)))
    assert list(map(KernelSet.of, rehearsed)) == list(map(KernelSet.of, edited))


def test_a_bad_background_is_refused_by_its_flag(job_for, box):
    with pytest.raises(SceneError, match="--background: background must be a colour"):
        job_for(box, "--background", "whit")
