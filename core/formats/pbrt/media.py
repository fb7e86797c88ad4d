"""pbrt's named media."""

import numpy as np

from core.errors import SceneError
from core.formats.description.description import Description
from core.formats.description.entity import Entity, Translations
from core.formats.description.substances import SCATTERERS
from core.formats.description.volumes import Volume, mean_cosine
from core.formats.notes import Notes
from core.formats.pbrt.colors import Colors
from core.formats.pbrt.world import World
from core.formats.validation import excerpt
from core.scene import DensityGrid, Medium
from core.scene.arrays import Color, as_vector
from core.scene.transforms import scaling, translation


class Media:
    def __init__(self, world: World, colors: Colors, description: Description) -> None:
        self._named = world.media
        self._transforms = {entity: state.transform for entity, state in world.media.values()}
        self._colors = colors
        self._notes = description.notes
        self._translations = Translations(self._translate, description.notes)

    def volume(self, name: str) -> Volume | None:
        if not name:
            return None
        if name not in self._named:
            raise SceneError(f"the medium {excerpt(name)} is not defined")
        return self._translations[self._named[name].entity]

    def _translate(self, entity: Entity) -> Volume | None:
        if entity.type not in ("homogeneous", "uniformgrid"):
            entity.drop(self._notes)
            return None
        sigma_s, sigma_a = coefficients(entity, "preset", "", self._colors, self._notes)
        radiance = np.array(self._colors.light(entity, "Le", 0))
        if (scales := entity.rows("Lescale", 1)) is not None:
            radiance *= scales.mean()
            if len(scales) > 1:
                self._notes.approximate('a grid of "Lescale" as its mean')
        medium = Medium(
            density=entity.number("scale", 1),
            sigma_s=sigma_s,
            sigma_a=sigma_a,
            emission=as_vector(radiance * sigma_a),
            g=mean_cosine(entity.number("g", 0)),
            grid=_grid(entity) if entity.type == "uniformgrid" else None,
        )
        low, high = entity.vector("p0", (0, 0, 0)), entity.vector("p1", (1, 1, 1))
        box = translation(np.minimum(low, high)) @ scaling(abs(high - low))
        return Volume(medium, self._transforms[entity] @ box)


def coefficients(entity: Entity, key: str, default: str, colors: Colors, notes: Notes) -> tuple[Color, Color]:
    """Give the scattering and the absorption: of the substance that `key` names, or as they are given."""
    name = entity.text(key, "" if "sigma_s" in entity else default)
    if name in SCATTERERS:
        return SCATTERERS[name]
    if name:
        notes.ignore(f"the substance {excerpt(name)}")
    return colors.surface(entity, "sigma_s", 1), colors.surface(entity, "sigma_a", 1)


def _grid(entity: Entity) -> DensityGrid:
    x, y, z = (entity.integer(name, 1, least=1) for name in ("nx", "ny", "nz"))
    densities = entity.required_rows("density", 1)
    if len(densities) != x * y * z:
        entity.refuse("density", f"hold {x:,} × {y:,} × {z:,} numbers, not {len(densities):,}")
    return DensityGrid(densities.reshape(z, y, x).astype(np.float32))
