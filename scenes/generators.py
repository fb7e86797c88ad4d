"""The procedural objects that a scene file can name. Their names are a part of the scene format."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module

import numpy as np

from core.scene import SceneObject

# The module that makes each. It has a function of the same name, with _ for -, that takes random numbers.
MODULES = {
    "armillary": "garden.sculptures",
    "backdrop": "studio.backdrop",
    "banquet-hall": "hall.banquet",
    "cherry-tree": "garden.trees",
    "chess": "studio.chess",
    "cloister": "garden.cloister",
    "crystal-cavern": "cavern.cavern",
    "cypress": "garden.trees",
    "fairy-lights": "studio.fairy_lights",
    "forest": "forest.forest",
    "hills": "garden.hills",
    "knot": "garden.sculptures",
    "lantern": "garden.lanterns",
    "lavender": "garden.flowers",
    "material-rows": "studio.material_rows",
    "orange-tree": "garden.trees",
    "pool": "garden.pool",
    "rotunda": "garden.rotunda",
}


def _generate(name: str, seed: int) -> Sequence[SceneObject]:
    """The module is imported only now, so that listing the scenes or opening a plain one does not wait."""
    function = getattr(import_module(f"scenes.{MODULES[name]}"), name.replace("-", "_"))
    return tuple(function(np.random.default_rng(seed)))


GENERATORS = {name: partial(_generate, name) for name in MODULES}
