"""The valley, with all that grows in it."""

import numpy as np

from scenes.forest.ground import lake, land
from scenes.forest.undergrowth import boulders, ferns, flowers, meadow, mushrooms, shrubs
from scenes.forest.valley import Valley
from scenes.forest.woods import woods
from scenes.modelling.placing import Parts


def forest(rng: np.random.Generator, density: float = 1) -> Parts:
    """It draws over a billion triangles, with a few meshes that its objects share.

    `density` multiplies the number of plants, of stones and of the land's texels. The land keeps its shape.
    """

    def own() -> np.random.Generator:
        """Random numbers for one part, so that how many it draws does not change the others."""
        return rng.spawn(1)[0]

    valley, spacing = Valley(rng), density**-0.5
    return [
        land(own(), valley, texels=2 * round(384 / spacing)),
        lake(own()),
        *woods(own(), valley, spacing),
        *shrubs(own(), valley, spacing),
        *meadow(own(), valley, spacing),
        *ferns(own(), valley, spacing),
        *flowers(own(), valley, spacing),
        *boulders(own(), valley, spacing),
        *mushrooms(own(), valley),
    ]
