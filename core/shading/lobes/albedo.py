"""Tables of how much light each rough lobe scatters in all.

A microfacet lobe follows light to one facet only, and loses what would go on to another. Dividing by its
albedo puts that back (Turquin 2019). An upper lobe's albedo also tells what is left for those below.
"""

from pathlib import Path

from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, vec3
from core.device.math import clamp, normalize
from core.shading.lobes.ggx import Ggx

ALBEDO_FILE = Path(__file__).with_name("albedo.npy")  # Written by `python -m core.shading.lobes.tabulate`.

# The file is a stack of square tables, by roughness and by the square root of the cosine.
SIDE = 32
ETA_STEPS = 24  # For each side of glass, by the square root of the contrast |eta - 1| / (eta + 1).
MAX_CONTRAST_ROOT = 0.92  # That of eta 12.
BRUSH_STEPS = 8  # For a mirror, of the anisotropy, and of the cosine of the view's azimuth.
SHEEN, GRAZING, ENTERING_GLASS, LEAVING_GLASS, MIRROR = 0, 1, 2, 2 + ETA_STEPS, 2 + 2 * ETA_STEPS
TABLES = MIRROR + BRUSH_STEPS**2


class Albedos(Record):
    values: Array[float]

    @func
    def of_mirror(self, wo: vec3, facets: Ggx) -> float:
        albedo = 0.0
        if facets.alpha.x > facets.alpha.y:
            brushed, more = _cell(facets.anisotropy(), BRUSH_STEPS)
            azimuth, turn = _cell(abs(normalize(vec3(wo.xy, 0.0)).x), BRUSH_STEPS)
            for corner in range(4):
                up, along = corner & 1, corner >> 1
                table = MIRROR + (brushed + up) * BRUSH_STEPS + azimuth + along
                weight = select(up, more, 1.0 - more) * select(along, turn, 1.0 - turn)
                albedo += weight * self._look_up(table, wo.z, facets.roughness())
        else:
            albedo = self._look_up(MIRROR, wo.z, facets.roughness())
        return albedo

    @func
    def of_grazing(self, cosine: float, roughness: float) -> float:
        """Of a specular lobe that reflects nothing head-on, and everything at a grazing angle."""
        return self._look_up(GRAZING, cosine, roughness)

    @func
    def of_sheen(self, cosine: float, roughness: float) -> float:
        return self._look_up(SHEEN, cosine, roughness)

    @func
    def of_glass(self, cosine: float, roughness: float, eta: float) -> float:
        """Reflection and refraction together, as power."""
        step, blend = _cell(sqrt(abs(eta - 1.0) / (eta + 1.0)) / MAX_CONTRAST_ROOT, ETA_STEPS)
        first = select(eta > 1.0, ENTERING_GLASS, LEAVING_GLASS) + step
        albedo = 0.0
        for side in range(2):
            albedo += select(side, blend, 1.0 - blend) * self._look_up(first + side, cosine, roughness)
        return albedo

    @func
    def _look_up(self, table: int, cosine: float, roughness: float) -> float:
        row, down = _cell(roughness, SIDE)
        column, across = _cell(sqrt(cosine), SIDE)
        near = self.values.from_((table * SIDE + row) * SIDE + column)  # One address serves all four loads.
        upper = (1.0 - across) * near[0] + across * near[1]
        lower = (1.0 - across) * near[SIDE] + across * near[SIDE + 1]
        return upper + (lower - upper) * down


@func
def _cell(x: float, steps: int) -> tuple[int, float]:
    """The step at or before `x`, which runs from 0 to 1, and how far it is to the next."""
    position = clamp(x, 0.0, 1.0) * (steps - 1)
    step = min(int(position), steps - 2)
    return step, position - step
