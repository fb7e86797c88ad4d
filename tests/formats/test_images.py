import subprocess
import sys

import numpy as np
import OpenImageIO
import pytest
from PIL import Image

from core.errors import SceneError
from core.formats.atomic import write_atomically
from core.formats.images import load_environment_map, read_linear_image, write_image

PIXELS = np.random.default_rng(0).uniform(0.5, 1, (5, 12, 3)).astype(np.float32) * 1000


def write_exr(path, pixels, channels):
    image = OpenImageIO.ImageBuf(np.asarray(pixels, np.float32))
    image.specmod().channelnames = tuple(channels)
    assert image.write(str(path))
    return path


def test_exr_is_float32_rgb_and_exact(tmp_path):
    path = tmp_path / "größe ❤.EXR"
    write_image(path, PIXELS.astype(float)[:, ::-1])
    spec = OpenImageIO.ImageBuf(str(path)).nativespec()
    assert (spec.channelnames, str(spec.format)) == (("R", "G", "B"), "float")
    np.testing.assert_array_equal(read_linear_image(path), PIXELS[:, ::-1], strict=True)


def test_hdr_keeps_values_above_one_to_its_eight_bits(tmp_path):
    write_image(tmp_path / "a.hdr", PIXELS)
    np.testing.assert_allclose(read_linear_image(tmp_path / "a.hdr"), PIXELS, rtol=0.01)


def test_hdr_written_byte_by_byte_reads_with_row_zero_on_top(tmp_path):
    path = tmp_path / "a.hdr"
    texels = bytes([128, 64, 32, 129, 32, 64, 128, 133])  # Each mantissa is times 2^(exponent − 136).
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n" + texels)
    np.testing.assert_allclose(read_linear_image(path), [[(1, 0.5, 0.25)], [(4, 8, 16)]], rtol=0.02)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    ("name", "kind", "tolerance"), [("a.png", "PNG", 0), ("a.jpg", "JPEG", 3), ("a.JPEG", "JPEG", 3)]
)
def test_display_formats_keep_their_bytes(tmp_path, name, kind, tolerance, channels):
    pixels = np.full((8, 16, 4), (200, 100, 50, 128), np.uint8)[..., :channels]
    write_image(tmp_path / name, pixels)
    with Image.open(tmp_path / name) as image:
        assert image.format == kind
        np.testing.assert_allclose(np.asarray(image, float)[..., :3], pixels[..., :3], atol=tolerance)


@pytest.mark.parametrize(
    ("name", "pixels", "error"),
    [
        ("a.png", PIXELS, ValueError),
        ("a.exr", PIXELS.astype(np.uint8), ValueError),
        ("a.exr", PIXELS[..., 0], ValueError),
        ("a.tiff", PIXELS, SceneError),
        ("missing/a.exr", PIXELS, OSError),
        ("missing/a.hdr", PIXELS, OSError),
        ("missing/a.png", PIXELS.astype(np.uint8), OSError),
    ],
)
def test_failed_write_leaves_nothing(tmp_path, name, pixels, error):
    with pytest.raises(error):
        write_image(tmp_path / name, pixels)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("channels", "expected"), [("Y", (1, 1, 1)), ("RGBA", (1, 2, 3)), ("ABGR", (4, 3, 2))]
)
def test_channels_are_found_by_name(tmp_path, channels, expected):
    path = write_exr(tmp_path / "a.exr", [[range(1, len(channels) + 1)]], channels)
    np.testing.assert_array_equal(read_linear_image(path), [[expected]])


def test_bad_texels_of_an_environment_are_repaired_with_a_warning(tmp_path, caplog):
    path = write_exr(tmp_path / "a.exr", [[(1, 7, 2), (np.nan, -1, 3), (np.inf, -np.inf, 4)]], "RGB")
    np.testing.assert_array_equal(load_environment_map(path).pixels, [[(1, 7, 2), (0, 0, 3), (7, 0, 4)]])
    assert caplog.messages == [f"{path}: repaired 2 negative or non-finite texels"]


@pytest.mark.parametrize("suffix", [".exr", ".hdr"])
@pytest.mark.parametrize("share", [0, 0.05, 0.7])
def test_truncated_image_is_one_line_that_names_it(tmp_path, suffix, share, capfd):
    path = tmp_path / f"sky{suffix}"
    write_image(path, PIXELS)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(SceneError, match=rf"sky\{suffix}: not a readable image[^\n]*$"):
        load_environment_map(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("name", "cause"), [("a.hdr", "no such file"), ("a.txt", ".exr, .hdr")])
def test_environment_must_be_an_existing_image(tmp_path, name, cause):
    with pytest.raises(SceneError, match=cause):
        load_environment_map(tmp_path / name)


