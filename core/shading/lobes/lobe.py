"""What every lobe offers, and what it returns."""

from typing import Protocol

from core.device import Record
from core.device.language import vec3


class Evaluation(Record):
    value: vec3  # The BSDF times the cosine at `wi`.
    pdf: float  # Of sampling `wi`.


class LobeSample(Record):
    wi: vec3  # Zero if the light is lost.
    eta: float  # The index of refraction that `wi` is in, over that of `wo`.
    is_delta: bool
    delta_weight: vec3  # What `evaluate` cannot give for a smooth lobe: its value over its pdf.


class Lobe(Protocol):
    """Directions are in a frame whose +z is the shading normal, with `wo` above the surface."""

    def sampling_weight(self, wo: vec3) -> float:
        """Roughly how much light it scatters, which decides how often it is sampled. At 0 it is left out."""

    def is_rough(self) -> bool:
        """False if it scatters into single directions, as a mirror does."""

    def evaluate(self, wo: vec3, wi: vec3) -> Evaluation:
        """Zero unless it is rough."""

    def sample(self, wo: vec3, u: vec3) -> LobeSample: ...
