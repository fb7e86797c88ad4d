"""What version 1.0 promises. Names may be added to these lists, and none may be taken out.

The samples of each file format are in tests/data, and test_bad_input.py has more on the exit status.
"""

import inspect
import json
from dataclasses import asdict, fields
from operator import attrgetter
from pathlib import Path

import pytest
from PIL import Image

import core
from core.formats.images import read_channels
from ui.job.arguments import build_parser

FLAGS = """
    --headless, --list, --arch auto|cuda|cpu, --out a.png, --stats a.json, --timing a.csv, --sample-map a.png,
    --checkpoint 1.5, --resume a.exr, --merge a.exr b.exr, --cluster local|2|auto|127.0.0.1:6379, --time 1.5,
    --res 4x3, --spp 2, --first-sample 2, --noise-threshold 0.1, --depth 2, --seed 2, --no-nee, --no-rr,
    --sort, --sort-key material|ray, --scheduler persistent|wavefront|megakernel, --no-compact, --no-aa,
    --cull-back-faces, --no-env-nee, --no-env-compensation, --light-picking tree|power,
    --sampler sobol|independent, --clamp 1.5, --bvh lbvh|ploc|ploc++|hploc|refined|none,
    --instancing auto|always|never, --wave-size 2, --memory 2, --denoise, --no-pupil-sampling, --transparent,
    --aovs, --tonemap none|aces|aces-hill|agx|agx-punchy|neutral, --exposure 1.5, --camera 0, --fovy 1.5,
    --focal-length 1.5, --sensor-height 1.5, --lens thin, --aperture 1.5, --f-number 1.5, --blades 5,
    --blade-rotation 1.5, --focus 1.5, --units-per-meter 1.5, --glass solid|thin, --light-scale 1.5,
    --variant a, --env sky, --env-strength 1.5, --env-rotation 1.5, --nee, --rr, --env-nee, --aa, --compact,
    --env-compensation, --pupil-sampling, --no-sort, --no-denoise, --no-transparent, --no-aovs,
    --no-cull-back-faces"""
DEFAULTS = {
    **{"resolution": (1280, 720), "spp": 1024, "first_sample": 0, "depth": 8, "seed": 0, "clamp": 0},
    **{"noise_threshold": 0, "light_picking": "tree", "sampler": "sobol", "tonemap": "agx-punchy"},
    **dict.fromkeys(("nee", "roulette", "antialias", "env_nee", "env_compensation", "pupil_sampling"), True),
    **dict.fromkeys(("cull_back_faces", "denoise", "transparent", "aovs"), False),
    "exposure": 1,
}
FIELDS = {
    "Camera": """eye look_at up fov_y focal_length view_height sensor_height lens aperture f_number blades
        blade_rotation focus units_per_meter aspect name""",
    "Environment": "source strength rotation",
    "Material": """name base_color metallic roughness normal_scale emission double_sided unlit alpha_mode
        opacity alpha_cutoff ior specular specular_color transmission thin_walled attenuation_color
        attenuation_distance dispersion diffuse_transmission diffuse_transmission_color subsurface
        subsurface_radius clearcoat clearcoat_roughness sheen_color sheen_roughness anisotropy
        anisotropy_rotation iridescence iridescence_ior iridescence_thickness""",
    "Mesh": "positions triangles normals uvs tangents second_uvs colors",
    "RenderSettings": " ".join(DEFAULTS) + " sort sort_key scheduler compact bvh instancing wave_size memory",
    "Scene": "objects camera lights environment medium settings cameras name output_name",
    "SceneObject": "shape material transform name light_group light_mask",
}
CALLS = {
    "load_scene": "path glass variant light_scale",
    "Mesh": "positions triangles",
    "SceneObject": "shape material transform",
    "Environment": "source strength rotation",
    "Material.diffuse": "color",
    "Material.emitter": "radiance",
    "Material.metal": "color roughness",
    "Material.glass": "color ior roughness",
    "Renderer": "scene settings arch profile",
    "Renderer.update": "self scene settings",
    "Renderer.step": "self samples",
    "Renderer.save": "self path",
    "Renderer.resume": "self path",
}
RENDERER = "scene settings samples done render restart image denoised_image display_image stats timings"
STATS = """arch device spp triangles ms_per_sample render_s rays rays_per_second live_paths bvh_build_ms
    sah_cost load_s compile_s device_memory_mb non_finite_samples"""
CHANNELS = (
    """R G B A albedo.R albedo.G albedo.B normal.X normal.Y normal.Z depth.Z id.X samples.X squares.X"""
)


@pytest.mark.parametrize("example", [example.strip() for example in FLAGS.split(",")])
def test_flags(example):
    flag, _, values = example.partition(" ")
    for value in values.split("|"):
        unset, given = (build_parser().parse_args(words) for words in ([], [flag, *value.split()]))
        assert given != unset or example.startswith("--arch")


def test_exit_codes(render, box, monkeypatch):
    assert (render(box).status, render("missing.json").status, render(box, "--nope").status) == (0, 2, 2)

    def fail(*_):
        raise core.DeviceError("the card is gone")

    monkeypatch.setattr(core.Renderer, "step", fail)
    assert render(box).status == 1


def test_exports():
    assert set(core.__all__) >= {
        *FIELDS,
        "Renderer",
        "load_scene",
        "SceneError",
        "DeviceError",
        "__version__",
    }
    assert issubclass(core.SceneError, ValueError) and issubclass(core.DeviceError, RuntimeError)
    assert set(dir(core.Renderer)) >= set(RENDERER.split())
    assert asdict(core.RenderSettings()).items() >= DEFAULTS.items()
    for name, promised in FIELDS.items():
        assert {field.name for field in fields(getattr(core, name))} >= set(promised.split()), name


@pytest.mark.parametrize("name", CALLS)
def test_arguments(name):
    promised = CALLS[name].split()
    assert list(inspect.signature(attrgetter(name)(core)).parameters)[: len(promised)] == promised


def test_what_files_say(render, box):
    reports = ["--stats", "a.json", "--timing", "a.csv"]
    render(box, *reports, "--out", "a.exr", "--aovs", "--noise-threshold", 0.1)
    assert json.loads(Path("a.json").read_text()).keys() >= set(STATS.split())
    assert Path("a.csv").read_text().startswith("stage,bounce,paths,ms")
    channels, description = read_channels(Path("a.exr"))
    assert channels.keys() >= set(CHANNELS.split())

    render(box, "--out", "a.png")
    with Image.open("a.png") as picture:
        frame, picture = json.loads(description), json.loads(picture.info["Description"])
    assert frame.keys() >= {"version", "ranges", "hashes", "checksum"}
    assert frame["ranges"] == [{"first": 0, "samples": 2}]
    for made in (frame, picture):
        assert (made["software"], made["scene"], made["samples"]) == (
            f"Wavelight {core.__version__}",
            "box",
            2,
        )
        assert made["settings"].keys() >= set(FIELDS["RenderSettings"].split())
        assert made["camera"].keys() >= set(FIELDS["Camera"].split())
