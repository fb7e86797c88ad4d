"""The kinds of small light. Each is a bare octahedron, since glass around it would block shadow rays."""

from dataclasses import dataclass

import numpy as np

from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Color, Floats, Vector, as_vector
from scenes.modelling.meshes import merge, moved
from scenes.modelling.placing import Parts
from scenes.modelling.scattering import OCTAHEDRON, scattered


@dataclass(frozen=True)
class Bulb:
    name: str
    color: Color
    radiance: float
    radii: float | Vector

    def at(self, spots: Floats) -> SceneObject:
        glow = Material.emitter(as_vector(self.radiance * np.array(self.color, float)), self.name)
        return SceneObject(scattered(OCTAHEDRON, spots, self.radii), glow, name=self.name)


FLAME = Bulb("flames", (1, 0.46, 0.13), 210, (0.012, 0.032, 0.012))
FAIRY = Bulb("fairy lights", (1, 0.56, 0.2), 32, 0.016)
ICICLE = Bulb("icicle lights", (0.22, 0.5, 1), 70, 0.014)
STAR = Bulb("stars", (0.55, 0.72, 1), 26, 0.018)
READING = Bulb("reading lamps", (1, 0.66, 0.32), 260, 0.035)
BAUBLES = (
    Bulb("gold lights", (1, 0.6, 0.2), 70, 0.022),
    Bulb("red lights", (1, 0.06, 0.04), 70, 0.026),
    Bulb("blue lights", (0.08, 0.45, 1), 60, 0.026),
)


def with_lights_merged(parts: Parts) -> Parts:
    """The same parts, with all the lights of a kind in one mesh."""
    kinds: dict[Material, list[Mesh]] = {}
    others = []
    for part in parts:
        if any(part.material.emission) and isinstance(part.shape, Mesh):
            kinds.setdefault(part.material, []).append(moved(part.shape, part.transform))
        else:
            others.append(part)
    return others + [SceneObject(merge(*meshes), glow, name=glow.name) for glow, meshes in kinds.items()]
