"""Bulbs: the surfaces by which rays can hit the lights that have a size.

A bulb is clear glass that glows, so paths and shadow rays go straight through it. That of an area light is a
flat mesh, and any other is a sphere.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from core.scene.area_light import AreaLight
from core.scene.arrays import Color, as_vector
from core.scene.lights import Light, LocalLight, local_lights
from core.scene.material import Material
from core.scene.shapes import SPHERE, Mesh, SceneObject, Shape
from core.scene.transforms import compose

# Surfaces that are this far apart do not touch. It is a share of their distance from the origin.
TWIN_GAP = 5e-5
MAX_LAYERS = 16  # Of the area lights in one plane. A ceiling may have thousands, which do not overlap.
DISC_SIDES = 64


class HiddenGlow(Material):
    """The material of a bulb that the camera does not see."""

    is_hidden = True


def _disc() -> Mesh:
    """Make a polygon with just the area of the circle."""
    step = math.tau / DISC_SIDES
    corners = np.arange(DISC_SIDES)
    rim = 0.5 * math.sqrt(step / math.sin(step)) * np.exp(1j * step * corners)
    positions = np.r_[np.column_stack([rim.real, rim.imag, np.zeros(DISC_SIDES)]), np.zeros((1, 3))]
    return Mesh(positions, np.column_stack([corners, np.roll(corners, -1), np.full(DISC_SIDES, DISC_SIDES)]))


def _square() -> Mesh:
    corners = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
    return Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))


AREA_MESHES = {"rectangle": _square(), "disc": _disc()}  # They are 1 across, and face +Z.


def bulb_shape(light: Light) -> Shape | None:
    if isinstance(light, AreaLight):
        return AREA_MESHES[light.shape]
    return SPHERE if light.has_bulb else None


def bulbs_of(lights: Sequence[Light]) -> tuple[SceneObject, ...]:
    """The bulbs keep their lights' order. Twins are set apart, as a ray finds one of two that coincide."""
    twins = Counter[Hashable]()
    return tuple(
        _panel(light, twins) if isinstance(light, AreaLight) else _ball(light, twins)
        for light in local_lights(lights)
        if light.has_bulb
    )


def _ball(light: LocalLight, twins: Counter[Hashable]) -> SceneObject:
    """From afar it is a disc, whose area turns intensity into radiance. Changes `twins`."""
    radius = light.bounding_radius
    place = *light.position, radius
    radius += TWIN_GAP * (max(map(abs, light.position)) + 2 * radius) * twins[place]
    twins[place] += 1

    material = _glowing(light, as_vector(np.array(light.color) / (math.pi * radius**2)), double_sided=True)
    transform = np.diag([2.0 * radius] * 3 + [1.0])
    transform[:3, 3] = light.position
    return SceneObject(SPHERE, material, transform, light.name, light.group)


def _panel(light: AreaLight, twins: Counter[Hashable]) -> SceneObject:
    """It floats just before its plane, so that it may lie flush with a ceiling. Changes `twins`."""
    axes = light.axes()
    normal = axes[:, 2]
    plane = *normal.round(4).tolist(), f"{normal @ light.position:.5g}"
    gap = TWIN_GAP * (np.abs(light.position) @ abs(normal) + 2 * light.bounding_radius)
    position = light.position + normal * gap * (1 + twins[plane] % MAX_LAYERS)
    twins[plane] += 1

    material = _glowing(light, light.color, double_sided=False)
    transform = compose(position, axes, (*light.size, min(light.size)))
    return SceneObject(AREA_MESHES[light.shape], material, transform, light.name, light.group)


def _glowing(light: LocalLight, radiance: Color, double_sided: bool) -> Material:
    kind = Material if light.visible else HiddenGlow
    return kind(
        base_color=(1.0, 1.0, 1.0),
        roughness=0.0,
        specular=0.0,
        transmission=1.0,
        thin_walled=True,
        emission=radiance,
        double_sided=double_sided,
    )
