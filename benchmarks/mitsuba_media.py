"""An object that bounds a medium, in Mitsuba 3."""

from typing import Any

import mitsuba as mi
import numpy as np

from benchmarks.mitsuba_textures import rgb
from core.scene import SceneObject
from core.scene.arrays import as_vector


def volume(placed: SceneObject) -> dict[str, Any]:
    """The children of a cube or a sphere. A grid must have a grey extinction, as is usual in Mitsuba."""
    medium = placed.material.medium
    if not medium or medium.glows:
        raise ValueError(f"the medium of {placed.name!r} has no twin in Mitsuba")
    sigma_t = np.add(medium.sigma_a, medium.sigma_s)
    interior: dict[str, Any] = {
        "type": "homogeneous",
        "sigma_t": rgb(as_vector(sigma_t / sigma_t.max())),
        "scale": medium.density * sigma_t.max(),
        "albedo": rgb(as_vector(medium.sigma_s / sigma_t)),
        "phase": {"type": "hg", "g": medium.g},
        "has_spectral_extinction": bool(np.ptp(sigma_t)),
    }
    if medium.grid:
        if np.ptp(sigma_t):
            raise ValueError(f"the grid of {placed.name!r} has a coloured extinction")
        densities = {
            "type": "gridvolume",
            "grid": mi.VolumeGrid(medium.grid.values.astype(np.float32)[..., None]),
            "to_world": mi.ScalarTransform4f(placed.transform.tolist()).translate(-0.5),
        }
        interior |= {"type": "heterogeneous", "sigma_t": densities}
    return {"bsdf": {"type": "null"}, "interior": interior}
