"""Writing frames and video, which needs no renderer."""

import contextlib
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from threading import Barrier

import av
import numpy as np
import pytest

from core.sequence.frame_files import Pattern
from core.sequence.frame_image import FrameImage
from core.sequence.output import ImageOutput, VideoOutput
from tests.full_disk import full_disk
from tests.open_files import OpenFiles
from tests.sequence.reading import decoded, names, pictures


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def flat_frame(number, level=0):
    return FrameImage(number, dict.fromkeys("RGB", np.full((4, 4), level, np.uint8)), {})


def complete(output, image):
    for number in output.missing:
        output.add(image(number))
    while not output.finish():
        pass
    output.close()


def test_a_job_whose_names_another_has_taken_stops_and_keeps_its_frames():
    pattern = Pattern.of(Path("a.#.png"))
    first = ImageOutput(pattern, {"seed": "1"}, range(2))
    first.files.write(flat_frame(0, level=1))
    complete(ImageOutput(pattern, {"seed": "2"}, range(1)), flat_frame)
    with pytest.raises(OSError, match="another job has taken these names"):
        first.files.write(flat_frame(1, level=1))
    assert pictures("a.#.png").max() == 0
    assert ImageOutput(pattern, {"seed": "1"}, range(2)).missing == []


def test_frames_reach_their_folder_while_the_compiler_is_in_another():
    output = ImageOutput(Pattern.of(Path("a.#.png")), {}, range(2))
    Path("compiling").mkdir()
    with contextlib.chdir("compiling"):
        complete(output, flat_frame)
    assert names() == ["a.0.png", "a.1.png", "compiling"]


def test_another_jobs_video_is_kept():
    for level in (0, 255):
        output = VideoOutput(Path("a.mp4"), {"level": str(level)}, range(1), (4, 4), 24)
        complete(output, lambda number, level=level: flat_frame(number, level))
    assert (decoded("a.old.mp4").max(), decoded("a.mp4").min()) == (0, 255)


@pytest.mark.parametrize(("fps", "rate"), [(24, 24), (29.97, Fraction(30000, 1001)), (12.5, 12.5)])
def test_a_video_has_its_frames_rate_and_colours(fps, rate):
    patches = np.random.default_rng(0).integers(0, 256, (5, 4, 6, 3), np.uint8)
    patches[0, 0, :5] = [(0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)]

    def image(number):
        pixels = patches[number].repeat(32, axis=0).repeat(32, axis=1)
        return FrameImage(number, dict(zip("RGB", np.moveaxis(pixels, -1, 0), strict=True)), {})

    complete(VideoOutput(Path("a.mp4"), {}, range(5), (192, 128), fps), image)
    with av.open("a.mp4") as file:
        (stream,) = file.streams
        tags = stream.codec_context
        assert (stream.frames, stream.average_rate, tags.pix_fmt) == (5, rate, "yuv420p")
        assert (tags.colorspace, tags.color_primaries, tags.color_trc, tags.color_range) == (1, 1, 13, 1)
        planes = np.array([frame.to_ndarray() for frame in file.decode(stream)], float)

    # Decode by BT.709's own arithmetic, and as FFmpeg does from the tags.
    luma = (planes[:, 16:128:32, 16::32] - 16) / 219
    blue, red = (planes[:, 128:].reshape(5, 2, 64, 96)[..., 8::16, 8::16].swapaxes(0, 1) - 128) / 224
    exact = np.stack([luma + 1.5748 * red, luma - 0.1873 * blue - 0.4681 * red, luma + 1.8556 * blue], -1)
    assert abs(255 * exact.clip(0, 1) - patches).max() <= 3
    assert abs(decoded("a.mp4")[:, 16::32, 16::32] - patches).max() <= 3


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on the size of files")
@pytest.mark.parametrize("name", ["a.#.png", "a.#.exr"])
def test_a_frame_that_is_cut_short_never_gets_its_name(name):
    noise = np.random.default_rng(0).integers(0, 256, (16, 16), np.uint8)
    image = FrameImage(0, dict.fromkeys("RGB", noise if name.endswith("png") else noise / np.float32(7)), {})
    output = ImageOutput(Pattern.of(Path(name)), {}, range(1))
    with full_disk(600), pytest.raises(OSError, match=r"cannot write .*a\.0.*full disk"):
        output.files.write(image)
    assert names() == []


def test_a_frame_waits_for_a_virus_scanner(monkeypatch):
    OpenFiles(monkeypatch).hold(".partial-*.png", seconds=1)
    complete(ImageOutput(Pattern.of(Path("a.#.png")), {}, range(1)), flat_frame)
    assert names() == ["a.0.png"]


