"""Multiple importance sampling between photons and paths, for the light of a caustic.

A photon's direction comes from a light sample at the caster, and a path's from a BSDF sample at the receiver.
Specular bounces conserve étendue, so the two pdfs by solid angle can be compared, once the first is
multiplied by the photons that a gather expects. Both sides take that number from `Bounce`, as a constant of
the image: any weights that sum to 1 leave the mean as it is.
"""

from math import pi

from core.device import func
from core.integrator.state.context import Bounce


@func
def path_pdf_against_photons(receiver_pdf: float, bounce: Bounce) -> float:
    """Give the path's solid-angle pdf for MIS. No receiver counts as worse at finding light than Lambert."""
    return max(receiver_pdf, 1.0 / pi) / bounce.photons_per_gather
