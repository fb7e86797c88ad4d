import json
import os
import shutil
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path

import pytest

from core import SceneError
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
    outputs.check()
    outputs.check_default_image(scene)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("flag", ["--stats", "--timing"])
@pytest.mark.parametrize("name", ["a.exr", "a.PNG", "a.mp4", "a.glb", "room.json", "link.txt"])
def test_a_report_takes_the_place_of_no_render_model_or_scene(job_for, box, flag, name):
    shutil.copy(box, "room.json")
    Path("link.txt").symlink_to("a.exr")
    with pytest.raises(SceneError, match=f"{flag}: .*{name}"):
        job_for(box, flag, name)


def test_a_sample_map_takes_the_place_of_no_render_or_frame(render, job_for, box):
    render(box, "--out", "a.png")
    with pytest.raises(SceneError, match=r"--sample-map: a\.png is a render"):
        job_for(box, "--sample-map", "a.png")
    with pytest.raises(SceneError, match=r"b\.07\.png is a frame of --out"):
        job_for(box, "--frames", 9, "--out", "b.##.png", "--sample-map", "b.07.png")


def test_reports_replace_those_of_an_earlier_run(render, box):
    reports = {"--stats": "a.json", "--timing": "a.txt", "--sample-map": "a.png"}
    for spp in (2, 3):
        assert render(box, "--spp", spp, *chain(*reports.items())).status == 0
    assert json.loads(Path("a.json").read_text())["spp"] == 3


def test_files_stay_apart_on_a_drive_that_does_not_number_them(job_for, box, monkeypatch):
    def stat(path, **options):
        mode, _, *rest = status = os.stat(path, **options)  # noqa: PTH116 (It stands in for `Path.stat`.)
        return os.stat_result((mode, 0, *rest), {"st_mtime_ns": status.st_mtime_ns})

    shutil.copy(box, "room.json")
    Path("a.csv").touch()
    monkeypatch.setattr(Path, "stat", stat)
    assert job_for("room.json", "--timing", "a.csv").outputs.timing == Path("a.csv")
    with pytest.raises(SceneError, match="already the file of SCENE"):
        job_for("room.json", "--timing", "room.json")
