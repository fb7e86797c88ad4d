"""What lights are given, and what they return."""

from core.device import Record, func
from core.device.language import select, u32, vec3
from core.device.math import clamp, dot


class Receiver(Record):
    """A point that gathers light."""

    position: vec3
    mask: u32  # A bit for each group of lights that reaches it.
    normal: vec3  # Zero if it gathers from all around.
    padding: float

    @func
    def is_linked_to(self, group: int) -> bool:
        return bool(self.mask >> group & 1)

    @func
    def cosine(self, direction: vec3, margin: float) -> float:
        """To a light that reaches `margin` higher above the horizon than its direction does."""
        has_horizon = dot(self.normal, self.normal) > 0.0
        return select(has_horizon, clamp(dot(self.normal, direction) + margin, 0.0, 1.0), 1.0)


class LightSample(Record):
    wi: vec3
    radiance: vec3  # If nothing is in the way.
    pdf: float  # Zero if there is no sample.
    is_distant: bool
    end: vec3  # Where a shadow ray must stop, just short of a light that is not distant.
    has_size: bool  # If not, no ray can hit the light: `radiance` is an irradiance, and `pdf` a probability.
