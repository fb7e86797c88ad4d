"""What the stages of a wave of photons share.

A photon travels as a `Path`, through the same queues and stages. Its wave's "pixels" are the numbers of the
image's samples, and its "samples" are the numbers of the photons within each map.
"""

from core.device import Array, Record
from core.device.language import u64, vec2, vec3
from core.integrator.caustics.photon_map import Photon, PhotonMaps
from core.shading.casters import Casters, EmissionDistribution

STRATA = 1024  # The equally probable parts of the emission distribution, for which noise is added up.


class PhotonState(Record):
    """What a photon carries beside its path, whose throughput starts at 1."""

    photon: Photon  # As it would be stored at its latest vertex.
    first_power: vec3
    caster: int  # The side of an object that it was aimed at, by `side_of`.
    ticket: u64
    slot: int  # That it has claimed with that at its latest vertex, or `NO_SLOT`.
    reach: float  # Its first hit must be no farther than this.
    landings: int  # On rough surfaces, so far.
    pane_segments: int  # That solid panes have added to its way from the light to its first caster.
    padding: vec2


class PhotonWork(Record):
    casters: Casters
    emission: EmissionDistribution
    count: int  # The photons of one map.
    states: Array[PhotonState]  # By a path's id.
    maps: PhotonMaps
