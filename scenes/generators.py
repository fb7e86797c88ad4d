"""The procedural objects and grids that a scene file can name. Their names are a part of the scene format."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

# The module that makes each. It has a function of the same name, with _ for -, that takes random numbers.
MODULES = {
    "armillary": "garden.sculptures",
    "backdrop": "studio.backdrop",
    "balloon": "media.balloon",
    "banquet-hall": "hall.banquet",
    "brilliant": "media.optics",
    "candles": "media.translucent",
    "chapel": "media.chapel",
    "cherry-tree": "garden.trees",
    "chess": "studio.chess",
    "cloister": "garden.cloister",
    "crystal-cavern": "cavern.cavern",
    "cumulus": "media.cumulus",  # A density grid.
    "cypress": "garden.trees",
    "fairy-lights": "studio.fairy_lights",
    "forest": "forest.forest",
    "hills": "garden.hills",
    "jade-bowl": "media.translucent",
    "jade-knot": "media.translucent",
    "knot": "garden.sculptures",
    "lantern": "garden.lanterns",
    "lavender": "garden.flowers",
    "light-bars": "media.optics",
    "material-rows": "studio.material_rows",
    "orange-tree": "garden.trees",
    "pool": "garden.pool",
    "prism": "media.optics",
    "rotunda": "garden.rotunda",
}


def _generate(module: str, name: str, seed: int) -> Any:
    """The module is imported only now, so that listing the scenes or opening a plain one does not wait."""
    function = getattr(import_module(f"scenes.{module}"), name.replace("-", "_"))
    return function(np.random.default_rng(seed))


GENERATORS: dict[str, Callable[[int], Any]] = {
    name: partial(_generate, module, name) for name, module in MODULES.items()
}
