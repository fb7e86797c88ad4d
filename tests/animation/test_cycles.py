"""A skinned model has the outline that Cycles gives it."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core import Camera, Renderer, RenderSettings, load_scene
from tests.animation.specification import MODELS

SIDE = 96
FRAMES = 5, 19, 41


@pytest.mark.usefixtures("device")
def test_the_outline_is_that_of_cycles_at_three_times(test_data, tmp_path):
    if not (python := os.environ.get("WAVELIGHT_BPY")):
        pytest.skip("WAVELIGHT_BPY does not name an interpreter that has bpy")
    model = test_data / MODELS["CesiumMan"]
    script = Path(__file__).with_name("cycles_outlines.py")
    command = [Path(python).absolute(), "-I", script, model, tmp_path, *map(str, (SIDE, *FRAMES))]
    subprocess.run(command, check=True, capture_output=True)
    theirs = [np.asarray(Image.open(tmp_path / f"{frame}.png"))[..., 3] / 255 for frame in FRAMES]

    scene = replace(load_scene(model), camera=Camera(eye=(3, 0.75, 0), look_at=(0, 0.75, 0), fov_y=32))
    renderer = Renderer(scene, RenderSettings(resolution=(SIDE, SIDE)))
    for frame, expected in zip(FRAMES, theirs, strict=True):
        renderer.update(scene=scene.at(frame / 24))
        alpha = renderer.aovs()["alpha"]
        assert np.abs(alpha - expected).max() < 0.25
        assert np.abs(alpha - expected).sum() < 0.015 * expected.sum()
        assert all(
            np.abs(alpha - other).sum() > 0.1 * other.sum() for other in theirs if other is not expected
        )
