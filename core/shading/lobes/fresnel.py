"""How much of the light that meets a smooth boundary is reflected."""

from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import vec3


class Reflectance(Record):
    """A reflectance between two ends."""

    head_on: vec3
    grazing: vec3

    @func
    def at(self, weight: float) -> vec3:
        return self.head_on + (self.grazing - self.head_on) * weight

    @func
    def schlick(self, cosine: float) -> vec3:
        return self.at(schlick_weight(cosine))

    @func
    def towards(self, other: vec3, share: float) -> "Reflectance":
        """Blended with a reflectance that is the same at every angle."""
        return Reflectance(
            self.head_on + (other - self.head_on) * share, self.grazing + (other - self.grazing) * share
        )


@func
def head_on_reflectance(eta: float) -> float:
    contrast = (eta - 1.0) / (eta + 1.0)
    return contrast * contrast


@func
def schlick_weight(cosine: float) -> float:
    """Blends from the reflectance head-on to that at a grazing angle (Schlick 1994)."""
    x = max(1.0 - cosine, 0.0)
    return x * x * x * x * x


@func
def dielectric_reflectance(cosine: float, eta: float) -> tuple[float, float]:
    """Fresnel's exact reflectance for unpolarised light, and the cosine of the refracted ray."""
    refracted_squared = 1.0 - (1.0 - cosine * cosine) / (eta * eta)
    reflectance, refracted = 1.0, 0.0
    if refracted_squared > 0.0:
        refracted = sqrt(refracted_squared)
        perpendicular = (cosine - eta * refracted) / (cosine + eta * refracted)
        parallel = (eta * cosine - refracted) / (eta * cosine + refracted)
        reflectance = 0.5 * (perpendicular * perpendicular + parallel * parallel)
    return reflectance, refracted