def test_an_earlier_frame_that_stays_open_is_named_and_not_copied(monkeypatch):
    pattern = Pattern.of(Path("a.#.png"))
    complete(ImageOutput(pattern, {"seed": "1"}, range(1)), flat_frame)
    OpenFiles(monkeypatch).hold("a.0.png")
    with pytest.raises(OSError, match=r"Another program has it open.*a\.0\.png"):
        ImageOutput(pattern, {"seed": "2"}, range(1))
    assert list(Path().rglob("*.png")) == [Path("a.0.png")]


def test_a_video_that_a_player_has_open_is_named_and_costs_no_frame(monkeypatch):
    def output():
        return contextlib.closing(VideoOutput(Path("a.mp4"), {}, range(2), (4, 4), 24))

    Path("a.mp4").write_text("old")
    player = OpenFiles(monkeypatch)
    player.hold("a.mp4")
    with output() as first, pytest.raises(OSError, match=r"cannot write a\.mp4: Another program has it open"):
        complete(first, flat_frame)
    player.close()
    with output() as second:
        assert second.missing == []
        complete(second, flat_frame)
    assert (names(), len(decoded("a.mp4"))) == (["a.mp4", "a.old.mp4"], 2)


def test_parts_of_a_job_that_start_together_put_the_earlier_frames_aside_once():
    def start(part):
        together.wait()
        return ImageOutput(pattern, {"seed": "2"}, range(part, part + 1)).missing

    pattern, together = Pattern.of(Path("a.##.png")), Barrier(4)
    complete(ImageOutput(pattern, {"seed": "1"}, range(40)), flat_frame)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [[0], [1], [2], [3]]
    [aside] = names()
    assert len(names(aside)) == 40


def test_a_run_that_dies_spoils_no_frame_that_its_twin_is_writing(monkeypatch):
    """The same command runs twice at once."""
    write, pattern = FrameImage.write, Pattern.of(Path("a.#.png"))
    first, twin = (ImageOutput(pattern, {}, range(1)) for _ in range(2))

    def die_halfway(image, path, identity):
        path.write_bytes(b"\x89PNG")
        raise KeyboardInterrupt

    def write_beside_the_twin(image, path, identity):
        write(image, path, identity)
        monkeypatch.setattr(FrameImage, "write", die_halfway)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "unlink", lambda *_: None)  # A killed process tidies nothing.
            twin.files.write(image)

    monkeypatch.setattr(FrameImage, "write", write_beside_the_twin)
    complete(first, lambda number: flat_frame(number, level=7))
    assert names() == ["a.0.png"]
    assert pictures("a.#.png").min() == 7


def test_a_frame_is_done_when_a_twin_has_finished_it_first(monkeypatch):
    write, pattern = FrameImage.write, Pattern.of(Path("a.#.png"))
    first, twin = (ImageOutput(pattern, {}, range(1)) for _ in range(2))

    def be_overtaken(image, path, identity):
        write(image, path, identity)
        monkeypatch.setattr(FrameImage, "write", write)
        complete(twin, flat_frame)

    monkeypatch.setattr(FrameImage, "write", be_overtaken)
    complete(first, flat_frame)
    assert names() == ["a.0.png"]


@pytest.mark.parametrize("frames_of_the_twin", [0, 30, 40])
def test_two_runs_of_one_video_at_once_leave_it_whole(frames_of_the_twin):
    def image(number):
        noise = np.random.default_rng(number).integers(0, 256, (128, 128), np.uint8)
        return FrameImage(number, dict.fromkeys("RGB", noise), {})

    def output(name):
        return VideoOutput(Path(name), {}, range(40), (128, 128), 24)

    def add(output, numbers):
        for number in numbers:
            output.add(image(number))
        wait(output._encoding)

    complete(output("alone.mp4"), image)
    first = output("a.mp4")
    add(first, range(30))
    twin = output("a.mp4")
    add(twin, [number for number in twin.missing if number < frames_of_the_twin])
    first.missing = range(30, 40)
    complete(first, image)
    twin.missing = [number for number in twin.missing if number >= frames_of_the_twin]
    assert np.array_equal(decoded("a.mp4"), decoded("alone.mp4"))
    complete(twin, image)
    assert np.array_equal(decoded("a.mp4"), decoded("alone.mp4"))
    assert names() == ["a.mp4", "alone.mp4"]


@pytest.mark.parametrize("number", [0, 1])
def test_runs_that_start_together_mix_no_sizes_of_textures(number):
    first, second = (ImageOutput(Pattern.of(Path("a.#.png")), {}, range(2)) for _ in range(2))
    first.files.write(replace(flat_frame(0, level=1), shrinking={"1": ""}))
    with pytest.raises(OSError, match="gave its textures other sizes"):
        second.files.write(replace(flat_frame(number, level=2), shrinking={"1": "halved"}))
    assert (names(), pictures("a.#.png").max()) == (["a.0.png"], 1)
