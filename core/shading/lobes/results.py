"""What lobes return."""

from core.device import Record
from core.device.language import vec3


class Evaluation(Record):
    value: vec3  # The BSDF times the cosine at `wi`.
    pdf: float  # Of sampling `wi`.


class LobeSample(Record):
    wi: vec3  # Zero if the light is lost.
    eta: float  # The index of refraction that `wi` is in, over that of `wo`.
    is_smooth: bool
    smooth_weight: vec3  # What `evaluate` cannot give for a smooth lobe: its value over its pdf.
