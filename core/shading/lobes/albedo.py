"""Tables of directional albedo: the share of the light from one direction that a rough lobe scatters.

A single-scattering microfacet lobe loses the light that would go on to a second microfacet. Dividing by its
albedo compensates for that (Turquin 2019). An upper lobe's albedo also tells what is left for those below.
`wo` is in the shading frame, and `cosine` is its z.
"""

from pathlib import Path

from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, vec3
from core.device.math import clamp, largest, normalize
from core.shading.lobes.fresnel import Reflectance, dielectric_f0
from core.shading.lobes.ggx import Ggx

ALBEDO_FILE = Path(__file__).with_name("albedo.npy")  # Written by `python -m core.shading.lobes.tabulate`.

# The file is a stack of square tables, by roughness and by the square root of the cosine.
SIDE = 32
ETA_STEPS = 24  # For each side of glass, by the square root of the contrast |eta - 1| / (eta + 1).
MAX_CONTRAST_ROOT = 0.92  # That of eta 12.
ANISOTROPY_STEPS = 8  # For GGX reflection: steps of the anisotropy, and of the cosine of the azimuth of `wo`.
NEGLIGIBLE_REFLECTANCE = 1e-4  # It moves an albedo by less than the tables resolve.

# The first table of each kind.
SHEEN = 0
GRAZING = 1
GLASS = 2  # First those for entering it, and then those for leaving it.
CLEAR_GLASS = GLASS + 2 * ETA_STEPS  # The same for glass whose only reflection is total internal reflection.
REFLECTION = CLEAR_GLASS + 2 * ETA_STEPS
TABLES = REFLECTION + ANISOTROPY_STEPS**2


class Albedos(Record):
    values: Array[float]

    @func
    def of_reflection(self, wo: vec3, facets: Ggx) -> float:
        """Give the albedo of GGX reflection with a Fresnel term of 1."""
        albedo = 0.0
        if facets.alpha.x > facets.alpha.y:
            anisotropy, anisotropy_blend = _interval(facets.anisotropy(), ANISOTROPY_STEPS)
            azimuth, azimuth_blend = _interval(abs(normalize(vec3(wo.xy, 0.0)).x), ANISOTROPY_STEPS)
            for corner in range(4):
                up = corner & 1
                along = corner >> 1
                table = REFLECTION + (anisotropy + up) * ANISOTROPY_STEPS + azimuth + along
                by_anisotropy = select(up, anisotropy_blend, 1.0 - anisotropy_blend)
                weight = by_anisotropy * select(along, azimuth_blend, 1.0 - azimuth_blend)
                albedo += weight * self._look_up(table, wo.z, facets.roughness())
        else:
            albedo = self._look_up(REFLECTION, wo.z, facets.roughness())
        return albedo

    @func
    def of_grazing(self, cosine: float, roughness: float) -> float:
        """Give the albedo of GGX reflection with Schlick's Fresnel term for F0 = 0 and F90 = 1."""
        return self._look_up(GRAZING, cosine, roughness)

    @func
    def of_sheen(self, cosine: float, roughness: float) -> float:
        return self._look_up(SHEEN, cosine, roughness)

    @func
    def of_glass(self, cosine: float, roughness: float, eta: float, reflectance: Reflectance) -> float:
        """Give the albedo of reflection and refraction together, as power and not radiance.

        It is linear in F0 and F90, so three known cases give all others: plain glass, glass with both at 0,
        and a mirror with both at 1.
        """
        albedo = self._look_up_glass(GLASS, cosine, roughness, eta)
        plain_f0 = dielectric_f0(eta)
        extra_f0 = largest(reflectance.f0) - plain_f0
        extra_f90 = largest(reflectance.f90) - 1.0
        if max(abs(extra_f0), abs(extra_f90)) > NEGLIGIBLE_REFLECTANCE:
            clear = self._look_up_glass(CLEAR_GLASS, cosine, roughness, eta)
            mirror = self._look_up(REFLECTION, cosine, roughness)
            by_f0 = (mirror - albedo) / max(1.0 - plain_f0, NEGLIGIBLE_REFLECTANCE)
            by_f90 = albedo - clear - by_f0 * plain_f0
            albedo += by_f0 * extra_f0 + by_f90 * extra_f90
        return albedo

    @func
    def _look_up_glass(self, kind: int, cosine: float, roughness: float, eta: float) -> float:
        step, blend = _interval(sqrt(abs(eta - 1.0) / (eta + 1.0)) / MAX_CONTRAST_ROOT, ETA_STEPS)
        first = kind + select(eta > 1.0, 0, ETA_STEPS) + step
        albedo = 0.0
        for side in range(2):
            albedo += select(side, blend, 1.0 - blend) * self._look_up(first + side, cosine, roughness)
        return albedo

    @func
    def _look_up(self, table: int, cosine: float, roughness: float) -> float:
        """Interpolate one table bilinearly."""
        row, down = _interval(roughness, SIDE)
        column, across = _interval(sqrt(cosine), SIDE)
        near = self.values.from_((table * SIDE + row) * SIDE + column)  # One address serves all four loads.
        upper = (1.0 - across) * near[0] + across * near[1]
        lower = (1.0 - across) * near[SIDE] + across * near[SIDE + 1]
        return upper + (lower - upper) * down


@func
def _interval(x: float, steps: int) -> tuple[int, float]:
    """Give the step at or before `x`, which runs from 0 to 1, and the fraction of the way to the next."""
    position = clamp(x, 0.0, 1.0) * (steps - 1)
    step = min(int(position), steps - 2)
    return step, position - step
