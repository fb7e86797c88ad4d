"""The layers for compositing. They show the first real surface, whatever media lie before it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.formats.checkpoints import ALBEDO, ALPHA, DEPTH, NORMAL, OBJECT_ID, planes
from core.render.resources import RenderResources
from core.scene.arrays import Floats
from core.upload.camera import upload_camera
from core.upload.real_lens import Purpose

SAMPLES = 32  # Always the same ones, so that all parts of a frame have the same layers.
FAR_AWAY = 1e10  # The background's depth, as in Cycles.


def trace_aovs(resources: RenderResources) -> dict[str, Floats]:
    """By their channels' names. Depths and ids cannot be mixed, so they are those of the pixels' centres."""
    settings = resources.settings
    spread = _look(resources, "guides", SAMPLES, settings.antialias)
    center = _look(resources, "identities", 1, antialias=False)
    samples, misses = np.maximum(spread["samples"], 1), spread["samples"] - spread["hits"]
    is_hit = (center["hits"] > 0) & (center["object"] != NO_OBJECT)
    return {
        ALPHA: spread["hits"] / samples,
        **planes(
            ALBEDO, np.maximum(spread["albedo"] - misses[..., None], 0) / samples[..., None]
        ),  # A miss is white.
        **planes(NORMAL, spread["normal"] / samples[..., None]),
        DEPTH: np.where(is_hit, center["depth"], FAR_AWAY),
        OBJECT_ID: np.where(is_hit, center["object"] + 1.0, 0.0),
    }


def _look(resources: RenderResources, purpose: Purpose, samples: int, antialias: bool) -> NDArray[Any]:
    settings = replace(resources.settings, antialias=antialias)
    width, height = settings.resolution
    sights, paths = Array[GBufferPixel].zeros(width * height), 0
    camera = upload_camera(resources.scene.camera, settings, purpose)
    while paths < samples * len(sights):
        wave = resources.plan(paths, 1)
        resources.wavefront.look(wave, resources.uploaded.world, camera, settings, sights, "surfaces")
        paths += wave.paths
    return sights.to_numpy().reshape(height, width)
