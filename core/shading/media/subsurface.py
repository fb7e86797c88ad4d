"""The homogeneous, isotropic medium below a surface with subsurface scattering."""

from core.device import Record, func
from core.device.language import maximum, vec3
from core.device.math import dot
from core.shading.lobes.subsurface import multiple_scattering_albedo, single_scattering_albedo
from core.shading.material import Parameters
from core.shading.shapes import coordinate_error
from core.shading.surface import Surface

# The shortest mean free path, in the rounding errors that come from a primitive's size. With shorter steps,
# rays would miss the surface. The error that comes from its distance to the origin counts only once.
MIN_RADIUS = 32.0
MIN_IMPORTANCE = 0.2  # Even a black channel may shine through a thin part.


class SubsurfaceMedium(Record):
    albedo: vec3  # Of single scattering.
    material: int
    sigma_t: vec3  # The extinction coefficient.
    side: float  # 1 if it lies behind the material's surfaces, and -1 if the path came from their back.

    @staticmethod
    @func
    def below(surface: Surface, material: Parameters, side: float) -> "SubsurfaceMedium":
        albedo = vec3([single_scattering_albedo(channel) for channel in material.base_color])
        shortest = max(MIN_RADIUS * (surface.error - coordinate_error(surface)), surface.error)
        sigma_t = 1.0 / maximum(material.subsurface_radius, shortest)
        return SubsurfaceMedium(albedo, surface.material, sigma_t, side)

    @func
    def channel_importance(self) -> vec3:
        """Estimate the share of each channel's light that will come out again.

        A long walk ends up carrying one channel alone, so a bright channel that few walks follow speckles.
        """
        color = vec3([multiple_scattering_albedo(channel) for channel in self.albedo])
        return maximum(color, MIN_IMPORTANCE)

    @func
    def density(self) -> float:
        """Rank it among overlapping media: by its extinction, with absorption counted twice to break ties."""
        return dot(self.sigma_t, 2.0 - self.albedo)
