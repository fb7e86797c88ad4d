"""What lights return."""

from core.device import Record
from core.device.language import vec3


class LightSample(Record):
    wi: vec3
    radiance: vec3  # If nothing is in the way.
    pdf: float  # Zero if there is no sample.
    is_distant: bool
    end: vec3  # Where a shadow ray must stop, just short of a light that is not distant.
