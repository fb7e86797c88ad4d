"""The interface of a BSDF lobe."""

from typing import Protocol

from core.device import Record
from core.device.language import vec3


class Evaluation(Record):
    value: vec3  # BSDF × |cosine| at `wi`.
    pdf: float  # Of sampling `wi`, by solid angle.


class LobeSample(Record):
    wi: vec3  # In the shading frame, or zero if the sample has failed.
    eta: float  # The index of refraction on the side of `wi`, over that on the side of `wo`.
    is_delta: bool
    delta_weight: vec3  # BSDF × cosine / pdf for a delta lobe, which `evaluate` cannot give.


class Lobe(Protocol):
    """One term of a BSDF. Directions are in the shading frame: +z is the shading normal, and wo.z > 0."""

    def sampling_weight(self, wo: vec3) -> float:
        """Estimate its albedo, which decides how often it is sampled. At 0 the lobe is left out."""

    def is_rough(self) -> bool:
        """Whether it is not a delta lobe, which scatters into single directions as a mirror does."""

    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        """Give its value and its pdf. Both are zero for a delta lobe."""

    def sample(self, wo: vec3, u: vec3) -> LobeSample:
        """Sample `wi` with the pdf that `evaluate` gives. `u.z` is free for a discrete choice."""
