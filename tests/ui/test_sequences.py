"""Sequences and video from the command line and from Python."""

import errno
import json
import random
import shutil
import signal
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import wavelight as wl
from core.formats.images import read_channels
from core.formats.video import VideoWriter
from core.sequence.frame_image import FrameImage
from core.sequence.frame_renderer import FrameRenderer
from core.sequence.output import WRITERS
from tests.sequence.reading import decoded, names, pictures
from tests.stage import QUAD, scene_of
from tests.ui.processes import PATIENCE, running

SMALL = ["--res", "16x12", "--spp", 2]


def slide(name, start, end):
    return {"OBJECT": name, "PROPERTY": "translation", "TIMES": [0, 0.5], "VALUES": [start, end]}


@pytest.fixture
def moving(edited_box):
    """The box for half a second, in which the camera, the lamp and the glass ball move."""
    tracks = [
        {"PROPERTY": "eye", "TIMES": [0, 0.5], "VALUES": [[0, 2, 7.4], [1, 2, 7]]},
        slide("cube 5", [0, 3.96, 0], [1, 3.5, 0]),
        slide("sphere 8", [0.1, 0.56, 1], [-1, 1, 1]),
    ]
    return edited_box(lambda content: content.update(Animation={"CLIPS": [{"TRACKS": tracks}]}))


@pytest.fixture
def rendered(monkeypatch):
    """Lists the numbers of the frames that get rendered."""
    numbers, step = [], FrameRenderer.step

    def listing(source):
        images = step(source)
        numbers.extend(image.number for image in images)
        return images

    monkeypatch.setattr(FrameRenderer, "step", listing)
    return numbers


def test_a_frame_is_the_still_of_its_time(render, moving):
    outcome = render(moving, "--frames", "2-3", "--fps", 10, "--at", 0.1, "--out", "a.###.png")
    assert (outcome.status, outcome.out) == (0, "Saved a.###.png (2 frames)\n")
    render(moving, "--at", 0.4, "--out", "still.png")
    assert "is animated" in render(moving, "--out", "rest.png").err
    still, rest = (np.asarray(Image.open(name), int) for name in ("still.png", "rest.png"))
    np.testing.assert_allclose(pictures("a.###.png")[1], still, atol=1)
    assert abs(still - rest).mean() > 5
    assert names() == ["a.002.png", "a.003.png", "edited.json", "rest.png", "still.png"]


def test_an_exr_has_the_layers_of_a_still(render, moving):
    layers = ["--aovs", "--transparent", "--denoise"]
    render(moving, *layers, "--frames", "6-6", "--out", "a.#.exr")
    render(moving, *layers, "--at", 0.25, "--out", "still.exr")
    frame, still = (read_channels(Path(name))[0] for name in ("a.6.exr", "still.exr"))
    assert frame.keys() == still.keys()
    for name, plane in still.items():
        np.testing.assert_allclose(frame[name], plane, rtol=1e-3, atol=1e-5, err_msg=name)


def test_frames_are_not_guided_where_that_would_make_them_flicker(job_for, edited_box):
    tracks = [slide("sphere 8", [0.1, 0.56, 1], [-1, 1, 1])]
    guided = {"Animation": {"CLIPS": [{"TRACKS": tracks}]}, "Settings": {"GUIDING": True}}
    scene = edited_box(lambda content: content.update(guided))

    def is_guided(*flags):
        return job_for(scene, "--frames", 1, *flags).sequence.settings.guiding

    assert not is_guided()
    assert is_guided("--guiding")
    assert is_guided("--turntable", 2)
    assert not is_guided("--turntable", 2, "--clamp", 10)
    assert not is_guided("--turntable", 2, "--no-guiding")


