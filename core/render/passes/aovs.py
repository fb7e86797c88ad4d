"""The arbitrary output variables for compositing, as the channels of an EXR."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.formats.checkpoints import ALBEDO, ALPHA, DEPTH, NORMAL, OBJECT_ID, planes
from core.render.passes.kinds import AOV_CENTERS, AOV_MEANS
from core.render.passes.render_pass import PassKind, RenderPass
from core.render.resources import RenderResources
from core.scene.arrays import Floats

FAR_AWAY = 1e10  # The background's depth, as in Cycles.


def trace_aovs(resources: RenderResources) -> dict[str, Floats]:
    """Trace them, and return them by their channels' names."""
    sums = _traced(AOV_MEANS, resources)
    centers = _traced(AOV_CENTERS, resources)
    samples = np.maximum(sums["samples"], 1)
    misses = sums["samples"] - sums["hits"]
    albedo = np.maximum(sums["albedo"] - misses[..., None], 0)  # A G-buffer has white for a miss.
    is_hit = (centers["hits"] > 0) & (centers["object"] != NO_OBJECT)
    return {
        ALPHA: sums["hits"] / samples,
        **planes(ALBEDO, albedo / samples[..., None]),
        **planes(NORMAL, sums["normal"] / samples[..., None]),
        DEPTH: np.where(is_hit, centers["depth"], FAR_AWAY),
        OBJECT_ID: np.where(is_hit, centers["object"] + 1.0, 0.0),
    }


def _traced(kind: PassKind[GBufferPixel], resources: RenderResources) -> NDArray[Any]:
    render_pass = RenderPass(kind, resources)
    render_pass.fill()
    width, height = resources.settings.resolution
    return render_pass.pixels.to_numpy().reshape(height, width)
