"""What light sampling is given, and what it returns."""

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, u32, vec3
from core.device.math import TINY, clamp, dot


class LightSampleContext(Record):
    """A receiver, with a sketch of its BSDF: a diffuse part and one isotropic highlight."""

    position: vec3
    mask: u32  # A bit for each group of lights that reaches it.
    normal: vec3  # Of unit length, or zero if light reaches it from all around.
    gloss: float  # The highlight's share of what it reflects.
    wo: vec3  # The unit vector back along the path, which places the highlight.
    alpha: float  # The highlight's width, as in `Ggx`. It is negative at a caster.

    @staticmethod
    @func
    def anywhere(position: vec3, mask: u32) -> "LightSampleContext":
        """A receiver that responds uniformly to all directions."""
        return LightSampleContext(position, mask, vec3(0.0), 0.0, vec3(0.0), 1.0)

    @staticmethod
    @func
    def at_caster(position: vec3, mask: u32) -> "LightSampleContext":
        """A specular vertex between a light and the true receiver, which a photon does not know yet."""
        return LightSampleContext(position, mask, vec3(0.0), 0.0, vec3(0.0), -1.0)

    @func
    def is_at_caster(self) -> bool:
        return self.alpha < 0.0

    @func
    def may_sample(self, group: int) -> bool:
        """A caster samples every group, so that its pdf does not depend on the receiver's links."""
        return self.is_linked_to(group) or self.is_at_caster()

    @func
    def is_linked_to(self, group: int) -> bool:
        return bool(self.mask >> group & 1)

    @func
    def has_horizon(self) -> bool:
        return dot(self.normal, self.normal) > 0.0

    @func
    def cosine(self, direction: vec3, margin: float) -> float:
        """An upper bound of the cosine to a light, any part of which may be `margin` above `direction`."""
        return select(self.has_horizon(), clamp(dot(self.normal, direction) + margin, 0.0, 1.0), 1.0)

    @func
    def response(self, direction: vec3, margin: float, size: float) -> float:
        """An estimate of π × BSDF × cosine, for a light that spreads `size` radians around `direction`."""
        response = self.cosine(direction, margin)
        if self.gloss > 0.0 and response > 0.0:
            # The highlight is GGX's distribution of normals (Walter et al. 2007), without shadowing.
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
    """A direction towards a light. Its estimate of the incident light is `radiance` over `pdf`."""

    wi: vec3
    radiance: vec3  # If nothing is in the way.
    pdf: float  # By solid angle at the receiver. Zero if there is no sample.
    is_infinite: bool
    end: vec3  # Of the shadow ray. It is not on the light but just short of it, and unused if `is_infinite`.
    # Whether a ray can hit the light. It must be False for a delta light, and for a local light of any size
    # that has no bulb. Then `radiance` may be an irradiance, and `pdf` a probability.
    uses_mis: bool
