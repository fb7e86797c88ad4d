"""A transform, as a scene file states it."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from core.formats.validation import Number
from core.scene.arrays import Floats
from core.scene.transforms import is_invertible


def affine(rows: Any) -> Floats:
    """The transform of which a file gives the top three rows."""
    return np.array([*rows, (0, 0, 0, 1)], float)


def _not_flat(rows: Any) -> Any:
    if not is_invertible(affine(rows)):
        raise ValueError("has a scale of zero, which flattens the object")
    return rows


Row = tuple[Number, Number, Number, Number]
Matrix = Annotated[tuple[Row, Row, Row], AfterValidator(_not_flat)]