def test_flags_and_the_scene_decide_the_frames(job_for, moving, box, edited_box):
    def frames(*arguments):
        return (sequence := job_for(*arguments).sequence) and sequence.frames

    assert frames(moving, "--out", "a.mp4") == frames(moving, "--out", "a.####.png") == range(12)
    assert frames(moving, "--out", "a.mp4", "--at", 0.25, "--fps", 30) == range(8)
    assert frames(box, "--turntable", 2, "--headless") == frames(box, "--frames", 48) == range(48)
    stated = edited_box(lambda content: content.update(Animation={"FPS": 30, "FRAMES": [30, 59]}), "b.json")
    assert frames(stated, "--out", "a.mp4") == range(30, 60)
    assert frames(stated, "--out", "a.mp4", "--fps", 60) == range(60, 120)
    for still in ([moving, "--out", "take#2.png"], [box, "--out", "a.####.png"]):
        assert frames(*still, "--headless") is None


def test_camera_flags_overrule_a_path(job_for, moving):
    assert job_for(moving, "--at", 1).scene.camera.eye == (1, 2, 7)
    assert job_for(moving, "--at", 1, "--camera", 0).scene.camera.eye == (0, 2, 7.4)
    assert job_for(moving, "--at", 1, "--turntable", 2).scene.camera.eye == pytest.approx((0, 2, -7.5))


class Killed(BaseException):
    pass


@pytest.mark.parametrize("name", ["a.##.png", "a.mp4"])
def test_a_job_that_is_killed_at_random_moments_equals_the_single_run(
    render, moving, rendered, monkeypatch, name
):
    """A kill cuts one write short, and lets none through after it."""
    flags = [moving, "--no-caustics", "--frames", 8, "--fps", 16, "--out"]
    render(*flags, f"single/{name}")
    rng, write = random.Random(0), FrameImage.write
    whole, writes_left = [], 0

    def write_until_killed(image, path, identity):
        nonlocal writes_left
        writes_left -= 1
        is_killed = writes_left < 0
        write(image, path, identity)
        if is_killed:
            path.write_bytes(path.read_bytes()[: rng.randrange(200)])
            raise Killed
        whole.append(image.number)

    monkeypatch.setattr(FrameImage, "write", write_until_killed)
    for _ in range(20):
        writes_left, before = rng.randrange(4), set(whole)
        rendered.clear()
        try:
            assert render(*flags, f"resumed/{name}").status == 0
            break
        except Killed:
            assert not Path("resumed", name).exists()
        finally:
            assert before.isdisjoint(rendered)
    assert sorted(whole) == list(range(8))
    assert names("resumed") == names("single")
    read = decoded if name == "a.mp4" else pictures
    np.testing.assert_allclose(read(f"resumed/{name}"), read(f"single/{name}"), atol=1)

    rendered.clear()
    assert "8 frames already" in render(*flags, f"resumed/{name}").err
    assert not rendered


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
def test_a_process_that_is_killed_loses_no_frame(render, moving, rendered, arch):
    flags = [moving, *SMALL, "--no-caustics", "--frames", 60, "--fps", 120, "--out"]
    with running(*flags, "killed/a.mp4", "--arch", arch) as process:
        deadline = time.monotonic() + PATIENCE
        while len(list(Path().glob("killed/*/frame.*.png"))) < 3:
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.002)
        process.kill()
        assert process.wait() == -signal.SIGKILL
    kept = {int(path.stem[-4:]) for path in Path().glob("killed/*/frame.*.png")}
    assert render(*flags, "killed/a.mp4").status == 0
    assert sorted([*kept, *rendered]) == list(range(60))
    assert names("killed") == ["a.mp4"]
    render(*flags, "single.mp4")
    assert abs(decoded("killed/a.mp4") - decoded("single.mp4")).mean() < 0.5


def test_a_run_ends_when_another_has_finished_its_video(moving, rendered, arch):
    scene = wl.load_scene(moving)
    settings = replace(scene.settings, resolution=(16, 12), spp=1, caustics=False)
    run = partial(wl.render_sequence, scene, "a.mp4", settings, frames=20, arch=arch)
    run(progress=lambda _: Path("a.mp4").exists() or run())
    assert len(rendered) <= 20 + WRITERS + 2  # It notices when a write has failed.
    assert (names(), len(decoded("a.mp4"))) == (["a.mp4", "edited.json"], 20)


