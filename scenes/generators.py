"""The procedural objects and grids that a scene file can name. Their names are a part of the scene format."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from core.formats.limits import Size, SizedGenerator

# The module that makes each. It has a function of the same name, with _ for -, that takes random numbers.
MODULES = {
    "armillary": "garden.sculptures",
    "backdrop": "studio.backdrop",
    "balloon": "media.balloon",
    "banquet-hall": "hall.banquet",
    "bevelled-prism": "media.optics",
    "brilliant": "media.optics",
    "candles": "media.translucent",
    "carp-streamers": "garden.streamers",
    "chapel": "media.chapel",
    "cherry-tree": "garden.trees",
    "chess": "studio.chess",
    "cloister": "garden.cloister",
    "crystal-cavern": "cavern.cavern",
    "cumulus": "media.cumulus",  # A density grid.
    "cypress": "garden.trees",
    "drinks-table": "baths.glassware",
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
    "swimming-pool": "baths.swimming_pool",
}

# The objects and distinct triangles that each object has at least, whatever its seed.
MIN_SIZES = {
    "armillary": Size(4, 5_480),
    "backdrop": Size(1, 54),
    "balloon": Size(5, 5_964),
    "banquet-hall": Size(469, 157_612),
    "bevelled-prism": Size(1, 18),
    "brilliant": Size(1, 120),
    "candles": Size(9, 17_802),
    "carp-streamers": Size(8, 39_000),
    "chapel": Size(12, 11_160),
    "cherry-tree": Size(2, 45_888),
    "chess": Size(20, 32_460),
    "cloister": Size(309, 21_000),
    "crystal-cavern": Size(20, 8_800_546),
    "cypress": Size(2, 8_192),
    "drinks-table": Size(9, 21_456),
    "fairy-lights": Size(49, 352),
    "forest": Size(35_000, 616_690),
    "hills": Size(2, 137_824),
    "jade-bowl": Size(1, 8_320),
    "jade-knot": Size(1, 30_720),
    "knot": Size(2, 6_528),
    "lantern": Size(2, 156),
    "lavender": Size(2, 13_860),
    "light-bars": Size(15, 12),
    "material-rows": Size(43, 72),
    "orange-tree": Size(33, 5_768),
    "pool": Size(5, 7_586),
    "prism": Size(1, 12),
    "rotunda": Size(27, 9_516),
    "swimming-pool": Size(18, 190_000),
}


def _generate(module: str, name: str, seed: int) -> Any:
    """The module is imported only now, so that listing the scenes or opening a plain one does not wait."""
    function = getattr(import_module(f"scenes.{module}"), name.replace("-", "_"))
    return function(np.random.default_rng(seed))


GENERATORS: dict[str, Callable[[int], Any]] = {
    name: SizedGenerator(partial(_generate, module, name), MIN_SIZES.get(name, Size()))
    for name, module in MODULES.items()
}
