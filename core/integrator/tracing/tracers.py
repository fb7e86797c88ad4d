"""Choosing between the two tracers that are kernels of our own."""

from core.integrator.tracing.brute_force import BruteForceTracer
from core.integrator.tracing.software import SoftwareTracer
from core.integrator.tracing.tracer import Tracer
from core.settings import RenderSettings


def tracer_class(settings: RenderSettings) -> type[Tracer]:
    return SoftwareTracer if settings.has_bvh else BruteForceTracer
