"""OptiX on a card that other processes keep busy, where a launch has hung inside the driver."""

import faulthandler
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from core import DeviceError, Renderer
from core.device.optix.abi import context
from core.scene.animation import Clip, Keys, Track
from tests.test_shadow_catchers import SETTINGS, UNDER_ROOF

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MOST_PROCESSES, PROCESS_BYTES = 12, 1500 * 2**20
STAGGER_SECONDS = 2  # Each starts while the earlier ones launch.
SHARED_SECONDS = 30  # For which all go on after the last has started.
FEWEST_IMAGES, SAMPLES = 20, 32
PATIENCE, PATIENCE_TO_COMPILE = 30, 300  # Seconds for one image.


def render_or_exit(tracer, end):
    """Each sample has trees of its own, and many small launches. A hang prints its stack, and exits."""
    faulthandler.dump_traceback_later(PATIENCE_TO_COMPILE, exit=True)
    document = UNDER_ROOF.current_document()
    track = Track("node", document.tree.objects[0], "visible", Keys([0, 1], (0, 1), "step"))
    scene = UNDER_ROOF.with_document(document.with_clips([Clip("clip", [track], duration=2)]))
    renderer = Renderer(scene.at(0.75, shutter=1), replace(SETTINGS, spp=SAMPLES, tracer=tracer))
    images = 0
    while images < FEWEST_IMAGES or time.time() < end:
        renderer.restart()
        renderer.render()
        assert renderer.film.alpha()[:, :12].mean() == pytest.approx(0.75**2, abs=0.01)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        images += 1


def test_every_process_on_a_crowded_card_finishes(device):
    try:
        context()
    except DeviceError as error:
        pytest.skip(str(error))
    count = min(int(device.free_bytes() // PROCESS_BYTES), MOST_PROCESSES)
    if count < 2:
        pytest.skip("the card has no room for two processes")

    end = time.time() + count * STAGGER_SECONDS + SHARED_SECONDS
    code = f"from tests.integrator.test_optix_sharing import render_or_exit; render_or_exit('optix', {end})"
    with ExitStack() as stack:
        processes = []
        for _ in range(count):
            processes.append(stack.enter_context(subprocess.Popen([sys.executable, "-c", code], cwd=ROOT)))
            stack.callback(processes[-1].kill)
            time.sleep(STAGGER_SECONDS)
        assert [process.wait(2 * PATIENCE_TO_COMPILE) for process in processes] == [0] * count
