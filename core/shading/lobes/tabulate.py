"""`python -m core.shading.lobes.tabulate` integrates the lobes, and writes the tables of `albedo.py`."""

import numpy as np

from core.device import Array, backend, func, kernel
from core.device.language import select, vec3
from core.device.math import TINY, divide, safe_sqrt
from core.scene.arrays import Floats, Integers
from core.scene.material import DELTA_ALPHA
from core.shading.lobes import albedo
from core.shading.lobes.albedo import ANISOTROPY_STEPS, ETA_STEPS, SIDE, TABLES
from core.shading.lobes.fresnel import Reflectance, dielectric_f0
from core.shading.lobes.ggx import Ggx
from core.shading.lobes.glass import Glass
from core.shading.lobes.lobe import Lobe
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular

POINTS = 4096
LATTICE = (1, 1557, 1237)  # A rank-1 lattice: point i is i times this, modulo `POINTS`.


def tabulate(entries: Integers) -> Floats:
    """Integrate the albedo at each of these flat indices into the tables."""
    results = Array[float].empty(len(entries))
    _integrate(Array[int].of(entries), results, len(entries))
    return results.to_numpy()


@kernel
def _integrate(entries: Array[int], results: Array[float], count: int) -> None:
    for i in range(count):
        # Turn the index into a table, a roughness and a direction.
        table = entries[i] // SIDE**2
        row = entries[i] // SIDE % SIDE
        column = entries[i] % SIDE
        roughness = row / (SIDE - 1)
        cosine = max((column / (SIDE - 1)) ** 2, 1e-3)
        wo = vec3(safe_sqrt(1.0 - cosine * cosine), 0.0, cosine)
        facets = Ggx.of(max(roughness, 1.01 * DELTA_ALPHA**0.5), 0.0, DELTA_ALPHA)

        # Integrate the lobe that the table is for.
        if table >= albedo.REFLECTION:
            anisotropy, azimuth = divide(table - albedo.REFLECTION, ANISOTROPY_STEPS)
            along = azimuth / (ANISOTROPY_STEPS - 1)
            wo = vec3(wo.x * along, wo.x * safe_sqrt(1.0 - along * along), wo.z)
            facets = Ggx.of(facets.roughness(), anisotropy / (ANISOTROPY_STEPS - 1), DELTA_ALPHA)
            results[i] = _directional_albedo(
                Specular(facets, Reflectance(vec3(1.0), vec3(1.0)), vec3(1.0)), wo
            )
        elif table == albedo.GRAZING:
            results[i] = _directional_albedo(
                Specular(facets, Reflectance(vec3(0.0), vec3(1.0)), vec3(1.0)), wo
            )
        elif table == albedo.SHEEN:
            results[i] = _directional_albedo(Sheen(vec3(1.0), roughness, 0.0), wo)
        else:
            series, step = divide(table - albedo.GLASS, ETA_STEPS)
            root = step / (ETA_STEPS - 1) * albedo.MAX_CONTRAST_ROOT
            contrast = max(root * root, 1e-3) * select(series % 2 == 0, 1.0, -1.0)
            eta = (1.0 + contrast) / (1.0 - contrast)
            specular = select(table < albedo.CLEAR_GLASS, 1.0, 0.0)
            reflectance = Reflectance(vec3(specular * dielectric_f0(eta)), vec3(specular))
            # This tint turns radiance into power.
            results[i] = _directional_albedo(
                Glass(facets, 1.0, 1.0, reflectance, vec3(eta * eta), eta, False, 0.0), wo
            )


@func
def _directional_albedo(lobe: Lobe, wo: vec3) -> float:
    """Estimate the integral of BSDF × cosine, by importance sampling the lobe."""
    total = 0.0
    for point in range(POINTS):
        wi = lobe.sample(wo, vec3([(point * stride % POINTS + 0.5) / POINTS for stride in LATTICE])).wi
        if wi.z != 0.0:
            result = lobe.evaluate(wo, wi)
            total += result.value.x / max(result.pdf, TINY)
    return total / POINTS


if __name__ == "__main__":
    backend.start()
    np.save(albedo.ALBEDO_FILE, tabulate(np.arange(TABLES * SIDE**2)).astype(np.float16))
