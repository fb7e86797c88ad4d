"""The hall, furnished and lit for a midwinter feast."""

import numpy as np

from scenes.hall.building import BAY, BAYS, CORNICE, HALF_LENGTH, HALF_WIDTH, bays, building
from scenes.hall.decorations import chandelier, fir_tree, garlands, icicles, paper_lanterns, stars, swags
from scenes.hall.furniture import banquet_table, bookcase, reading_desk
from scenes.hall.lights import with_lights_merged
from scenes.materials.natural import walnut
from scenes.modelling.placing import Parts, at, placed

ROWS = (-2.5, 2.5)  # The x of the tables, and of the chandeliers over them.


def banquet_hall(rng: np.random.Generator) -> Parts:
    wood = walnut(rng)
    parts = [*building(rng), stars(rng), *placed(fir_tree(rng), [at(z=4 - HALF_LENGTH)])]

    # The nave
    middles = np.linspace(BAY / 2 - HALF_LENGTH, HALF_LENGTH - BAY / 2, BAYS)
    hooks = (at(x, CORNICE + np.sqrt(HALF_WIDTH**2 - x**2), z) for x in ROWS for z in (-8, 2, 11))
    parts += placed(chandelier(drop=8.9), hooks)
    for z in middles[2::2]:
        parts += placed(swags(rng), [at(z=z)])
    parts += placed(banquet_table(rng, wood), (at(x, 0, z) for x in ROWS for z in (-7, 0, 7, 14)))

    # The aisles and the galleries
    library = placed(bookcase(rng, wood), [at(z=0.2 - BAY)]) + placed(reading_desk(wood), [at(z=-2.2)])
    for bay in bays():
        parts += placed(library + garlands(rng) + icicles(rng) + paper_lanterns(rng), [bay])
    return with_lights_merged(parts)
