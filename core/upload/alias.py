"""Building alias tables."""

import numpy as np

from core.device import Array
from core.scene.arrays import Floats
from core.shading.sampling.alias import AliasSlot, AliasTable


def alias_table(probabilities: Floats) -> AliasTable:
    """Build the table for a pmf, by prefix sums (Hübschle-Schneider and Sanders 2019).

    Light items, which are less probable than the mean, fill their slots from the heavy items in turn. A heavy
    item that has given too much in this way fills its own slot from the next heavy one.
    """
    count = len(probabilities)
    slots = AliasSlot.table(count)
    slots["keep"] = 1.0
    slots["alias"] = np.arange(count)
    load = np.asarray(probabilities, np.float64) * count
    light, heavy = np.flatnonzero(load < 1), np.flatnonzero(load >= 1)
    if len(light) and len(heavy):
        wanted = np.concatenate([[0.0], np.cumsum(1 - load[light])])  # By the light items before each.
        offered = np.cumsum(load[heavy] - 1)[:-1]  # The last heavy item covers whatever remains.
        slots["keep"][light] = load[light]
        slots["alias"][light] = heavy[np.searchsorted(offered, wanted[:-1], side="right")]
        given = wanted[np.searchsorted(wanted[:-1], offered, side="left")]
        slots["keep"][heavy[:-1]] = 1 - (given - offered)
        slots["alias"][heavy[:-1]] = heavy[1:]
    return AliasTable(Array[AliasSlot].of(slots), count)
