"""Point and spot lights with a radius, as objects that rays can hit."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.scene.arrays import as_vector
from core.scene.lights import Light, PointLight
from core.scene.material import Material
from core.scene.shapes import SPHERE, SceneObject

# A ball smaller than this share of its distance from the origin is lost in rounding, so it is a point.
MIN_RADIUS = 1e-5
TWIN_GAP = 5e-5  # As the same share. Surfaces that are this far apart do not touch.


def has_bulb(light: Light) -> bool:
    return isinstance(light, PointLight) and light.radius > MIN_RADIUS * max(*map(abs, light.position), 1e-3)


def bulbs_of(lights: Sequence[Light]) -> tuple[SceneObject, ...]:
    """In the order of their lights. Twins are nested, since a ray finds only one of two that coincide."""
    bulbs, twins = [], Counter[tuple[float, ...]]()
    for light in lights:
        if isinstance(light, PointLight) and has_bulb(light):
            gap = TWIN_GAP * (max(map(abs, light.position)) + 2 * light.radius)
            bulbs.append(_bulb(light, light.radius + gap * twins[*light.position, light.radius]))
            twins[*light.position, light.radius] += 1
    return tuple(bulbs)


def _bulb(light: PointLight, radius: float) -> SceneObject:
    """Perfectly clear glass that glows. From afar it is a disc, whose area turns intensity into radiance."""
    radiance = as_vector(np.array(light.intensity) / (math.pi * radius**2))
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