def test_ctrl_c_and_the_time_limit_keep_the_frames(render, moving, rendered, at_sample):
    flags = [moving, "--frames", 3, "--out", "a.mp4"]
    outcome = render(*flags, "--time", 1e-9)
    assert (outcome.status, outcome.out, rendered) == (0, "", [0])
    at_sample(1, lambda: signal.raise_signal(signal.SIGINT))
    outcome = render(*flags)
    assert outcome.status == 1 and "the same command renders the rest" in outcome.err
    assert render(*flags).status == 0
    assert rendered == [0, 1, 2] and len(decoded("a.mp4")) == 3


def test_another_jobs_frames_are_put_aside_and_come_back(render, moving, rendered):
    Image.new("RGB", (2, 2)).save("a.7.png")
    render(moving, "--frames", 3, "--out", "a.#.png")
    first = pictures("a.#.png")
    outcome = render(moving, "--frames", 1, "--out", "a.#.png", "--seed", 1)
    assert "differs in seed" in outcome.err
    assert len(pictures("a.#.png")) == 1 and (pictures("a.#.png")[0] != first[0]).any()
    rendered.clear()
    render(moving, "--frames", 4, "--out", "a.#.png")
    assert rendered == [3]
    np.testing.assert_array_equal(pictures("a.#.png")[:3], first)
    assert sorted(path.name for path in Path().glob("*.frames/*")) == ["a.0.png", "a.7.png"]


def test_all_that_a_frame_depends_on_makes_another_job_and_nothing_else(job_for, moving):
    def identity(*flags):
        return json.dumps(job_for(moving, "--out", "a.mp4", *flags).sequence.identity)

    others = "--spp 3, --fps 25, --at 0.1, --shutter 0.5, --quick, --turntable 1, --turntable 2, --stops 1"
    identities = [identity(), *(identity(*flags.split()) for flags in others.split(", "))]
    assert identity("--frames", "3-5", "--sort", "--bvh", "lbvh") == identities[0]
    moving.write_text(moving.read_text().replace("[-1, 1, 1]", "[-1, 1, 1.1]"))
    assert len({*identities, identity()}) == len(identities) + 1


def test_an_object_that_shows_only_later_is_part_of_the_job(job_for, edited_box):
    def identity(material):
        def edit(content):
            content["Objects"].append(
                {"TYPE": "cube", "NAME": "late", "MATERIAL": material, "VISIBLE": False}
            )
            appearing = {"OBJECT": "late", "PROPERTY": "visible", "TIMES": [0, 1], "VALUES": [0, 1]}
            content["Animation"] = {"CLIPS": [{"TRACKS": [appearing]}]}

        sequence = job_for(edited_box(edit), "--out", "a.mp4").sequence
        assert len(sequence.scene_of(23).objects) == len(sequence.scene.objects) + 1
        return sequence.identity

    assert identity("red") == identity("red") != identity("green")


def test_a_video_from_python_shows_what_its_pngs_do_at_an_even_size(moving, arch, caplog, capsys):
    caplog.set_level("INFO")
    scene, settings = wl.load_scene(moving), wl.RenderSettings(resolution=(15, 11), spp=2, denoise=True)
    wl.render_sequence(scene, "a.mp4", settings, frames=2, arch=arch, progress=True)
    assert "even sides, so it is 16x12" in caplog.text and "100%  2 frames" in capsys.readouterr().err
    wl.render_sequence(scene, "a.#.png", settings.adjusted(resolution=(16, 12)), frames=2, arch=arch)
    np.testing.assert_allclose(
        decoded("a.mp4").mean(axis=(1, 2)), pictures("a.#.png").mean(axis=(1, 2)), atol=3
    )


def test_what_stands_still_does_not_flicker_when_it_is_denoised(render, edited_box):
    """Frames with seeds of their own show how much it could."""
    tracks = [slide("sphere 7", [1, 0.65, -0.6], [1, 0.75, -0.6])]
    scene = edited_box(lambda content: content.update(Animation={"CLIPS": [{"TRACKS": tracks}]}))
    flags = [scene, "--res", "48x48", "--spp", 4, "--denoise", "--no-caustics"]
    render(*flags, "--frames", "5-6", "--out", "a.#.png")
    render(*flags, "--frames", "6-6", "--out", "b.#.png", "--seed", 1)
    (first, second), (reseeded,) = pictures("a.#.png"), pictures("b.#.png")
    assert 0 < abs(second - first).mean() < 0.25 * abs(reseeded - first).mean()


