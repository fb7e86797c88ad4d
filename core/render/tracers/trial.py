"""The trial of `--tracer auto`: both tracers take the same small wave of the user's scene.

It comes between two waves of the film, a while after the scene's first image. So it never delays that, and a
short render never pays for it.
"""

import math
import time
from dataclasses import replace

import numpy as np

from core.budget import sizes
from core.device.backend import driver
from core.device.compile_time import work_clock
from core.device.optix.abi import function_table
from core.errors import DeviceError
from core.integrator.integrator import TraceSetup
from core.integrator.profiler import Profiler
from core.integrator.state.wave import Wave
from core.integrator.tracing.optix.checking import CheckingTracer
from core.integrator.tracing.optix.tracer import OptixTracer
from core.render.resources import RenderResources
from core.render.tracers.choice import NO_ROOM, is_automatic
from core.render.tracers.rehearsal import Rehearsal
from core.render.tracers.verdict import CRASHED, Case, Verdict, forget, is_being_tried, recall, remember
from core.render.wave_sizing import FIRST_WAVE

# From a scene's first image to following a remembered verdict, and to a trial.
RECALL_SECONDS = 0.5
PATIENCE_SECONDS = 3.0
TIMED_PATHS = 2**21  # Enough to fill a card.
REPEATS = 3  # The first may load kernels, and the fastest counts.
ENOUGH_SECONDS = 0.05  # After a second wave that takes this long, there is no third.
CHECKED_PATHS = 2**14
MOST_DIFFERING = 0.005  # Of rays. Rounding alone parts some at the edges of small, distant triangles.


class TracerTrial:
    def __init__(self, resources: RenderResources) -> None:
        self._resources = resources
        self._first_images: dict[Case, float] = {}  # When each was done.
        self._rehearsal: Rehearsal | None = None

    @property
    def verdict(self) -> Verdict:
        """The verdict on the present scene is blank until there has been a trial."""
        return self._resources.tracers.verdicts.get(self._case, Verdict())

    def note_image(self) -> None:
        """Start the clock for a trial. Call this after a wave, if every pixel has a sample."""
        self._first_images.setdefault(self._case, work_clock())

    def advance(self) -> bool:
        """Call this before each wave. Returns whether it has changed the tracer."""
        resources = self._resources
        case = self._case
        if not (has_card() and is_automatic(resources.settings)) or case in resources.tracers.verdicts:
            return False
        seconds = work_clock() - self._first_images.get(case, math.inf)
        if seconds < RECALL_SECONDS or is_being_tried(case):
            return False

        verdict = recall(case)
        if verdict and not verdict.is_for_optix:
            resources.tracers.settle(case, verdict)
        elif not verdict and seconds < PATIENCE_SECONDS:
            return False
        elif not self._has_room():
            resources.tracers.settle(case, Verdict(fault=NO_ROOM))
        elif verdict:
            resources.tracers.settle(case, verdict)
            resources.rebuild_tracer()
        elif self._is_rehearsed():
            self.run()
        return self.verdict.is_for_optix

    def run(self) -> Verdict:
        """Measure both tracers now, and follow the verdict."""
        case = self._case
        remember(case, CRASHED)  # This stays if the process dies, or if CUDA does not recover.
        try:
            verdict = self._judge(case)
            self._resources.tracers.settle(case, verdict)
            self._resources.rebuild_tracer()
        except (KeyboardInterrupt, SystemExit):
            forget(case)
            raise
        if verdict.optix_ms:
            remember(case, verdict)
        else:  # A lack of memory may pass.
            forget(case)
        return verdict

    @property
    def _case(self) -> Case:
        return Case.of(self._resources.device_scene.uploaded)

    def _has_room(self) -> bool:
        """Whether OptiX fits beside a full wave, and all that previews, passes, photons and guiding have."""
        resources = self._resources
        optix = OptixTracer.memory(resources.plan.contents.leaves, resources.settings)
        return resources.queues.spare_bytes >= optix.resident + FIRST_WAVE * sizes.PATH

    def _is_rehearsed(self) -> bool:
        """Whether OptiX has worked in another process. A failure there becomes the verdict."""
        case = self._case
        if not self._rehearsal or self._rehearsal.features != case.features:
            self._rehearsal = Rehearsal(case.features)
        try:
            function_table()
            return self._rehearsal.has_succeeded()
        except DeviceError as error:
            self._resources.tracers.settle(case, Verdict(fault=str(error)))
            if self._rehearsal.has_crashed:
                remember(case, self.verdict)
            return False

    def _judge(self, case: Case) -> Verdict:
        resources = self._resources
        try:
            with resources.tracers.trying(case):
                resources.rebuild_tracer()
            setup = resources.trace_setup(resources.camera, resources.settings)
            return self._compare(setup) if setup.tracer.name == "optix" else self.verdict
        except DeviceError as error:
            return Verdict(fault=str(error))

    def _compare(self, optix: TraceSetup) -> Verdict:
        """Time both tracers and compare their hits. `optix` must have a software tree beside it."""
        resources = self._resources
        assert isinstance(optix.tracer, OptixTracer) and optix.tracer.software
        software = replace(optix, tracer=optix.tracer.software)
        paths = min(TIMED_PATHS, resources.wave_sizer.max_paths)
        paths = min(paths, resources.prepare_queues(paths))
        software_ms, optix_ms = (self._milliseconds(setup, paths) for setup in (software, optix))

        # Compare closest hits one by one, and shadow rays by the radiance of their paths.
        checking = CheckingTracer(**vars(optix.tracer))
        expected, found = (
            resources.integrator.radiances(self._trace(setup, min(paths, CHECKED_PATHS)))
            for setup in (software, replace(optix, tracer=checking))
        )
        shadows_differ = ~np.isclose(found, expected, rtol=1e-3, atol=0).all(axis=1)
        differing = (checking.differing + shadows_differ.sum()) / max(checking.rays, 1)
        fault = f"its hits differ on {differing:.1%} of rays" if differing > MOST_DIFFERING else ""
        return Verdict(software_ms, optix_ms, fault)

    def _milliseconds(self, setup: TraceSetup, paths: int) -> float:
        """Give the time of a sample at the render's resolution."""
        seconds: list[float] = []
        while len(seconds) < REPEATS and max(seconds[1:], default=0) < ENOUGH_SECONDS:
            start = time.perf_counter()
            wave = self._trace(setup, paths)
            seconds.append(time.perf_counter() - start)
        return 1e3 * min(seconds) * math.prod(setup.settings.resolution) / wave.paths

    def _trace(self, setup: TraceSetup, paths: int) -> Wave:
        """Spread about that many paths over the whole view, with fewer pixels or with several samples."""
        width, height = setup.settings.resolution
        scale = min(math.sqrt(paths / (width * height)), 1)
        width = min(max(int(width * scale), 1), paths)
        height = min(height, paths // width)
        wave = Wave.of_image(width, height, samples=paths // (width * height))
        self._resources.integrator.trace(wave, setup, None, Profiler(False))
        return wave


def has_card() -> bool:
    return driver().arch == "cuda"
