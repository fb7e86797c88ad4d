"""Long sessions and long renders."""

import gc
import tracemalloc
from dataclasses import replace
from itertools import cycle

import pytest

from core import Renderer, RenderSettings
from core.device.array import allocated_bytes
from core.integrator.integrator import Integrator
from core.scene import SPHERE, Material, SceneObject
from tests.crowd import crowd
from tests.stage import placement, scene_of

pytestmark = pytest.mark.usefixtures("device")


def test_switching_resizing_and_moving_grow_neither_device_nor_host_memory():
    renderer = Renderer(crowd("always"))

    def switch(times):
        choices = cycle(("always", "never")), cycle(("hploc", "lbvh", "ploc++", "ploc", "hploc"))
        for step, instancing, builder in zip(range(times), *choices, strict=False):
            scene = crowd(instancing)
            renderer.update(
                scene=scene, settings=replace(scene.settings, resolution=(9 + step % 10, 8), bvh=builder)
            )
            renderer.update(scene=scene.moved({12: placement()}))
            renderer.step(1)
        gc.collect()
        return allocated_bytes(), tracemalloc.get_traced_memory()[0]

    switch(10)
    tracemalloc.start()
    try:
        (device_before, host_before), (device_after, host_after) = switch(10), switch(50)
    finally:
        tracemalloc.stop()
    assert device_after == device_before
    assert host_after - host_before < 100_000


def test_rays_are_counted_exactly_past_32_bits(device, monkeypatch):
    """No path leaves a closed room, so each is as long as it may be. A CPU traces a 65,536th of them."""
    scale, trace = 1 if device.arch == "cuda" else 2**16, Integrator.trace
    monkeypatch.setattr(
        Integrator, "trace", lambda *given: tuple([scale * n for n in counts] for counts in trace(*given))
    )
    room = SceneObject(SPHERE, Material.diffuse((1, 1, 1)), placement(scale=20))
    side = round((2**20 / scale) ** 0.5)
    settings = RenderSettings(resolution=(side, side), spp=65, depth=64, nee=False, roulette=False)
    renderer = Renderer(scene_of(room), settings, profile=True)
    renderer.render()
    assert renderer.stats().rays == 65 * 2**26
    assert scale * sum(t.paths for t in renderer.timings() if t.stage == "extend") == 65 * 2**26
