import io
import random
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.lib import format as npy

from core.errors import SceneError
from core.formats.grids import load_grid

RAMP = np.arange(24).reshape(2, 3, 4)
RAMP_BY_MITSUBA = Path(__file__).parents[1] / "data/ramp.vol"  # From VolumeGrid(RAMP).write in Mitsuba 3.


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    npy.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def npy_header(shape):
    stream = io.BytesIO()
    npy.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return stream.getvalue()


def vol_header(size=(4, 3, 2), version=3, encoding=1, channels=1, box=(0, 0, 0, 1, 1, 1)):
    return b"VOL" + struct.pack("<B5i6f", version, encoding, *size, channels, *box)


def ramp_with(value):
    values = RAMP.astype(float)
    values[1, 2, 3] = value
    return values


@pytest.fixture
def load(tmp_path):
    def load(name, data):
        (tmp_path / name).write_bytes(data)
        return load_grid(tmp_path / name)

    return load


def test_file_that_mitsuba_wrote_has_x_running_fastest():
    grid = load_grid(RAMP_BY_MITSUBA)
    assert (grid.values.tolist(), grid.file) == (RAMP.tolist(), RAMP_BY_MITSUBA)


def test_box_of_a_vol_file_is_ignored(load):
    data = vol_header(box=(5, 5, 5, -1, np.nan, 9)) + RAMP.astype("<f4").tobytes()
    assert load("SMOKE.VOL", data).values.tolist() == RAMP.tolist()


def test_any_array_of_real_numbers_comes_back_as_float32_however_it_is_stored(load):
    rng = np.random.default_rng(0)
    for _ in range(200):
        kind = rng.choice(["?", "u1", "i2", "u4", "i8", "f2", "f4", "f8", "g"])
        dtype = np.dtype(kind).newbyteorder(rng.choice(["<", ">"]))
        values = (rng.random(rng.integers(1, 6, 3)) * 100).astype(dtype)
        stored = np.array(values[..., None] if rng.random() < 0.5 else values, order=rng.choice(["C", "F"]))
        grid = load("smoke.npy", npy_bytes(stored, version=(int(rng.integers(1, 4)), 0)))
        assert grid.values.dtype == np.float32 and grid.values.flags.c_contiguous
        np.testing.assert_array_equal(grid.values, values.astype(np.float32))


BAD_FILES = [
    ("a.vdb", b"", "a density grid must be a .npy or .vol file"),
    ("a.npy", b"", "header: not that of a .npy file"),
    ("a.npy", b"PK\3\4 an .npz under another name", "header: not that of a .npy file"),
    ("a.npy", b"version https://git-lfs.github.com/spec/v1", "this is a Git LFS pointer"),
    ("a.npy", npy_bytes(RAMP.astype(object)), "header: densities must be real numbers, not object"),
    ("a.npy", npy_bytes(RAMP + 1j), "header: densities must be real numbers, not complex128"),
    ("a.npy", npy_bytes(RAMP[0]), "header: the shape must be (z, y, x) or (z, y, x, 1), not (3, 4)"),
    ("a.npy", npy_header((2, 2, 2, 3)), "header: the shape must be (z, y, x) or (z, y, x, 1), not (2, 2,"),
    ("a.npy", npy_bytes(RAMP[:0]), "header: a grid needs a voxel along each axis, and this is 4×3×0"),
    ("a.npy", npy_header((2**40,) * 3), f"header: the grid has {2**120:,} voxels"),
    ("a.npy", npy_bytes(RAMP)[:-1], "the file ends after 23 of its 24 voxels"),
    ("a.npy", npy_bytes(ramp_with(-0.5)), "the density at x 3, y 2, z 1 must be from 0 to 1e+18, not -0.5"),
    ("a.npy", npy_bytes(ramp_with(np.nan)), "the density at x 3, y 2, z 1 must be from 0 to 1e+18, not nan"),
    ("a.npy", npy_bytes(ramp_with(1e300)), "the density at x 3, y 2, z 1 must be from 0 to 1e+18"),
    ("a.vol", npy_bytes(RAMP), "header: not that of a Mitsuba volume"),
    ("a.vol", vol_header()[:20], "header: the file ends after 20 of its 48 bytes"),
    ("a.vol", vol_header(version=2), "header: the version must be 3, not 2"),
    ("a.vol", vol_header(encoding=3), "header: the encoding must be 1, which is float32, not 3"),
    ("a.vol", vol_header(channels=3), "header: a density has 1 channel, not 3"),
    ("a.vol", vol_header((-4, -3, 2)), "header: a grid needs a voxel along each axis, and this is -4×-3×2"),
    ("a.vol", vol_header((1024, 1024, 513)), "header: the grid has 537,919,488 voxels; the limit is 536,"),
    ("a.vol", vol_header((1024, 1024, 512)), "the file ends after 0 of its 536,870,912 voxels"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "data", "message"), BAD_FILES, ids=range(len(BAD_FILES)))
def test_error_names_the_file_the_place_and_the_cause(load, name, data, message):
    with pytest.raises(SceneError, match=re.escape(f"{name}: {message}")):
        load(name, data)


@pytest.mark.parametrize("name", ["a.npy", "a.vol"])
def test_damaged_file_loads_or_is_refused_in_one_line(load, name):
    whole = npy_bytes(RAMP.astype("f4")) if name == "a.npy" else RAMP_BY_MITSUBA.read_bytes()
    for length in range(len(whole)):
        with pytest.raises(SceneError, match=f"{name}: .*(header|ends after)"):
            load(name, whole[:length])
    rng, refused = random.Random(0), 0
    for _ in range(500):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            values = load(name, data).values
        except SceneError as error:
            refused += 1
            assert f"{name}: " in str(error) and "\n" not in str(error)
        else:
            assert values.ndim == 3 and np.isfinite(values).all() and values.min() >= 0
    assert 100 < refused < 480