def test_quick_frames_look_like_the_others(render, moving):
    flags = [moving, "--res", "32x24", "--frames", "11-12", "--spp", 64]
    render(*flags, "--quick", "--out", "quick.##.png")
    render(*flags, "--denoise", "--out", "full.##.png")
    render(*flags, "--denoise", "--frames", 1, "--out", "start.##.png")
    quick, full, start = (pictures(f"{name}.##.png") for name in ("quick", "full", "start"))
    assert abs(quick - full).mean() < 0.5 * abs(start - full).mean()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--frames 0", "empty range"),
        ("--frames 5-4", "empty range"),
        ("--frames 1.5", "a range like 10-20"),
        ("--frames 2000000", "within 0 to 999,999"),
        ("--frames 2 --out a.png", "a.####.png"),
        ("--frames 2 --out a.##.jpg", "a.####.png"),
        ("--out a.mp4 --at 1", "has ended by then"),
        ("--out a.mp4 --animation Walk", "no clip 'Walk'"),
        ("--out a.mp4 --fps 0", "--fps: the frame rate"),
        ("--out a.mp4 --fps nan", "--fps: the frame rate"),
        ("--at inf", "--at"),
        ("--shutter 2", "--shutter"),
        ("--turntable 0", "--turntable"),
        ("--turntable inf", "--turntable"),
        ("--quick --out a.##.exr", "cannot be EXR"),
        ("--quick --cluster 2", "--quick cannot"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(render, moving, flags, cause):
    outcome = render(moving, *flags.split())
    assert outcome.status == 2 and cause in outcome.err and "Starting" not in outcome.err
    assert names() == ["edited.json"]


def test_a_scene_without_animation_and_a_missing_encoder_are_said_at_once(render, box, moving, monkeypatch):
    assert "has no animation" in render(box, "--out", "a.mp4").err
    monkeypatch.setattr(av, "codecs_available", set())
    assert "needs the encoder libx264" in render(moving, "--out", "a.mp4").err
    monkeypatch.setitem(sys.modules, "av", None)
    outcome = render(moving, "--out", "a.mp4")
    assert outcome.status == 2 and "Starting" not in outcome.err
    assert 'extra "video": `pip install av`' in outcome.err


def test_a_file_that_the_scene_reads_is_not_put_aside(render, moving):
    Image.new("RGB", (8, 4)).save("a.1.png")
    outcome = render(moving, "--env", "a.1.png", "--frames", 1, "--out", "a.#.png")
    assert outcome.status == 2 and "a file that the scene reads" in outcome.err


def test_a_full_disk_is_foreseen_and_named_and_costs_no_frame(render, moving, rendered, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _, real=shutil.disk_usage: real(".")._replace(free=100))
        full.setattr(VideoWriter, "finish", fail)
        outcome = render(moving, "--frames", 3, "--out", "a.mp4")
    assert outcome.status == 1 and "cannot write a.mp4: No space left on device" in outcome.err
    assert outcome.err.index("MB are free") < outcome.err.index("Rendering")
    assert render(moving, "--frames", 3, "--out", "a.mp4").status == 0
    assert rendered == [0, 1, 2]


def test_frames_whose_textures_were_shrunk_differently_do_not_mix():
    paint = wl.Material(base_color_texture=wl.Texture(np.zeros((2048, 2048, 4), np.uint8)))
    scene = scene_of(wl.SceneObject(QUAD, paint), environment=wl.Environment(1.0))
    tight = wl.RenderSettings(resolution=(8, 8), spp=1, memory=12)
    wl.render_sequence(scene, "a.#.png", tight, frames=1)
    with pytest.raises(OSError, match="gave its textures other sizes"):
        wl.render_sequence(scene, "a.#.png", replace(tight, memory=100), frames=2)
    assert names() == ["a.0.png"]
    wl.render_sequence(scene, "a.#.png", tight, frames=2)
    assert names() == ["a.0.png", "a.1.png"]
