import math
import random
import re
from pathlib import Path

import numpy as np
import pytest

from core import SceneError
from core.formats import lenses
from core.formats.lenses import MAX_BYTES, load_lens
from core.scene.lens.distortion import distortion
from core.scene.lens.exit_pupil import clear_radius, exit_pupil
from core.scene.lens.prescription import MAX_SURFACES
from tests.lenses import DOUBLE_GAUSS, SINGLET_TABLE, WIDE_ANGLE, singlet

GAUSS_TABLE = Path(lenses.__file__).with_name("double-gauss.dat").read_text("utf-8")


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "my.dat").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_lens(tmp_path / "my.dat")

    return load


def test_a_table_gives_its_rows(load, tmp_path):
    lens = load(SINGLET_TABLE)
    assert (lens.surfaces, lens.name, lens.file) == (singlet().surfaces, "my.dat", tmp_path / "my.dat")


def test_the_shipped_lenses_are_what_their_patents_say():
    assert DOUBLE_GAUSS.focused_at(math.inf).film_distance == pytest.approx(0.71436 * 50, abs=0.01)
    assert (DOUBLE_GAUSS.widest_f_number, WIDE_ANGLE.widest_f_number) == pytest.approx((2, 2.8), abs=0.005)


def test_a_table_without_a_stop_is_as_fast_as_its_glass(load):
    lens = load("inf 3 1.5 20\n-50 0 1 20")
    assert (lens.focal_length, lens.widest_f_number) == pytest.approx((100, 5))


def test_the_nearest_focus_is_life_size_at_twice_the_focal_length(load):
    lens = load("50 0 1.5 10\n-50 0 1 10")
    assert (lens.nearest_focus, lens.focused_at(100).film_distance) == pytest.approx((100, 100))


@pytest.mark.parametrize("seed", range(30))
def test_a_table_reads_the_same_however_it_was_typed_and_saved(load, seed):
    rng = random.Random(seed)
    lines = []
    for surface in DOUBLE_GAUSS.surfaces:
        index = rng.choice([0, 1]) if surface.index == 1 else surface.index
        numbers = (surface.radius, surface.thickness, index, surface.diameter)
        words = (rng.choice(["{}", "{:+}", "{:.8f}", "{:.8E}"]).format(number) for number in numbers)
        row = rng.choice([" ", "\t", "  \t ", "\u00a0"]).join(words).replace("-", rng.choice("-−"))
        lines += rng.choice([[], [""], ["\t\t\t"], ["# Voigtländer 1 2 3 4"], ['  #"']])
        lines.append(rng.choice(["", " ", "\t"]) + row + rng.choice(["", "\t", " # 5 µm", "#"]))
    end = rng.choice(["\n", "\r\n", "\r"])
    text = end.join(lines) + rng.choice(["", end])
    assert load(text.encode(rng.choice(["utf-8", "utf-8-sig"]))).surfaces == DOUBLE_GAUSS.surfaces


@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#REF!", "#NAME?", "#NV", "#¡VALOR!", "#Н/Д", "#####"])
def test_a_spreadsheets_error_does_not_turn_a_surface_into_a_comment(load, error, column):
    row = ["40", "5", "1.5", "20", "# The second element."]
    row[column] = error
    with pytest.raises(SceneError, match=f"line 4: the {lenses.COLUMNS[column]} is '{re.escape(error)}'"):
        load("0 2 0 10\n50 5 1.5 20\n-50 1 1 20\n" + "\t".join(row) + "\n-50 0 1 20")


def test_nor_does_a_whole_row_of_them(load):
    with pytest.raises(SceneError, match="line 1: the radius is '#N/A'"):
        load("#N/A #N/A #N/A #N/A\n" + SINGLET_TABLE)


