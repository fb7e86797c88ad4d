"""Files as users export them, and caustics against Mitsuba's light tracer."""

import json
from dataclasses import replace

import pytest

from core import load_scene
from core.formats.images import read_linear_image
from core.scene import Environment, Sky
from tests.integrator.caustics.rigs import WHITE
from tests.stage import assert_same_picture, render

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]

ENVIRONMENTS = {"none": Environment(), "sky": Environment(Sky()), "white.exr": Environment(WHITE)}


@pytest.mark.parametrize(
    "name",
    [
        "lamp_in_glass",
        "sun_through_pane",
        "sky_through_pane",
        "nearly_smooth_pane",
        "sun_disc_through_pane",
        "pool",
        "glass_depth",
    ],
)
def test_a_case_of_glass_has_its_mean_and_little_noise(name, test_data):
    cases = json.loads((test_data / "cases/cases.json").read_text())
    (case,) = (case for case in cases if case["group"] == "glass" and f"/{name}." in case["file"])
    flags = {"--res": "32x32", "--spp": "64"} | dict(
        zip(case["flags"][::2], case["flags"][1::2], strict=True)
    )
    scene = load_scene(test_data / "cases" / case["file"])
    if "--env" in flags:
        scene = replace(scene, environment=ENVIRONMENTS[flags["--env"]])

    resolution = tuple(map(int, flags["--res"].split("x")))
    image = render(scene, resolution=resolution, spp=int(flags["--spp"])).mean(axis=2)
    assert image.mean() == pytest.approx(case["mean"], rel=case.get("within", 0.03))
    assert image.std() / image.mean() <= case.get("noise", 0.05)


@pytest.mark.parametrize("name", ["ball_caustic", "mirror_caustic"])
def test_a_caustic_is_the_light_tracers(name, test_data):
    image = render(load_scene(test_data / f"references/hard/{name}.json"), spp=512)
    assert_same_picture(image, read_linear_image(test_data / f"references/hard/{name}.exr"), 2, 6)


@pytest.mark.parametrize(("name", "resolution", "depth"), [("ajar", (160, 90), 13), ("bidir", (128, 128), 8)])
@pytest.mark.parametrize("guiding", [False, True])
def test_photons_and_guiding_keep_the_image_of_hard_light(name, resolution, depth, guiding, arch, test_data):
    if arch == "cpu":
        pytest.skip("it takes hundreds of millions of paths")
    scene = load_scene(test_data / f"assets/formats/gltf/veach-{name}/veach_{name}.gltf")
    scene = replace(scene, environment=Environment())
    image = render(scene, resolution=resolution, depth=depth, guiding=guiding, spp=2**15)
    assert_same_picture(image, read_linear_image(test_data / f"references/hard/veach_{name}.exr"))
