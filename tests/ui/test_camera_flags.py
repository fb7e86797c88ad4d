from dataclasses import replace
from pathlib import Path

import pytest

from tests.lenses import DOUBLE_GAUSS, SINGLET_TABLE, WIDE_ANGLE, singlet


@pytest.fixture
def box_with(edited_box):
    def write(keys):
        view = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
        return edited_box(lambda document: document.update(Camera=view | keys))

    return write


@pytest.mark.parametrize(
    ("keys", "arguments", "changes"),
    [
        ({}, "--focal-length 35 --sensor-height 15", {"focal_length": 35, "sensor_height": 15}),
        ({}, "--f-number 2 --units-per-meter 9", {"lens": "thin", "f_number": 2, "units_per_meter": 9}),
        ({"SHIFT": [1, 1]}, "--shift -0.1 0.25", {"shift": (-0.1, 0.25)}),
        ({}, "--blades 5 --blade-rotation -9", {"blades": 5, "blade_rotation": -9}),
        ({"FOCAL_LENGTH": 35}, "--fovy 20", {"fov_y": 20, "focal_length": None}),
        ({"F_NUMBER": 2}, "--aperture 0.1", {"aperture": 0.1, "f_number": None}),
        ({"APERTURE": 0.1}, "--f-number 2", {"aperture": 0, "f_number": 2}),
        ({"VIEW_HEIGHT": 2}, "--focal-length 35", {"focal_length": 35, "view_height": None}),
        ({"VIEW_HEIGHT": 2}, "--lens wide-angle", {"lens": WIDE_ANGLE, "view_height": None}),
        ({"LENS": "wide-angle"}, "--f-number 4", {"f_number": 4}),
        ({"LENS": "wide-angle"}, "--aperture 0.1", {"lens": "thin", "aperture": 0.1}),
        ({"LENS": "wide-angle"}, "--lens double-gauss --f-number 2", {"lens": DOUBLE_GAUSS, "f_number": 2}),
        (
            {"LENS": "wide-angle"},
            "--focus 0.01 --units-per-meter 0.1",
            {"focus": 0.01, "units_per_meter": 0.1},
        ),
    ],
)
def test_a_flag_overrides_the_file_however_that_says_it(job_for, box_with, keys, arguments, changes):
    file = box_with(keys)
    assert job_for(file, *arguments.split()).scene.camera == replace(job_for(file).scene.camera, **changes)


def test_a_lens_file_is_one_of_the_scenes_files(job_for, box):
    Path("my.dat").write_text(SINGLET_TABLE)
    scene = job_for(box, "--lens", "my.dat").scene
    assert scene.camera.lens.surfaces == singlet().surfaces
    assert scene.files[-1] == Path("my.dat").absolute()


def test_a_flag_that_a_real_lens_ignores_is_pointed_out(job_for, box, caplog):
    job_for(box, "--lens", "wide-angle", "--focus", 3)
    assert not caplog.text
    job_for(box, "--lens", "wide-angle", "--fovy", 30)
    assert "--fovy: a real lens has its own; see --sensor-height" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--lens bad.dat", "--lens: bad.dat: line 3: the index must be a number"),
        ("--lens my.dat --focus 0.05", "--lens, --focus: my.dat cannot focus at 0.05: its nearest is 0.098"),
        ("--lens my.dat --f-number 1", "--lens, --f-number: my.dat cannot open to f/1"),
        ("--lens my.dat --stats my.dat", "my.dat is already the file of --lens"),
        ("--fovy 30 --focal-length 50", "--fovy and --focal-length both set"),
        ("--aperture 1 --f-number 2", "--aperture and --f-number both set"),
        ("--f-number nan", "--f-number: the f-number must be"),
        ("--focal-length 0", "--focal-length: the focal length"),
        ("--sensor-height -1", "--sensor-height: the sensor's height"),
        ("--blades 2", "--blades: there must be 0 blades"),
        ("--blade-rotation inf", "--blade-rotation: the rotation"),
        ("--units-per-meter 0", "--units-per-meter: the number of units"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(render, box, arguments, message):
    Path("my.dat").write_text(SINGLET_TABLE)
    Path("bad.dat").write_text(SINGLET_TABLE.replace("1.5", "BK7"))
    outcome = render(box, *arguments.split())
    [line] = outcome.err.splitlines()
    assert outcome.status == 2
    assert message in line
