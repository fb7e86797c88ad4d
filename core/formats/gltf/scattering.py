"""KHR_materials_volume_scatter, by which a volume's attenuation is partly scattering."""

from typing import Any

import numpy as np

from core.formats.gltf.material_schema import VolumeScatter
from core.scene import Medium
from core.scene.arrays import Floats, as_vector
from core.scene.checks import ROUNDING
from core.scene.medium import MAX_ANISOTROPY


def with_scattering(fields: dict[str, Any], source: VolumeScatter) -> dict[str, Any]:
    """Give the fields of a `Material`, with a medium in its glass, or else with subsurface scattering."""
    color = np.clip(source.multiscatter_color, 0, 1)
    if not color.any():
        return fields
    fields = dict(fields)
    attenuation = np.clip(fields.pop("attenuation_color"), ROUNDING, 1 - ROUNDING)
    sigma_t = -np.log(attenuation) / fields.pop("attenuation_distance")
    if fields.get("transmission"):
        g = min(max(source.scatter_anisotropy, -MAX_ANISOTROPY), MAX_ANISOTROPY)
        sigma_s = sigma_t * _single_scattering_albedo(color, g)
        return fields | {
            "medium": Medium(sigma_s=as_vector(sigma_s), sigma_a=as_vector(sigma_t - sigma_s), g=g)
        }

    # The light that is transmitted diffusely takes a random walk, which has the base colour in the end.
    share = min(max(fields.pop("diffuse_transmission", 0.0), 0.0), 1.0)
    scattered = color * fields.get("diffuse_transmission_color", 1.0)
    return fields | {
        "subsurface": share,
        "subsurface_radius": as_vector(1 / sigma_t),
        "base_color": as_vector((1 - share) * np.array(fields["base_color"]) + share * scattered),
    }


def _single_scattering_albedo(color: Floats, g: float) -> Floats:
    """That with which a thick body has this colour (Kulla and Conty 2017)."""
    s = 4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)
    return np.asarray(((1 - s**2) / (1 - g * s**2)).clip(0, 1))
