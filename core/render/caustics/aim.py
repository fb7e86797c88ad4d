"""Learning where on the casters to start photons, from the noise that they have left in the image."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.device import Array
from core.device.language import f64
from core.integrator.caustics.photon_state import STRATA
from core.scene.arrays import Floats, Integers
from core.shading.casters import Aim

QUANTILES = np.linspace(0, 1, STRATA + 1)
# Each update keeps this share of the photons spread over all casters, for the caustics that it has not seen.
UNIFORM_SHARE = 0.2
SMOOTHING_WIDTHS = (1, 3, 9, 27)  # In strata. The neighbours of a noisy stratum are likely to be noisy too.


def by_stratum(strata: Integers, variances: Floats) -> Floats:
    """Add up the variances of gathers for each stratum."""
    return np.bincount(strata, variances, STRATA).astype(float)


@dataclass(frozen=True, eq=False)
class LearntAim:
    """A distribution of places along the curve over the casters, as a piecewise-linear CDF."""

    places: Floats = field(default_factory=QUANTILES.copy)
    cdf: Floats = field(default_factory=QUANTILES.copy)

    @cached_property
    def on_device(self) -> Aim:
        return Aim(Array[f64].of(self.places), Array[f64].of(self.cdf), len(self.places) - 1)

    def towards(self, variances: Floats, rate: float) -> "LearntAim":
        """Move that share of the photons to where they lower the noise most.

        `variances` are what each stratum of this aim has added to the image. Their sum is least when each
        stratum has photons in proportion to the root of its own (Neyman 1934).
        """
        if not variances.any():
            return self
        smooth = sum(np.convolve(variances, np.ones(width) / width, "same") for width in SMOOTHING_WIDTHS)
        wanted = np.append(0, np.sqrt(smooth).cumsum())
        strata = np.interp(QUANTILES, self.cdf, self.places)

        def mixture(places: Floats) -> Floats:
            old = np.interp(places, self.places, self.cdf)
            new = np.interp(old, QUANTILES, wanted / wanted[-1])
            return np.asarray((1 - rate) * old + rate * ((1 - UNIFORM_SHARE) * new + UNIFORM_SHARE * places))

        # The edges of the old strata keep each sharp step, and those of the new ones split the dense parts.
        knots = np.union1d(self.places, strata)
        places = np.union1d(strata, np.interp(QUANTILES, mixture(knots), knots))
        cdf = mixture(places)
        return LearntAim(places, cdf / cdf[-1])
