"""Fresnel terms: the share of the light that a smooth interface reflects."""

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import vec3


class Reflectance(Record):
    """The two ends of a Fresnel curve."""

    f0: vec3  # At normal incidence.
    f90: vec3  # At grazing incidence.

    @func
    def at(self, weight: float) -> vec3:
        """Interpolate from F0, at a weight of 0, to F90."""
        return self.f0 + (self.f90 - self.f0) * weight

    @func
    def schlick(self, cosine: float) -> vec3:
        return self.at(schlick_weight(cosine))

    @func
    def towards(self, other: vec3, share: float) -> "Reflectance":
        """Blend it with a reflectance that is the same at every angle."""
        return Reflectance(self.f0 + (other - self.f0) * share, self.f90 + (other - self.f90) * share)


@func
def dielectric_f0(eta: float) -> float:
    contrast = (eta - 1.0) / (eta + 1.0)
    return contrast * contrast


@func
def schlick_weight(cosine: float) -> float:
    """Give the weight of F90 in Schlick's approximation (Schlick 1994)."""
    x = max(1.0 - cosine, 0.0)
    return x * x * x * x * x


@func
def fresnel_dielectric(cosine: float, eta: float) -> tuple[float, float]:
    """Give the exact Fresnel reflectance for unpolarised light, and the cosine of the refracted ray.

    `eta` is the index of refraction beyond the interface over that before it. Total internal reflection gives
    1 and 0.
    """
    refracted_squared = 1.0 - (1.0 - cosine * cosine) / (eta * eta)
    reflectance = 1.0
    refracted = 0.0
    if refracted_squared > 0.0:
        refracted = sqrt(refracted_squared)
        perpendicular = (cosine - eta * refracted) / (cosine + eta * refracted)
        parallel = (eta * cosine - refracted) / (eta * cosine + refracted)
        reflectance = 0.5 * (perpendicular * perpendicular + parallel * parallel)
    return reflectance, refracted
