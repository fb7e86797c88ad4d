"""Names for the numpy arrays and tuples that scenes are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]
Vector = tuple[float, float, float]
Color = tuple[float, float, float]  # Linear Rec.709.

LUMINANCE = (0.2126, 0.7152, 0.0722)


def as_vector(array: Floats) -> Vector:
    x, y, z = array.tolist()
    return x, y, z
