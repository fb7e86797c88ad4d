"""The light that arrives from infinitely far away."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import cast

import numpy as np

from core.scene.arrays import Color, Floats
from core.scene.checks import LARGEST, as_floats, check_values, settle_color, settle_floats, settle_number
from core.scene.sky import Sky
from core.scene.studio import Studio

CONSTANT_MAP_SHAPE = (32, 64, 3)  # Enough rows that sampling by texel is close to uniform over the sphere.


@dataclass(frozen=True, eq=False)
class EnvironmentMap:
    """An equirectangular (latitude-longitude) image of finite, non-negative radiance. Row 0 is up."""

    pixels: Floats  # Height × width × RGB.
    name: str = ""
    file: Path | None = None  # Absolute. A scene can only be saved with a map that has one.

    def __post_init__(self) -> None:
        settle_floats(self, "pixels", "an environment map", None, None, 3)
        check_values("an environment map", self.pixels, low=0)


Source = EnvironmentMap | Sky | Studio | Color


@dataclass(frozen=True)
class Environment:
    """An image, a procedural sky or studio, or one colour all around. The default is black.

    An image may be given as its array of height × width × RGB, or as its path.
    """

    source: Source = (0.0, 0.0, 0.0)
    strength: float = 1.0
    rotation: float = 0.0  # Degrees: the source is looked up at Ry(rotation) · direction.

    def __post_init__(self) -> None:
        if isinstance(given := cast(object, self.source), str | PathLike):
            from core.formats.images import load_environment_map  # That module imports this one.

            object.__setattr__(self, "source", load_environment_map(Path(given)))
        if not isinstance(self.source, EnvironmentMap | Sky | Studio):
            if (values := as_floats("the environment's source", self.source)).ndim > 1:
                object.__setattr__(self, "source", EnvironmentMap(values))
            else:
                settle_color(self, "source", "the environment's colour")
        settle_number(self, "strength", "the environment's strength", 0, LARGEST)
        settle_number(self, "rotation", "the environment's rotation", -LARGEST, LARGEST)

    def radiance_map(self) -> Floats:
        """Give the source as a float32 equirectangular image, without strength or rotation."""
        if isinstance(self.source, EnvironmentMap):
            return np.ascontiguousarray(self.source.pixels, np.float32)
        if isinstance(self.source, Sky | Studio):
            return self.source.radiance_map()
        return np.full(CONSTANT_MAP_SHAPE, self.source, np.float32)
