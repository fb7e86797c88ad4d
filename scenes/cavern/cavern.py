"""The cavern, with all that grows in it."""

import numpy as np

from scenes.cavern.boat import boat
from scenes.cavern.cave import Cave
from scenes.cavern.crystals import glowing_crusts, great_clusters, quartz_crust
from scenes.cavern.life import giant_mushrooms, glow_worms, mushrooms
from scenes.cavern.rock import dripstones, lake, pebbles, wall
from scenes.modelling.placing import Parts, at, placed


def crystal_cavern(rng: np.random.Generator, detail: float = 1) -> Parts:
    """It has 8.8 M triangles, of which 2.4 M emit, and no two parts share a mesh.

    `detail` multiplies the wall's triangles and the number of small things. The cave keeps its shape, and
    fewer lights are brighter in proportion, so that it keeps its lighting too.
    """

    def some(count: int) -> int:
        return round(count * detail)

    def own() -> np.random.Generator:
        """Random numbers for one part, so that how many it draws does not change the others."""
        return rng.spawn(1)[0]

    cave, brightness = Cave(rng), 1 / detail
    return [
        wall(own(), cave, some(3_000_000)),
        lake(own()),
        dripstones(own(), cave, stalactites=some(4000), stalagmites=some(600)),
        pebbles(own(), cave, some(72_500)),
        quartz_crust(own(), cave, some(70_000)),
        *great_clusters(own()),
        *glowing_crusts(own(), cave, some(38_134), brightness),
        glow_worms(own(), cave, some(15_000), brightness),
        *mushrooms(own(), cave, some(10_000), brightness),
        *placed(giant_mushrooms(own()), [at(-3.5, 0.1, 17)]),
        *placed(boat(own()), [at(2.5, 0, 13, turn=-30)]),
    ]
