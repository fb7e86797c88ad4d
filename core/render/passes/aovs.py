"""The arbitrary output variables for compositing and for learning."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import Array, kernel
from core.device.dlpack import DeviceTensor
from core.device.language import maximum, select, vec3
from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.formats.checkpoints import ALBEDO, ALPHA, DEPTH, NORMAL, OBJECT_ID, planes
from core.render.passes.kinds import AOV_CENTERS, AOV_MEANS
from core.render.passes.render_pass import PassKind, RenderPass
from core.render.resources import RenderResources
from core.scene.arrays import Floats

FAR_AWAY = 1e10  # The background's depth, as in Cycles.


def trace_aovs(resources: RenderResources) -> Iterator[tuple[str, DeviceTensor]]:
    """Trace them, and yield each with its name. A caller that drops each in turn needs little memory."""
    yield from _means(resources)
    yield from _centers(resources)


def download_aovs(resources: RenderResources) -> dict[str, NDArray[Any]]:
    return {name: np.asarray(image) for name, image in trace_aovs(resources)}


def aov_channels(aovs: dict[str, NDArray[Any]]) -> dict[str, Floats]:
    """Give them by the names of an EXR's channels."""
    return {
        ALPHA: aovs["alpha"],
        **planes(ALBEDO, aovs["albedo"]),
        **planes(NORMAL, aovs["normal"]),
        DEPTH: aovs["depth"],
        OBJECT_ID: aovs["id"].astype(np.float32),
    }


def _means(resources: RenderResources) -> Iterator[tuple[str, DeviceTensor]]:
    sums = _traced(AOV_MEANS, resources)
    count = len(sums)
    shape = resources.settings.resolution[::-1]
    albedo, normal, alpha = Array[vec3].empty(count), Array[vec3].empty(count), Array[float].empty(count)
    _resolve_means(sums, albedo, normal, alpha, count)
    yield "albedo", DeviceTensor(albedo, (*shape, 3), np.float32)
    yield "normal", DeviceTensor(normal, (*shape, 3), np.float32)
    yield "alpha", DeviceTensor(alpha, shape, np.float32)


def _centers(resources: RenderResources) -> Iterator[tuple[str, DeviceTensor]]:
    centers = _traced(AOV_CENTERS, resources)
    count = len(centers)
    shape = resources.settings.resolution[::-1]
    depth, ids = Array[float].empty(count), Array[int].empty(count)
    _resolve_centers(centers, depth, ids, count)
    yield "depth", DeviceTensor(depth, shape, np.float32)
    yield "id", DeviceTensor(ids, shape, np.int32)


def _traced(kind: PassKind[GBufferPixel], resources: RenderResources) -> Array[GBufferPixel]:
    render_pass = RenderPass(kind, resources)
    render_pass.fill()
    return render_pass.pixels


@kernel
def _resolve_means(
    sums: Array[GBufferPixel], albedo: Array[vec3], normal: Array[vec3], alpha: Array[float], count: int
) -> None:
    for index in range(count):
        pixel = sums[index]
        samples = max(pixel.samples, 1)
        misses = pixel.samples - pixel.hits
        albedo[index] = maximum(pixel.albedo - misses, 0.0) / samples  # A G-buffer has white for a miss.
        normal[index] = pixel.normal / samples
        alpha[index] = pixel.hits / samples


@kernel
def _resolve_centers(centers: Array[GBufferPixel], depth: Array[float], ids: Array[int], count: int) -> None:
    for index in range(count):
        pixel = centers[index]
        is_hit = pixel.hits > 0 and pixel.object != NO_OBJECT
        depth[index] = select(is_hit, pixel.depth, FAR_AWAY)
        ids[index] = select(is_hit, pixel.object + 1, 0)
