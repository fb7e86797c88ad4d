"""Bulbs: the spheres by which rays can hit the lights that have a radius."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.scene.arrays import as_vector
from core.scene.lights import Light, LocalLight, local_lights
from core.scene.material import Material
from core.scene.shapes import SPHERE, SceneObject

# Surfaces that are this far apart do not touch. It is a share of their distance from the origin.
TWIN_GAP = 5e-5


def bulbs_of(lights: Sequence[Light]) -> tuple[SceneObject, ...]:
    """The bulbs keep their lights' order. Twins are nested, as a ray finds one of two that coincide."""
    bulbs = []
    twins = Counter[tuple[float, ...]]()
    for light in local_lights(lights):
        if light.has_bulb:
            radius = light.bounding_radius
            gap = TWIN_GAP * (max(map(abs, light.position)) + 2 * radius)
            bulbs.append(_bulb(light, radius + gap * twins[*light.position, radius]))
            twins[*light.position, radius] += 1
    return tuple(bulbs)


def _bulb(light: LocalLight, radius: float) -> SceneObject:
    """A bulb is clear glass that glows. From afar it is a disc, whose area turns intensity into radiance."""
    radiance = as_vector(np.array(light.color) / (math.pi * radius**2))
    material = Material(
        base_color=(1.0, 1.0, 1.0),
        roughness=0.0,
        specular=0.0,
        transmission=1.0,
        thin_walled=True,
        emission=radiance,
        double_sided=True,
    )
    transform = np.diag([2.0 * radius] * 3 + [1.0])
    transform[:3, 3] = light.position
    return SceneObject(SPHERE, material, transform, light.name, light.group)
