"""Bad input gets a short error and status 2, before any rendering."""

from pathlib import Path

import pytest

TOO_LONG = "x" * 300


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("error: ")
    assert len(outcome.err.splitlines()) <= 2
    for word in words:
        assert word in outcome.err
    assert not Path("renders").exists()


@pytest.mark.parametrize("name", ["missing.json", "missing.glb", "[bold]100%s :smile: ##.gltf", "model.max"])
def test_a_missing_or_foreign_file_is_named_as_written(render, name):
    assert_refused(render(name), name)


def test_an_unknown_name_lists_the_built_in_scenes(render, job_for):
    assert_refused(render("nowhere"), "nowhere", job_for().source)


@pytest.mark.parametrize("name", ["scene.json", "scene.gltf", "scene.glb"])
@pytest.mark.parametrize("content", [b"", b'{"Camera": {', b"[]", b"glTF\x02\0\0\0\xff\xff"])
def test_a_malformed_file(render, name, content):
    Path(name).write_bytes(content)
    assert_refused(render(name), name)


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        (lambda d: d["Camera"].update(EYE=d["Camera"]["LOOKAT"]), "Camera"),
        (lambda d: d["Objects"][2].update(SCALE=[1, 0, 1]), "SCALE"),
        (lambda d: d["Materials"]["glass"].update(IOR=0), "IOR"),
        (lambda d: d["Materials"]["red"].update(RGB=[-0.5, 0, 0]), "red"),
    ],
)
def test_an_impossible_value_names_the_file_and_the_place(render, edited_box, edit, place):
    assert_refused(render(edited_box(edit)), "edited.json", place)


@pytest.mark.parametrize(
    "arguments",
    [
        "--spp 0",
        "--spp many",
        "--res 0x0",
        "--res 100",
        "--res 99999x1",
        "--depth 0",
        "--seed -1",
        "--wave-size 0",
        "--light-scale -1",
        "--light-scale nan",
        "--time 0",
        "--time nan",
        "--exposure nan",
        "--tonemap sepia",
        "--bvh oak",
        "--arch abacus",
        "--camera 99",
        "--camera nobody",
        "--fovy 180",
        "--lens fisheye",
        "--aperture -1",
        "--focus 0",
        "--env missing.hdr",
        "--env-strength -1",
        "--env-rotation inf",
        "--out image.gif",
        "--out",
        "--no-such-flag",
    ],
)
def test_a_bad_flag_is_named(render, box, arguments):
    assert_refused(render(box, *arguments.split()), arguments.split()[0])


def test_bad_input_opens_no_window(wavelight, box):
    assert_refused(wavelight(box, "--spp", 0), "--spp")


@pytest.mark.parametrize("flag", ["--out", "--stats", "--timing"])
@pytest.mark.parametrize(
    "path", ["file/below/it.png", "folder.png", f"{TOO_LONG}.png", f"new/{TOO_LONG}.png"]
)
def test_an_unwritable_output(render, box, flag, path):
    Path("file").touch()
    Path("folder.png").mkdir()
    assert_refused(render(box, flag, path), flag, path)


def test_an_unwritable_default_folder(render, box):
    Path("renders").touch()
    outcome = render(box)
    Path("renders").unlink()
    assert_refused(outcome, "renders", "--out")


def test_two_outputs_in_one_file(render, box):
    assert_refused(render(box, "--stats", "report", "--timing", "./report"), "--stats", "--timing")


def test_an_output_never_replaces_the_scene(render, edited_box):
    scene = edited_box(lambda document: None)
    assert_refused(render(scene, "--stats", scene), "--stats", "SCENE")
