"""The layers for compositing. They show the first real surface, whatever media lie before it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.film.layers import NO_OBJECT, Sight
from core.formats.frames import ALBEDO, ALPHA, DEPTH, NORMAL, OBJECT_ID, planes
from core.residence import Residence
from core.scene.arrays import Floats
from core.upload.camera import upload_camera
from core.upload.real_lens import Purpose

SAMPLES = 32  # Always the same ones, so that all parts of a frame have the same layers.
FAR_AWAY = 1e10  # The background's depth, as in Cycles.


def trace_aovs(residence: Residence) -> dict[str, Floats]:
    """By their channels' names. Depths and ids cannot be mixed, so they are those of the pixels' centres."""
    settings = residence.settings
    spread = _look(residence, "guides", SAMPLES, settings.antialias)
    center = _look(residence, "identities", 1, antialias=False)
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


def _look(residence: Residence, purpose: Purpose, samples: int, antialias: bool) -> NDArray[Any]:
    settings = replace(residence.settings, antialias=antialias)
    width, height = settings.resolution
    sights, paths = Array[Sight].zeros(width * height), 0
    camera = upload_camera(residence.scene.camera, settings, purpose)
    while paths < samples * len(sights):
        wave = residence.plan(paths, 1)
        residence.wavefront.look(wave, residence.uploaded.world, camera, settings, sights, "surfaces")
        paths += wave.paths
    return sights.to_numpy().reshape(height, width)
