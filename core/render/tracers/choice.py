"""Building the tracer that the settings ask for."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from core.budget import sizes
from core.budget.plan import MemoryPlan
from core.errors import DeviceError, OutOfDeviceMemoryError
from core.integrator.tracing.optix.tracer import OptixTracer
from core.integrator.tracing.tracer import Tracer
from core.integrator.tracing.tracers import tracer_class
from core.render.tracers.verdict import Case, Verdict
from core.render.wave_sizing import FIRST_WAVE
from core.settings import RenderSettings
from core.upload.scene import UploadedScene
from core.util.text import logger

log = logger(__name__)

NO_ROOM = "the memory budget has no room for it"


class TracerChoice:
    """What one renderer knows of its tracers. `auto` is the software tree until a verdict says otherwise."""

    def __init__(self) -> None:
        self.verdicts: dict[Case, Verdict] = {}
        self.counts_tests = False  # Whether anything has counted the software tree's tests.
        self._on_trial: Case | None = None

    @contextmanager
    def trying(self, case: Case) -> Iterator[None]:
        """In this block, a build gives OptiX together with a software tree."""
        self._on_trial = case
        try:
            yield
        finally:
            self._on_trial = None

    def build(
        self, scene: UploadedScene, settings: RenderSettings, plan: MemoryPlan, previous: Tracer | None
    ) -> Tracer:
        case = Case.of(scene)
        is_insisted_on = settings.tracer == "optix"
        is_on_trial = case == self._on_trial
        has_won = is_automatic(settings) and self.verdicts.get(case, Verdict()).is_for_optix
        if is_insisted_on or is_on_trial or has_won:
            try:
                _require_room(plan, settings, sizes.MIN_WAVE if is_insisted_on else FIRST_WAVE)
                return OptixTracer.build(scene, settings, previous, self.counts_tests or is_on_trial)
            except DeviceError as error:
                traceback.clear_frames(error.__traceback__)  # They hold what was allocated so far.
                if is_insisted_on:
                    advice = "--tracer software works anywhere"
                    raise type(error)(f"cannot trace with OptiX ({error}); {advice}") from error
                self.settle(case, Verdict(fault=str(error)))
        return tracer_class(settings).build(scene, settings, previous and previous.in_software())

    def settle(self, case: Case, verdict: Verdict) -> None:
        """Take a verdict, which the next build will follow."""
        self.verdicts[case] = verdict
        if verdict.fault:
            _explain(verdict.fault)


def is_automatic(settings: RenderSettings) -> bool:
    """Whether the tracer is left to a trial. Whoever chooses a builder or a scheduler gets just that."""
    usual = "auto", RenderSettings.bvh, RenderSettings.scheduler
    return (settings.tracer, settings.bvh, settings.scheduler) == usual


def optix_bytes(tracer: Tracer, settings: RenderSettings, plan: MemoryPlan) -> int:
    """Give what a tracer takes from the queues' room. A plan leaves OptiX out, so it shrinks no texture."""
    return OptixTracer.memory(plan.contents.leaves, settings).resident if tracer.name == "optix" else 0


def _require_room(plan: MemoryPlan, settings: RenderSettings, paths: int) -> None:
    """Raise unless OptiX fits. The queues are empty during a build, so the two share their room."""
    optix = OptixTracer.memory(plan.contents.leaves, settings)
    needed = optix.resident + max(optix.building, paths * sizes.PATH + plan.photon_bytes)
    if plan.resident + needed > plan.budget:
        raise OutOfDeviceMemoryError(NO_ROOM)


@cache
def _explain(fault: str) -> None:
    log.info("Tracing with the software tree, and not with OptiX (%s).", fault)
