"""What lights are given, and what they return."""

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, u32, vec3
from core.device.math import TINY, clamp, dot


class LightSampleContext(Record):
    """A point that gathers light, with a sketch of its BSDF: a matte part and one round highlight."""

    position: vec3
    mask: u32  # A bit for each group of lights that reaches it.
    normal: vec3  # Zero if it gathers from all around.
    gloss: float  # The highlight's share of what it reflects.
    wo: vec3
    alpha: float  # The highlight's width, as in `Ggx`.

    @staticmethod
    @func
    def anywhere(position: vec3, mask: u32) -> "LightSampleContext":
        """One that gathers evenly from all around."""
        return LightSampleContext(position, mask, vec3(0.0), 0.0, vec3(0.0), 1.0)

    @func
    def is_linked_to(self, group: int) -> bool:
        return bool(self.mask >> group & 1)

    @func
    def has_horizon(self) -> bool:
        return dot(self.normal, self.normal) > 0.0

    @func
    def cosine(self, direction: vec3, margin: float) -> float:
        """To a light that reaches `margin` higher above the horizon than its direction does."""
        return select(self.has_horizon(), clamp(dot(self.normal, direction) + margin, 0.0, 1.0), 1.0)

    @func
    def response(self, direction: vec3, margin: float, size: float) -> float:
        """`cosine`, with the highlight of a light that spreads `size` radians around its direction."""
        response = self.cosine(direction, margin)
        if self.gloss > 0.0 and response > 0.0:
            halfway = self.wo + direction
            length_squared = max(dot(halfway, halfway), 1e-4)
            cosine_squared = min(dot(halfway, self.normal) ** 2 / length_squared, 1.0)
            # A light's size blurs the highlight as roughness does, and most at grazing angles.
            alpha_squared = min(self.alpha * self.alpha + size * size / length_squared, 1.0)
            spread = 1.0 - cosine_squared + alpha_squared * cosine_squared
            highlight = alpha_squared / max(spread * spread, TINY) * 0.5 / sqrt(length_squared)
            response = self.gloss * highlight + (1.0 - self.gloss) * response
        return response


class LightSample(Record):
    wi: vec3
    radiance: vec3  # If nothing is in the way.
    pdf: float  # Zero if there is no sample.
    is_infinite: bool
    end: vec3  # Where a shadow ray must stop, just short of a light that is not distant.
    # False for a delta light, which no ray can hit. Its `radiance` is an irradiance, and `pdf` a probability.
    uses_mis: bool
