"""`python -m core.shading.lobes.tabulate` integrates the lobes, and writes the tables of `albedo.py`."""

import numpy as np

from core.device import Array, backend, func, kernel
from core.device.language import select, vec3
from core.device.math import TINY, divide, safe_sqrt
from core.scene.arrays import Floats, Integers
from core.scene.material import DELTA_ALPHA
from core.shading.lobes import albedo
from core.shading.lobes.albedo import BRUSH_STEPS, ETA_STEPS, SIDE, TABLES
from core.shading.lobes.fresnel import Reflectance, head_on_reflectance
from core.shading.lobes.ggx import Ggx
from core.shading.lobes.glass import Glass
from core.shading.lobes.lobe import Lobe
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular

POINTS = 4096
LATTICE = (1, 1557, 1237)  # Point i is i times this, modulo `POINTS`, which fills the cube evenly.


def tabulate(entries: Integers) -> Floats:
    """The albedo at each of these flat indices."""
    results = Array[float].empty(len(entries))
    _integrate(Array[int].of(entries), results, len(entries))
    return results.to_numpy()


@kernel
def _integrate(entries: Array[int], results: Array[float], count: int) -> None:
    for i in range(count):
        table, row, column = entries[i] // SIDE**2, entries[i] // SIDE % SIDE, entries[i] % SIDE
        roughness, cosine = row / (SIDE - 1), max((column / (SIDE - 1)) ** 2, 1e-3)
        wo = vec3(safe_sqrt(1.0 - cosine * cosine), 0.0, cosine)
        facets = Ggx.of(max(roughness, 1.01 * DELTA_ALPHA**0.5), 0.0)
        if table >= albedo.MIRROR:
            brushed, azimuth = divide(table - albedo.MIRROR, BRUSH_STEPS)
            along = azimuth / (BRUSH_STEPS - 1)
            wo = vec3(wo.x * along, wo.x * safe_sqrt(1.0 - along * along), wo.z)
            facets = Ggx.of(facets.roughness(), brushed / (BRUSH_STEPS - 1))
            results[i] = _mean_weight(Specular(facets, Reflectance(vec3(1.0), vec3(1.0)), vec3(1.0)), wo)
        elif table == albedo.GRAZING:
            results[i] = _mean_weight(Specular(facets, Reflectance(vec3(0.0), vec3(1.0)), vec3(1.0)), wo)
        elif table == albedo.SHEEN:
            results[i] = _mean_weight(Sheen(vec3(1.0), roughness, 0.0), wo)
        else:
            root = (table - albedo.ENTERING_GLASS) % ETA_STEPS / (ETA_STEPS - 1) * albedo.MAX_CONTRAST_ROOT
            contrast = max(root * root, 1e-3) * select(table < albedo.LEAVING_GLASS, 1.0, -1.0)
            eta = (1.0 + contrast) / (1.0 - contrast)
            reflectance = Reflectance(vec3(head_on_reflectance(eta)), vec3(1.0))
            # This tint turns radiance into power.
            results[i] = _mean_weight(Glass(facets, 1.0, 1.0, reflectance, vec3(eta * eta), eta, False), wo)


@func
def _mean_weight(lobe: Lobe, wo: vec3) -> float:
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
