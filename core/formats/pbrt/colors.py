"""Parameters that are spectra: RGB, black bodies, samples, files and names."""

import numpy as np

from core.formats.description import spectra
from core.formats.description.description import Description
from core.formats.description.entity import Entity
from core.formats.description.substances import CONDUCTORS, GLASSES
from core.scene.arrays import Color, Floats, as_vector
from core.scene.color import BLUE, RED, YELLOW
from core.scene.material import ABBE_SCALE, MAX_DISPERSION

ILLUMINANT_KELVIN = {"stdillum-A": 2856.0, "stdillum-D50": 5003.0, "illum-acesD60": 6000.0}
FLUORESCENT_KELVIN = 4200.0
NAMED_COLORS = {
    **{f"metal-{name}-eta": eta for name, (eta, _) in CONDUCTORS.items()},
    **{f"metal-{name}-k": k for name, (_, k) in CONDUCTORS.items()},
    **{f"glass-{name}": (index, index, index) for name, (index, _) in GLASSES.items()},
    "stdillum-D65": (1.0, 1.0, 1.0),
}


class Colors:
    def __init__(self, description: Description) -> None:
        self._sources = description.sources
        self._notes = description.notes
        self._files: dict[str, Floats] = {}

    def surface(self, entity: Entity, name: str, default: float) -> Color:
        value = self._read(entity, name, default)
        return value if isinstance(value, tuple) else spectra.surface_color(value)

    def light(self, entity: Entity, name: str, default: float = 1.0) -> Color:
        """pbrt scales a light's spectrum to a luminance of 1, unless it is given as RGB."""
        value = self._read(entity, name, default)
        return value if isinstance(value, tuple) else spectra.at_unit_luminance(spectra.light_color(value))

    def refraction(self, entity: Entity, name: str, default: float) -> tuple[float, float]:
        """Give an index of refraction, and its dispersion as a `Material` has it."""
        value = entity.take(name)
        if value and isinstance(value.data, list) and entity.text(name).removeprefix("glass-") in GLASSES:
            index, abbe = GLASSES[entity.text(name).removeprefix("glass-")]
            return index, ABBE_SCALE / abbe
        if value and value.kind == "texture":
            self._notes.ignore("textured indices of refraction")
            return default, 0.0
        indices = self._read(entity, name, default)
        if isinstance(indices, tuple):
            blue = yellow = red = indices[1]
        else:
            blue, yellow, red = np.interp((BLUE, YELLOW, RED), spectra.WAVELENGTHS, indices).tolist()
        if yellow <= 0:
            entity.refuse(name, "be above 0")
        dispersion = ABBE_SCALE * (blue - red) / (yellow - 1) if yellow > 1 and red > 0 else 0.0
        return yellow, min(max(dispersion, 0.0), MAX_DISPERSION)

    def _read(self, entity: Entity, name: str, default: float) -> Color | Floats:
        """Give RGB, or a spectrum."""
        value = entity.take(name)
        if value is None or value.kind in ("float", "integer"):
            grey = entity.number(name, default)
            return grey, grey, grey
        if value.kind == "blackbody":
            return _black_body(entity.number(name, 0))
        if value.kind != "spectrum":
            return as_vector(entity.vector(name, (0, 0, 0)).clip(min=0))
        if isinstance(value.data, np.ndarray):
            return spectra.sampled(value.data)
        return self._named(entity.text(name))

    def _named(self, name: str) -> Color | Floats:
        if name in NAMED_COLORS:
            return NAMED_COLORS[name]
        if name in ILLUMINANT_KELVIN or name.startswith("stdillum-F"):
            self._notes.approximate("standard illuminants as black bodies")
            return _black_body(ILLUMINANT_KELVIN.get(name, FLUORESCENT_KELVIN))
        if name not in self._files:
            self._files[name] = spectra.read_spectrum(self._sources.find(name))
        return self._files[name]


def _black_body(kelvin: float) -> Floats:
    """pbrt scales it to a peak of 1."""
    radiance = spectra.black_body(kelvin)
    return np.asarray(radiance / radiance.max())
