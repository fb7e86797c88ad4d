"""The materials of the bare scene, which shadow catchers compare the full one with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.device import Array
from core.shading.catchers import Catchers
from core.shading.material import MASK, Materials, Parameters


def upload_catchers(materials: Materials, catching: Sequence[int], lighting: Sequence[int]) -> Catchers:
    """`catching` and `lighting` are the slots of the catchers' materials, and of those of the lights."""
    table = materials.parameters.to_numpy().copy()
    slots = np.arange(len(table))
    is_cut_away = ~np.isin(slots, [*catching, *lighting])
    table["alpha_mode"][is_cut_away] = MASK
    table["opacity"][is_cut_away] = 0
    table["alpha_cutoff"][is_cut_away] = 1
    # A bulb that the camera sees before a catcher belongs to the picture, and not to what it is laid over.
    table["is_hidden"][np.isin(slots, lighting) & ~np.isin(slots, catching)] = True
    flags = Array[int].of(np.isin(slots, catching).astype(np.int32))
    return Catchers(flags, replace(materials, parameters=Array[Parameters].of(table)))
