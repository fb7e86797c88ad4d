"""The render passes that there are."""

from functools import partial
from operator import attrgetter
from typing import Any

from core.device import Array
from core.film.gbuffer import GBufferPixel
from core.integrator.integrator import Integrator, TraceSetup
from core.integrator.passes.traversal_stats import TraversalCosts, TraversalStats
from core.integrator.profiler import Profiler
from core.integrator.state.wave import Wave
from core.render.passes.render_pass import PassKind
from core.scene.change import Change

# Of the settings that restart the image, these have no say in what a camera ray hits.
SHADING_SETTINGS = frozenset(
    {
        "depth",
        "glass_depth",
        "caustics",
        "guiding",
        "nee",
        "roulette",
        "clamp",
        "env_nee",
        "env_compensation",
        "light_picking",
    }
)


def _alters_first_hits(change: Change) -> bool:
    alters_rays = change.camera or (change.restarts_image and not change.settings <= SHADING_SETTINGS)
    return alters_rays or change.shutter or change.alters_contents


def _trace_costs(
    integrator: Integrator, wave: Wave, setup: TraceSetup, pixels: Array[TraversalCosts]
) -> None:
    integrator.trace(wave, setup, None, Profiler(False), TraversalStats(pixels))


# What is at the centre of each pixel, for outlines and for the views of depth and materials.
IDS = PassKind(
    array=Array[GBufferPixel],
    trace=partial(Integrator.trace_gbuffer, target="first_hit"),
    max_samples=1,
    is_outdated_by=_alters_first_hits,
    lens="ids",
    at_pixel_centers=True,
)

# The denoiser's albedo and normal. They begin again with the image, so that a denoised image is the same
# however the renderer came to it.
AUXILIARY = PassKind(
    array=Array[GBufferPixel],
    trace=partial(Integrator.trace_gbuffer, target="auxiliary"),
    max_samples=64,
    is_outdated_by=attrgetter("restarts_image"),
    lens="auxiliary",
)

# The rays and the traversal steps of each pixel's paths, which another BVH changes too.
COSTS = PassKind(
    array=Array[TraversalCosts],
    trace=_trace_costs,
    max_samples=64,
    is_outdated_by=lambda change: change.restarts_image or change.alters_speed,
    counts_tests=True,
)

# The AOVs show the first real surface, whatever media lie before it. They always take the same samples, so
# that all parts of a frame have the same ones. Depths and ids cannot be averaged, and have a pass of their
# own.
AOV_MEANS = PassKind(
    array=Array[GBufferPixel],
    trace=partial(Integrator.trace_gbuffer, target="surfaces"),
    max_samples=32,
    is_outdated_by=_alters_first_hits,
    lens="auxiliary",
)
AOV_CENTERS = PassKind(
    array=Array[GBufferPixel],
    trace=partial(Integrator.trace_gbuffer, target="surfaces"),
    max_samples=1,
    is_outdated_by=_alters_first_hits,
    lens="ids",
    at_pixel_centers=True,
)

# By the names that `views.py` uses, in the order in which they catch up with the image.
VIEW_PASSES: dict[str, PassKind[Any]] = {"ids": IDS, "auxiliary": AUXILIARY, "costs": COSTS}
