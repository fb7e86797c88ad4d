"""The light that arrives from infinitely far away."""

from dataclasses import dataclass

from core.scene.arrays import Color, Floats
from core.scene.sky import Sky


@dataclass(frozen=True, eq=False)
class EnvironmentMap:
    """A latitude-longitude image of finite, non-negative radiance. Row 0 is straight up."""

    pixels: Floats  # Height × width × RGB.
    name: str = ""


@dataclass(frozen=True)
class Environment:
    """An image, a procedural sky or one colour all around. The default is black."""

    source: EnvironmentMap | Sky | Color = (0.0, 0.0, 0.0)
    strength: float = 1.0
    rotation: float = 0.0  # Degrees: the source is looked up at Ry(rotation) · direction.