def test_hdr_and_exr_of_one_panorama_agree(test_data):
    hdr, exr = (read_linear_image(test_data / f"assets/hdri/venice_sunset_1k.{s}") for s in ("hdr", "exr"))
    assert np.abs(hdr - exr).mean() < 0.01 * hdr.mean()


def test_atomic_write_replaces_the_file_only_at_the_end(tmp_path):
    path = tmp_path / "stats.json"
    path.write_text("old")
    with write_atomically(path) as temporary:
        temporary.write_text("new")
        assert (temporary.parent, temporary.suffix, path.read_text()) == (tmp_path, ".json", "old")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


REPLACER = """
import itertools, pathlib, sys, time
path, *versions = map(pathlib.Path, sys.argv[1:])
print(flush=True)
for data in itertools.cycle([version.read_bytes() for version in versions]):
    path.with_suffix(".draft").write_bytes(data)
    path.with_suffix(".draft").replace(path)
    time.sleep(0.001)  # No render saves more often.
"""


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_an_image_that_is_being_replaced_is_read_as_one_whole_version(tmp_path):
    rng = np.random.default_rng(0)
    versions = {rows: rng.random((rows, 4, 3), np.float32) for rows in range(200, 0, -1)}  # Each is smaller.
    for rows, pixels in versions.items():
        write_image(tmp_path / f"{rows}.exr", pixels)
    command = [sys.executable, "-c", REPLACER, "1.exr", *(f"{rows}.exr" for rows in versions)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as replacer:
        try:
            replacer.stdout.readline()
            images = [read_linear_image(tmp_path / "1.exr") for _ in range(2000)]
        finally:
            replacer.kill()
    assert all(np.array_equal(image, versions[len(image)]) for image in images)


def test_interrupted_atomic_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "stats.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as temporary:
        temporary.write_text("ne")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def write_tagged_exr(path, pixels, names="RGB", window=None, **attributes):
    """`window` is the display window's x, y, width and height."""
    pixels = np.asarray(pixels, np.float32)
    spec = OpenImageIO.ImageSpec(pixels.shape[1], pixels.shape[0], len(names), "float")
    spec.channelnames = tuple(names)
    if window:
        spec.full_x, spec.full_y, spec.full_width, spec.full_height = window
    for name, value in attributes.items():
        spec.attribute(name, *(["float[8]"] if isinstance(value, tuple) else []), value)
    file = OpenImageIO.ImageOutput.create(str(path))
    assert file.open(str(path), spec)
    assert file.write_image(pixels)
    file.close()
    return path


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_an_8_bit_panorama_is_srgb(tmp_path, suffix):
    Image.new("RGB", (8, 4), (231, 170, 124)).save(path := tmp_path / f"a{suffix}")
    assert load_environment_map(path).pixels.mean((0, 1)) == pytest.approx((0.8, 0.4, 0.2), abs=0.01)


def test_the_combined_layer_is_the_picture(tmp_path):
    names = [f"View.{layer}.{channel}" for layer in ("AO", "Combined", "Emit") for channel in "RGB"]
    path = write_tagged_exr(tmp_path / "a.exr", [[range(9)]], names)
    assert load_environment_map(path).pixels.tolist() == [[[3, 4, 5]]]


@pytest.mark.parametrize(
    ("red", "attributes"),  # Rec.709's red, from the published matrices.
    [
        (
            (0.4397, 0.0898, 0.0175),
            {"chromaticities": (0.7347, 0.2653, 0, 1, 1e-4, -0.077, 0.32168, 0.33767)},
        ),
        ((0.6131, 0.0702, 0.0206), {"colorInteropID": "lin_ap1_scene"}),
        ((0.6274, 0.0691, 0.0164), {"colorInteropID": "lin_rec2020_scene"}),
    ],
)
def test_other_primaries_become_rec709(tmp_path, caplog, red, attributes):
    path = write_tagged_exr(tmp_path / "a.exr", [[red, (2, 2, 2)]], **attributes)
    np.testing.assert_allclose(load_environment_map(path).pixels, [[(1, 0, 0), (2, 2, 2)]], atol=1e-3)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("window", "expected"),
    [((0, 0, 2, 3), [[1, 2], [3, 4], [0, 0]]), ((1, -1, 2, 2), [[0, 0], [2, 0]]), ((5, 5, 1, 1), [[0]])],
)
def test_a_panorama_is_its_display_window(tmp_path, window, expected):
    path = write_tagged_exr(tmp_path / "a.exr", np.arange(1, 5).repeat(3).reshape(2, 2, 3), window=window)
    assert load_environment_map(path).pixels[..., 0].tolist() == expected
