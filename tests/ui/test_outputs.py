from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from core.formats.destination import unused
from ui.job.outputs import Outputs, default_image_path


@pytest.fixture
def scene(job_for, box):
    return job_for(box).scene


@pytest.mark.parametrize(
    ("output_name", "stem"), [("", "box"), ("shot", "shot"), ("../../shot", "shot"), (r"C:\out\shot", "shot")]
)
def test_the_default_name_stays_inside_renders(scene, output_name, stem):
    path = Outputs().image_path(replace(scene, output_name=output_name), 64)
    assert (path.parent, path.name.partition(".")[0]) == (Path("renders"), stem)


def test_the_default_name_has_the_time_and_the_samples():
    path = default_image_path("box", 64, datetime(2030, 1, 2, 3, 4, 5))
    assert path == Path("renders", "box.2030-01-02_03-04-05.64spp.png")


def test_a_name_that_is_taken_gets_a_number():
    for _ in range(3):
        unused(Path("shot.png")).touch(exist_ok=False)
    assert {path.name for path in Path().iterdir()} == {"shot.png", "shot-2.png", "shot-3.png"}


def test_checking_leaves_nothing_behind(scene):
    outputs = Outputs(stats=Path("new/stats.json"), timing=Path("timing.csv"))
    outputs.check(inputs={})
    outputs.check_default_image(scene)
    assert not list(Path().iterdir())
