"""Learning the photons' emission distribution, from the noise that they have left in the image."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.device import Array, kernel
from core.device.language import f64, vec2, vec3
from core.device.math import ROUNDING
from core.integrator.caustics.photon_state import STRATA
from core.render.device_scene import DeviceScene
from core.scene.arrays import Floats, Integers
from core.shading.casters import Casters, EmissionDistribution
from core.shading.shapes import Shapes

QUANTILES = np.linspace(0, 1, STRATA + 1)
# Each update keeps this share of the photons spread over all casters, for the caustics that it has not seen.
UNIFORM_SHARE = 0.15
SOURCES = 96  # The noisy strata that an update looks at.
NEIGHBOURS = 12  # The strata over which the noise of one is spread, roughly.
BACK_WEIGHT = 1e-3  # Of a neighbour that faces the other way, such as the far side of a pane.


def by_stratum(strata: Integers, variances: Floats) -> Floats:
    """Add up the variances of gathers for each stratum."""
    return np.bincount(strata, variances, STRATA).astype(float)


@dataclass(frozen=True, eq=False)
class LearntEmission:
    """A distribution of places along the curve over the casters, as a piecewise-linear CDF."""

    places: Floats = field(default_factory=QUANTILES.copy)
    cdf: Floats = field(default_factory=QUANTILES.copy)

    @cached_property
    def on_device(self) -> EmissionDistribution:
        return EmissionDistribution(Array[f64].of(self.places), Array[f64].of(self.cdf), len(self.places) - 1)

    def sites(self, scene: DeviceScene) -> Floats:
        """Download the position and the normal in the middle of each stratum, as 2 × strata × 3."""
        sites = Array[vec3].empty(2 * STRATA)
        _locate(sites, self.on_device, scene.uploaded.casters, scene.world.shapes)
        return sites.to_numpy().reshape(2, STRATA, 3)

    def towards(self, variances: Floats, sites: Floats, rate: float) -> "LearntEmission":
        """Move that share of the photons to where they lower the noise most.

        `variances` are what each stratum of this one has added to the image. Their sum is least when the
        photons' density follows the root of their second moment (Neyman 1934).
        """
        if not variances.any():
            return self
        strata = np.interp(QUANTILES, self.cdf, self.places)
        widths = np.maximum(np.diff(strata), 1e-18)
        moments = _spread(variances / variances.max(), widths, *sites)
        wanted = np.append(0, (widths * np.sqrt(moments)).cumsum())

        def mixture(places: Floats) -> Floats:
            old = np.interp(places, self.places, self.cdf)
            new = np.interp(old, QUANTILES, wanted / wanted[-1])
            return np.asarray((1 - rate) * old + rate * ((1 - UNIFORM_SHARE) * new + UNIFORM_SHARE * places))

        # The edges of the old strata keep each sharp step, and those of the new ones split the dense parts.
        knots = np.union1d(self.places, strata)
        places = np.union1d(strata, np.interp(QUANTILES, mixture(knots), knots))
        cdf = mixture(places)
        return LearntEmission(places, cdf / cdf[-1])


def _spread(variances: Floats, widths: Floats, positions: Floats, normals: Floats) -> Floats:
    """Estimate each stratum's second moment for a unit of the curve, from the noise of those around it.

    Neighbours in space may be far apart on the curve, and few photons show what each is worth. The kernel has
    a long tail, so that the rim of a caustic is not missed.
    """
    # Resample the noisy strata in proportion to their deviation.
    deviations = np.sqrt(variances)
    sums = deviations.cumsum()
    sources, repeats = np.unique(
        sums.searchsorted((np.arange(SOURCES) + 0.5) / SOURCES * sums[-1]), return_counts=True
    )
    noise = repeats * deviations[sources] / widths[sources]

    by_axis = np.ascontiguousarray(positions.T) / (np.ptp(positions) or 1.0)
    squares = np.asarray(sum((axis - axis[sources, None]) ** 2 for axis in by_axis))
    bandwidths = np.maximum(np.partition(squares, NEIGHBOURS, axis=1)[:, NEIGHBOURS, None], ROUNDING**2)
    kernels = (bandwidths / (bandwidths + squares)) ** 2
    kernels[normals[sources] @ normals.T < 0] *= BACK_WEIGHT
    return np.asarray(noise / (kernels @ widths) @ kernels)


@kernel
def _locate(sites: Array[vec3], emission: EmissionDistribution, casters: Casters, shapes: Shapes) -> None:
    for stratum in range(STRATA):
        place, _ = emission.sample((stratum + 0.5) / STRATA)
        surface, _ = casters.sample(shapes, place, vec2(0.5))
        sites[stratum] = surface.position
        sites[STRATA + stratum] = surface.normal
