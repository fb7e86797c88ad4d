"""Interference in a thin film (Belcour and Barla 2017), as KHR_materials_iridescence simplifies it."""

from math import pi, tau
from math import sqrt as host_sqrt

from core.device import func
from core.device.intrinsics import sqrt
from core.device.language import cos, exp, maximum, minimum, select, static, vec3
from core.device.math import Matrix, safe_sqrt
from core.scene.color import XYZ_TO_RGB
from core.shading.lobes.fresnel import dielectric_f0, schlick_weight

FROM_XYZ = Matrix.of(XYZ_TO_RGB)
# The CIE colour matching functions over wave number, as Gaussians. Each has the channel of XYZ, a height, a
# mean and a variance, in metres.
_GAUSSIANS = (
    (0, 5.4856e-13, 1.6810e6, 4.3278e9),
    (0, 9.7470e-14, 2.2399e6, 4.5282e9),
    (1, 4.4201e-13, 1.7953e6, 9.3046e9),
    (2, 5.2481e-13, 2.2084e6, 6.6121e9),
)
# The same as areas, and for path differences in nanometres.
RESPONSE = tuple(
    (channel, height * host_sqrt(tau * variance) / 1.0685e-7, mean * tau * 1e-9, variance * (tau * 1e-9) ** 2)
    for channel, height, mean, variance in _GAUSSIANS
)


@func
def film_reflectance(cosine: float, ior: float, thickness: float, base_f0: vec3) -> vec3:
    """Give the reflectance of a film in air, `thickness` nanometres thick, on a base with that F0."""
    # Refract into the film, and find the reflectance of its top.
    inside_squared = 1.0 - (1.0 - cosine * cosine) / (ior * ior)
    cos_inside = safe_sqrt(inside_squared)
    top = dielectric_f0(ior)
    top += (1.0 - top) * schlick_weight(cosine)

    # Find the reflectance of its bottom, and the phase shift of the two reflections.
    root = _sqrt(minimum(base_f0 + 0.0001, 0.9999))
    base_ior = (1.0 + root) / (1.0 - root)
    contrast = (base_ior - ior) / (base_ior + ior)
    bottom = contrast * contrast + (1.0 - contrast * contrast) * schlick_weight(cos_inside)
    shift = select(ior < 1.0, 0.0, pi) + select(base_ior < ior, vec3(pi), 0.0)

    # Sum Airy's series: the incoherent term, and the first two orders of interference.
    round_trip = minimum(maximum(top * bottom, 1e-5), 0.9999)
    from_below = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip)
    reflectance = top + from_below
    amplitude = from_below - (1.0 - top)
    for order in range(1, 3):
        amplitude *= _sqrt(round_trip)
        reflectance += 2.0 * amplitude * _fringes(order * 2.0 * ior * thickness * cos_inside, order * shift)
    return select(inside_squared > 0.0, minimum(maximum(reflectance, 0.0), 1.0), 1.0)


@func
def _fringes(path_difference: float, shift: vec3) -> vec3:
    """Give the RGB of one order of interference, by the Fourier transform of the matching functions."""
    xyz = vec3(0.0)
    for channel, area, frequency, decay in static(RESPONSE):
        wave = cos(frequency * path_difference + shift[channel])
        xyz[channel] += area * wave * exp(-decay * path_difference * path_difference)
    return FROM_XYZ.times(xyz)


@func
def _sqrt(v: vec3) -> vec3:
    return vec3(sqrt(v.x), sqrt(v.y), sqrt(v.z))
