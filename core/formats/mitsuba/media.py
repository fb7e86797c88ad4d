"""Mitsuba's media."""

import numpy as np

from core.formats.description.description import Description
from core.formats.description.entity import Translations
from core.formats.description.patterns import typical_color
from core.formats.description.volumes import Volume, mean_cosine
from core.formats.grids import load_grid
from core.formats.mitsuba.document import Plugin
from core.formats.mitsuba.textures import Textures
from core.scene import Medium
from core.scene.arrays import Floats, as_vector


class Media:
    def __init__(self, textures: Textures, description: Description) -> None:
        self._textures = textures
        self._sources = description.sources
        self._notes = description.notes
        self._translations = Translations(self._translate, description.notes)

    def volume(self, medium: Plugin | None) -> Volume | None:
        return self._translations[medium] if medium else None

    def _translate(self, medium: Plugin) -> Volume | None:
        if medium.type not in ("homogeneous", "heterogeneous"):
            medium.drop(self._notes)
            return None
        medium.skip("sample_emitters", "has_spectral_extinction")  # These change only the noise.
        grid = None
        to_world: Floats = np.eye(4)
        extinction: Floats = np.ones(3)
        if (source := _volume(medium, "sigma_t")) and source.type == "gridvolume":
            with source.reading(self._notes):
                source.skip("raw", "accel")
                grid = load_grid(self._sources.find(source.text("filename")))
                to_world = source.transform()
        else:
            extinction = self._uniform(medium, "sigma_t", 1)
        albedo = self._uniform(medium, "albedo", 0.75).clip(0, 1)
        sigma_s, sigma_a = extinction * albedo, extinction * (1 - albedo)
        if "sigma_s" in medium:  # As Mitsuba 0.6 has it.
            sigma_s, sigma_a = self._uniform(medium, "sigma_s", 0), self._uniform(medium, "sigma_a", 0)
        matter = Medium(
            density=medium.number("scale", 1),
            sigma_s=as_vector(sigma_s),
            sigma_a=as_vector(sigma_a),
            g=self._mean_cosine(medium.nested("phase")),
            grid=grid,
        )
        return Volume(matter, to_world)

    def _uniform(self, medium: Plugin, name: str, default: float) -> Floats:
        if (source := _volume(medium, name)) is None:
            return np.array(typical_color(self._textures.color(medium, name, default)))
        if source.type != "constvolume":
            self._notes.ignore(f"{source} as a medium's {name}")
            return np.full(3, default)
        with source.reading(self._notes):
            source.skip("to_world")
            return np.array(typical_color(self._textures.color(source, "value", 1)))

    def _mean_cosine(self, phase: Plugin | None) -> float:
        if phase and phase.type == "hg":
            with phase.reading(self._notes):
                return mean_cosine(phase.number("g", 0.8))
        if phase and phase.type != "isotropic":
            self._notes.approximate(f"{phase} as isotropic")
        return 0.0


def _volume(medium: Plugin, name: str) -> Plugin | None:
    return medium.named(name, "volume") if name in medium.names_of("volume") else None