@pytest.mark.parametrize(
    "comment", ["#50 5 1.5 20", "#INF 5 1.5 20 mm", "### 50 5 1.5 20", "### ### ### ###", "#R T N D", "#N/A"]
)
def test_a_comment_needs_no_space(load, comment):
    assert load(f"{comment}\n{SINGLET_TABLE}").surfaces == singlet().surfaces


def test_a_comment_may_be_in_a_windows_code_page(load):
    assert load(("# Voigtländer, 22°\n" + GAUSS_TABLE).encode("cp1252")).surfaces == DOUBLE_GAUSS.surfaces


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "there is no surface"),
        ("# 50 5 1.5 20", "there is no surface"),
        ("# A\r\n\r\n50 5 1.5\r\n", "line 3: expected 4 numbers .* found 3"),
        ("50,5,1.5,20", "line 1: expected 4 numbers with spaces"),
        ("radius thickness n d", "line 1: the radius must be a number like -12.5, not 'radius'"),
        ("50 5 1,5 20", "line 1: the index must be a number like -12.5, not '1,5'"),
        ("nan 5 1.5 20", "line 1: the radius must be a number"),
        ("50 -5 1.5 20", "line 1: the thickness must be from 0"),
        ("50 inf 1.5 20", "line 1: the thickness must be from 0"),
        ("50 5 0.5 20", "line 1: the index of refraction must be from 1 to 5"),
        ("50 5 1.5 0", "line 1: the diameter must be from"),
        ("5 5 1.5 20", "line 1: a sphere of radius 5 cannot have the diameter 20"),
        ("0 1 0 9\n0 5 1.5 20\n-50 0 1 20", "line 2: line 1 is the stop already; .* inf"),
        ("50 5 1.5 20\n0 0 1 20", "line 2: the stop has another index"),
        ("0 1 0 9\n50 5 1.5 20", "line 2: the last surface must have air"),
        ("-50 5 1.5 20\n50 0 1 20", "lines 1 to 2: the lens must gather light"),
        ("0 0 0 9", "lines 1 to 1: the lens must gather light"),
        ("50 5 1.5 20\n-50 80 1 20\n0 0 0 9", "line 3: the stop must come before"),
        ("10 40 2 10\ninf 0 1 10", "lines 1 to 2: the image forms inside"),
        (SINGLET_TABLE.encode("utf-16"), "this is not text in UTF-8"),
        ("<!DOCTYPE html>", "this is an HTML page"),
        ("inf 1 1 9\n" * 50_000, f"line {MAX_SURFACES + 1}: .* at most {MAX_SURFACES} surfaces"),
        ("#" * (MAX_BYTES + 1), "has 1,048,577 bytes; the limit"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_bad_table_is_refused_with_its_file_line_and_cause(load, content, cause):
    with pytest.raises(SceneError, match=rf"my\.dat: {cause}"):
        load(content)


@pytest.mark.filterwarnings("error")
def test_a_damaged_table_is_refused_or_else_can_be_rendered(load):
    rng, usable = random.Random(0), 0
    rows = [line.split() for line in GAUSS_TABLE.splitlines() if not line.startswith("#")]
    for _ in range(60):
        damaged = [list(row) for row in rng.choice([rows, rows[:6], rows[5:]])]
        for _ in range(rng.randint(1, 2)):
            word = rng.choice(
                ["0", "-1", "0.01", "1.3", "5", "-13", "1e5", "1e-320", "1e308", "-inf", "x", ""]
            )
            rng.choice(damaged)[rng.randrange(4)] = word
        try:
            lens = load("\n".join(map(" ".join, damaged)))
        except SceneError as error:
            assert "my.dat: line" in str(error)
            continue
        pupil, usable = exit_pupil(lens, lens.stop_radius(None)), usable + 1
        assert np.isfinite(pupil.radii).all() and clear_radius(lens, lens.stop_radius(None)) > 0
        assert lens.focused_at(lens.nearest_focus).film_distance > 0
        assert distortion(lens).angle_of(0.01) > 0
    assert usable >= 5
