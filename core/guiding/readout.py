"""Reading back what a field has learnt at one place, for people to look at."""

import numpy as np

from core.device import Array, kernel
from core.device.language import vec3
from core.device.math import facing_of
from core.guiding.field import DIRECTIONS, GuidingField
from core.guiding.partition import Site
from core.scene.arrays import Floats, Vector


def learnt_directions(field: GuidingField, position: Vector, normal: Vector) -> Floats:
    """Give each bin's solid-angle pdf. Rows go from +Y down, and columns around as in a panorama."""
    pdfs = Array[float].empty(DIRECTIONS.bins)
    _read(pdfs, field, vec3(*position), vec3(*normal))
    return np.reshape(pdfs.to_numpy(), DIRECTIONS)


@kernel
def _read(pdfs: Array[float], field: GuidingField, position: vec3, normal: vec3) -> None:
    for bin in range(DIRECTIONS.bins):
        pdfs[bin] = field.direction_pdf(field.partition.cell_at(Site(position, facing_of(normal))), bin)
