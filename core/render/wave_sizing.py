"""Cutting a render into waves."""

import math

from core.device import Array
from core.device.backend import driver
from core.integrator.state.wave import ActivePixel, Wave
from core.integrator.tracing.tracers import tracer_class
from core.settings import RenderSettings

CPU_WAVE = 2**18  # A CPU gains nothing from a larger wave.
FIRST_WAVE = 2**21
# Long waves halve down to this. On a CPU they hold up the window while they run.
LEAST_WAVE = {"cuda": FIRST_WAVE, "cpu": 2**16}
SHORT_WAVE_SECONDS = 0.1  # The window asks for shorter ones by itself.
LONG_WAVE_SECONDS = 0.4
# A path can take thousands of steps in one launch, in a grid or below a surface. Such scenes start with small
# waves. Their hundreds of launches take a while even then, so what counts is the time of one bounce.
FIRST_STEPPING_WAVE = {"cuda": 2**17, "cpu": 2**11}


class WaveSizer:
    """Each launch ends by waiting for its slowest rays, so large waves are faster.

    They double while they are short, and halve when they get long. A slow scene or card thus stays
    responsive, and keeps its memory.
    """

    def __init__(self, takes_steps: bool = False) -> None:
        self._takes_steps = takes_steps
        self._least = (FIRST_STEPPING_WAVE if takes_steps else LEAST_WAVE)[driver().arch]
        self.max_paths = self._least if takes_steps else FIRST_WAVE

    def follow(self, paths: int, seconds: float, segments: float = 1) -> None:
        """Adapt the size to the time of a wave, whose paths had that many segments on average."""
        if self._takes_steps:
            seconds /= max(segments, 1)
        while seconds * self.max_paths < SHORT_WAVE_SECONDS * paths and 4 * paths > self.max_paths:
            self.max_paths *= 2
        while seconds * min(self.max_paths / paths, 1) > LONG_WAVE_SECONDS and self.max_paths > self._least:
            self.max_paths //= 2


def wave_limit(settings: RenderSettings, primitive_count: int) -> int:
    """The most paths to have in flight."""
    arch = driver().arch
    limit = settings.wave_size if arch == "cuda" else min(settings.wave_size, CPU_WAVE)
    return int(min(limit, tracer_class(settings).max_wave(primitive_count)))


def next_wave(
    settings: RenderSettings, active: Array[ActivePixel], paths_done: int, max_samples: float, limit: int
) -> Wave:
    """As many whole samples as are wanted and fit. If not even one does, the next equal part of a sample."""
    width, height = settings.resolution
    pixels = len(active) if active.address else width * height
    sample, pixel = divmod(paths_done, pixels)
    limit = min(limit, max(int(max_samples * pixels), 1))
    if pixel == 0 and pixels <= limit:
        samples = limit // pixels
    else:
        samples = 1
        remaining = pixels - pixel
        pixels = math.ceil(remaining / math.ceil(remaining / limit))
    return Wave(
        first_sample=sample,
        samples=samples,
        first_pixel=pixel,
        pixels=pixels,
        width=width,
        height=height,
        seed=settings.seed,
        sobol=settings.sampler == "sobol",
        active=active,
    )
