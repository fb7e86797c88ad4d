"""What each flag does to the job. None of this needs a device."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import scenes
from core import __version__
from core.formats.images import write_image
from core.scene import Sky
from core.settings import SETTINGS
from ui.job.arguments import build_parser
from ui.job.camera_flags import CAMERA_FLAGS
from ui.session.changes import without_flags

ROOT = Path(__file__).parents[2]

SETTING_FLAGS = {
    "resolution": ("--res 30x20", (30, 20)),
    "spp": ("--spp 7", 7),
    "depth": ("--depth 3", 3),
    "seed": ("--seed 99", 99),
    "nee": ("--no-nee", False),
    "roulette": ("--no-rr", False),
    "sort": ("--sort", True),
    "compact": ("--no-compact", False),
    "antialias": ("--no-aa", False),
    "cull_back_faces": ("--cull-back-faces", True),
    "env_nee": ("--no-env-nee", False),
    "env_compensation": ("--no-env-compensation", False),
    "light_picking": ("--light-picking power", "power"),
    "sampler": ("--sampler independent", "independent"),
    "clamp": ("--clamp 2.5", 2.5),
    "memory": ("--memory 2000", 2000),
    "tracer": ("--tracer auto", "auto"),
    "bvh": ("--bvh ploc++", "ploc++"),
    "denoise": ("--denoise", True),
    "pupil_sampling": ("--no-pupil-sampling", False),
    "instancing": ("--instancing never", "never"),
    "sort_key": ("--sort-key ray", "ray"),
    "scheduler": ("--scheduler megakernel", "megakernel"),
    "wave_size": ("--wave-size 4096", 4096),
    "first_sample": ("--first-sample 64", 64),
    "noise_threshold": ("--noise-threshold 0.02", 0.02),
    "transparent": ("--transparent", True),
    "background": ("--background red", "#ff0000"),
    "aovs": ("--aovs", True),
    "glass_depth": ("--glass-depth 5", 5),
    "caustics": ("--no-caustics", False),
    "guiding": ("--no-guiding", False),
    "tonemap": ("--tonemap aces-hill", "aces-hill"),
    "exposure": ("--exposure 0.25", 0.25),
    "stops": ("--stops -1.5", -1.5),
    "white_balance": ("--white-balance 3200", 3200),
    "tint": ("--tint -10", -10),
}


@pytest.fixture
def two_cameras():
    lenses = [{"yfov": 0.5, "znear": 0.1}, {"yfov": 1.0, "znear": 0.1, "aspectRatio": 2.0}]
    names = ["front", "[side] 100%"]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"camera": i, "name": name, "translation": [i, 0, 5]} for i, name in enumerate(names)],
        "cameras": [{"type": "perspective", "perspective": lens} for lens in lenses],
    }
    Path("cameras.gltf").write_text(json.dumps(document))
    return "cameras.gltf"


def test_without_flags_the_file_decides(job_for, box):
    settings = job_for(box).scene.settings
    assert (settings.resolution, settings.spp, settings.depth) == ((128, 128), 1024, 12)


def test_without_a_scene_the_default_opens(job_for):
    assert job_for().source == scenes.DEFAULT


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_flag_changes_its_setting_and_no_other(job_for, box, name):
    arguments, value = SETTING_FLAGS[name]
    expected = replace(job_for(box).scene.settings, **{name: value})
    assert job_for(box, *arguments.split()).scene.settings == expected


@pytest.mark.parametrize(
    ("arguments", "changes"),
    [
        ("--fovy 70", {"fov_y": 70}),
        ("--aperture 0.2 --focus 3", {"lens": "thin", "aperture": 0.2, "focus": 3}),
        ("--aperture 0.2 --lens pinhole", {"lens": "pinhole", "aperture": 0.2}),
        ("--lens thin", {"lens": "thin"}),
        ("--aperture 0", {}),
        ("--camera 0", {}),
    ],
)
def test_camera_flags(job_for, box, arguments, changes):
    assert job_for(box, *arguments.split()).scene.camera == replace(job_for(box).scene.camera, **changes)


def test_focusing_without_an_aperture_is_pointed_out(job_for, box, caplog):
    job_for(box, "--focus", 3)
    assert "--aperture" in caplog.text


@pytest.mark.parametrize("wanted", ["1", "[side] 100%"])
def test_a_camera_is_chosen_by_index_or_name_and_brings_its_aspect(job_for, two_cameras, wanted):
    scene = job_for(two_cameras, "--camera", wanted).scene
    assert scene.camera.eye == (1, 0, 5)
    assert scene.settings.resolution == (1440, 720)


def test_res_wins_over_the_aspect_of_a_camera(job_for, two_cameras):
    assert job_for(two_cameras, "--camera", 1, "--res", "10x10").scene.settings.resolution == (10, 10)


def test_the_sky_with_a_strength_and_a_rotation(job_for, box):
    environment = job_for(box, "--env", "sky", "--env-strength", 2, "--env-rotation", -90).scene.environment
    assert (environment.source, environment.strength, environment.rotation) == (Sky(), 2, -90)


def test_env_none_takes_away_the_sky_of_a_gltf(job_for, two_cameras):
    assert job_for(two_cameras, "--env", "none").scene.environment.source == (0, 0, 0)


@pytest.mark.parametrize("flags", [[], ["--env", "sky"], ["--env", "none"]])
def test_the_default_sky_is_announced_only_without_env(render, two_cameras, flags):
    assert ("--env none" in render(two_cameras, *flags).err) == (not flags)


def test_env_reads_a_map(job_for, box):
    pixels = np.arange(24, dtype=np.float32).reshape(2, 4, 3)
    write_image(Path("map.exr"), pixels)
    assert np.array_equal(job_for(box, "--env", "map.exr").scene.environment.source.pixels, pixels)


def test_list_gives_a_line_for_each_scene(wavelight):
    outcome = wavelight("--list")
    assert (outcome.status, outcome.err) == (0, "")
    assert dict(line.split(maxsplit=1) for line in outcome.out.splitlines()) == dict(scenes.BUILT_IN)


@pytest.mark.parametrize(
    ("flag", "expected"), [("--version", __version__), ("--help", "--no-nee"), ("--list", scenes.DEFAULT)]
)
def test_questions_are_answered_without_loading_taichi_or_opengl(flag, expected):
    command = [sys.executable, "-X", "importtime", ROOT / "app.py", flag]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert expected in result.stdout
    assert not re.search(r"\| +(taichi|imgui_bundle|glfw|OpenGL)\b", result.stderr)


def test_the_manual_names_every_flag_and_no_other():
    def flags(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*[a-z]", text))

    manual = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    parser = build_parser()
    parser.usage = None
    assert flags(manual) - {"--help"} == flags(parser.format_usage())


@pytest.fixture
def pane():
    """One triangle of thin glass, which has a variant in metal."""
    primitive = {
        "attributes": {"POSITION": 0},
        "material": 0,
        "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}},
    }
    document = {
        "asset": {"version": "2.0"},
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Boarded up"}]}},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"camera": 0}],
        "cameras": [{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [
            {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}},
            {"name": "metal"},
        ],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "pane.bin", "byteLength": 36}],
    }
    Path("pane.bin").write_bytes(np.eye(3, dtype=np.float32).tobytes())
    Path("pane.gltf").write_text(json.dumps(document))
    return "pane.gltf"


def test_glass_and_variant_say_how_a_model_is_read(job_for, pane):
    assert job_for(pane).scene.objects[0].material.thin_walled
    assert job_for(pane, "--glass", "solid").scene.objects[0].material.is_solid_glass
    job = job_for(pane, "--variant", "Boarded up")
    assert job.scene.objects[0].material.name == "metal"
    assert job.with_scene("cornell").scene.objects


def test_light_scale_and_temperature_change_the_lights_of_every_model_that_is_opened(job_for, pane):
    document = json.loads(Path(pane).read_text())
    document["extensions"]["KHR_lights_punctual"] = {"lights": [{"type": "point", "intensity": 4}]}
    document["nodes"][0]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    Path("lit.gltf").write_text(json.dumps(document))
    assert job_for("lit.gltf").scene.lights[0].intensity == (4, 4, 4)
    assert job_for("lit.gltf", "--light-scale", "2.5").scene.lights[0].intensity == (10, 10, 10)
    assert job_for(pane, "--light-scale", "2").with_scene("lit.gltf").scene.lights[0].intensity == (8, 8, 8)
    assert job_for("lit.gltf", "--light-temperature", "2700").scene.lights[0].temperature == 2700


def test_an_unknown_variant_is_bad_input(wavelight, pane):
    outcome = wavelight(pane, "--headless", "--variant", "Gilded")
    assert outcome.status == 2
    assert "Boarded up" in outcome.err


def test_fovy_turns_an_orthographic_camera_into_a_perspective_one(job_for, pane):
    assert job_for(pane).scene.camera.view_height == 4
    assert job_for(pane, "--fovy", "30").scene.camera.view_height is None


def test_a_flag_undoes_a_switch_of_the_file(job_for, edited_box):
    file = edited_box(lambda scene: scene.update(Settings={"DENOISE": True, "NEE": False}))
    saved, undone = (job_for(file, *flags).scene.settings for flags in ([], ["--no-denoise", "--nee"]))
    assert (saved.denoise, saved.nee, undone.denoise, undone.nee) == (True, False, False, True)


@pytest.mark.parametrize("name", CAMERA_FLAGS)
def test_a_camera_flag_is_for_one_run_and_is_not_saved(job_for, box, name):
    value = {"lens": ["double-gauss"], "shift": [0.1, 0.2]}.get(name, [3])
    job = job_for(box, f"--{name.replace('_', '-')}", *value)
    assert job.scene.camera != job.stated.camera
    assert without_flags(job, job.scene).camera == job.stated.camera
