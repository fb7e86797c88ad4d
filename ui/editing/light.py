"""What the window needs of each kind of light: a first light, its widgets, and its outline."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from core.scene import AreaLight, DirectionalLight, Light, PointLight, SpotLight
from core.scene.area_light import AREA_SHAPES
from core.scene.arrays import Floats, Vector, as_vector
from core.scene.bulbs import AREA_MESHES
from core.scene.lights import MAX_SUN_ANGLE, InfiniteLight, LocalLight
from core.scene.temperature import TEMPERATURES
from ui.editing.links import edit_group
from ui.editing.placement import axes_along, direction_from, height_and_bearing
from ui.editing.widgets import Tinted, distance_or_none, name_field, number, switch, vector
from ui.panels.widgets import choice, kelvin_or_off, slider

AnyLight = TypeVar("AnyLight", bound=Light)
Local = TypeVar("Local", bound=LocalLight)
Infinite = TypeVar("Infinite", bound=InfiniteLight)
Point = TypeVar("Point", bound=PointLight)

DEGREES = "%.1f°"
FIRST_DIRECTION = (-0.4, -0.8, -0.45)  # Of a new infinite light.
SOFTBOX_SIZE = 0.7  # Of a new one, over its distance from its target.


class LightEditor:
    """Draws all the fields of a light. An area light swings around `subject`, as on a boom."""

    def __init__(self, subject: Vector = (0.0, 0.0, 0.0)) -> None:
        self._subject = subject
        self._color = Tinted()

    def edit(self, light: Light, scene_size: float) -> Light:
        """Returns the light as the user leaves it."""
        controls: Controls[Light] = LIGHT_CONTROLS[light.kind]
        light = replace(light, name=name_field("Name", light.name, "What the outliner calls it."))
        light = controls.edit_common(light, self._color, scene_size)
        tints = "Tints it like a glowing body: a candle is 1,900 K, a bulb 2,700 K and daylight 6,500 K."
        kelvin = kelvin_or_off("Temperature", light.temperature or 0, TEMPERATURES, tints)
        light = replace(light, temperature=kelvin or None)
        before, light = light, controls.edit(light, scene_size)
        if isinstance(light, AreaLight) and isinstance(before, AreaLight) and light.axis != before.axis:
            light = _swung(before, light.direction, self._subject)
        return replace(light, group=edit_group(light.group, "It reaches the objects that this group lights."))


@dataclass(frozen=True)
class Controls(ABC, Generic[AnyLight]):
    """A kind of light in the window. Those that edit return the light as the user leaves it."""

    makes: type[AnyLight]

    @abstractmethod
    def new(self, position: Floats, target: Floats, irradiance: float) -> AnyLight:
        """A white light that gives `target` that irradiance."""

    @abstractmethod
    def edit_common(self, light: AnyLight, color: Tinted, scene_size: float) -> AnyLight:
        """Draw the fields that all local lights have, or all infinite ones."""

    def edit(self, light: AnyLight, scene_size: float) -> AnyLight:
        """Draw the fields that this kind adds."""
        return light

    def outline(self, light: AnyLight, size: float) -> Floats:
        """A closed line that marks a selected local light, as offsets from it. `size` suits the view."""
        return np.empty((0, 3))


class LocalControls(Controls[Local]):
    intensity_help = "In candela: lux at a distance of 1."

    def new(self, position: Floats, target: Floats, irradiance: float) -> Local:
        offset = target - position
        intensity = irradiance * float(offset @ offset)
        return self.makes(position=as_vector(position), intensity=(intensity, intensity, intensity))

    def edit_common(self, light: Local, color: Tinted, scene_size: float) -> Local:
        intensity = color.edit("Intensity", light.intensity, self.intensity_help)
        position = vector("Position", light.position, "In the world.", step=scene_size / 1000)
        return replace(light, intensity=intensity, position=position)


class InfiniteControls(Controls[Infinite]):
    def new(self, position: Floats, target: Floats, irradiance: float) -> Infinite:
        return self.makes(irradiance=(irradiance, irradiance, irradiance), direction=FIRST_DIRECTION)

    def edit_common(self, light: Infinite, color: Tinted, scene_size: float) -> Infinite:
        irradiance = color.edit("Irradiance", light.irradiance, "In lux, on a surface that faces it.")
        return replace(light, irradiance=irradiance, direction=_edit_direction(light.direction))


class PointControls(LocalControls[Point]):
    def edit(self, light: Point, scene_size: float) -> Point:
        softer = "A larger bulb casts softer shadows."
        return replace(
            light,
            radius=number("Radius", light.radius, softer, min_step=scene_size / 4000),
            range=distance_or_none("Range", light.range, "Where it has faded out.", first=scene_size),
            visible=_edit_visibility(light.visible),
        )


class SpotControls(PointControls[SpotLight]):
    def new(self, position: Floats, target: Floats, irradiance: float) -> SpotLight:
        offset = target - position
        direction = as_vector(offset / np.linalg.norm(offset))
        return replace(super().new(position, target, irradiance), direction=direction, inner_angle=30.0)

    def edit(self, light: SpotLight, scene_size: float) -> SpotLight:
        spot = super().edit(light, scene_size)
        direction = _edit_direction(spot.direction)
        to_dark, to_fading = "From its axis to the dark.", "From its axis to where it fades."
        outer = slider("Outer angle", spot.outer_angle, (0.1, 90), to_dark, form=DEGREES)
        inner = slider("Inner angle", spot.inner_angle, (0, 90), to_fading, form=DEGREES)
        return replace(spot, direction=direction, outer_angle=outer, inner_angle=min(inner, outer))

    def outline(self, light: SpotLight, size: float) -> Floats:
        """The rim of its cone."""
        around = np.linspace(0, math.tau, 32, endpoint=False)
        angle = math.radians(light.outer_angle)
        ring = np.column_stack([np.cos(around), np.sin(around)]) * math.sin(angle)
        rim = np.insert(ring, 2, -math.cos(angle), axis=1)
        return np.asarray(size * rim @ axes_along(light.direction).T)


class AreaControls(LocalControls[AreaLight]):
    intensity_help = "Its radiance. A larger one gives more light, and softer shadows."

    def new(self, position: Floats, target: Floats, irradiance: float) -> AreaLight:
        offset = target - position
        distance = float(np.linalg.norm(offset))
        side = float(f"{SOFTBOX_SIZE * distance:.2g}")
        # This is nearly the projected solid angle of a square, seen head-on.
        solid_angle = side**2 / (distance**2 + side**2 / math.pi)
        radiance = float(f"{irradiance / solid_angle:.2g}")
        return AreaLight(
            position=as_vector(position),
            intensity=(radiance, radiance, radiance),
            size=(side, side),
            direction=as_vector(offset / distance),
        )

    def edit(self, light: AreaLight, scene_size: float) -> AreaLight:
        shape = choice(
            "Shape", light.shape, {shape: shape for shape in AREA_SHAPES}, "As reflections show it."
        )
        step = scene_size / 4000
        width, height = (
            number(label, side, "The Scale tool changes it too.", min_step=step, lowest=step)
            for label, side in zip(("Width", "Length"), light.size, strict=True)
        )
        direction = _edit_direction(light.direction)
        visible = _edit_visibility(light.visible)
        return replace(light, shape=shape, size=(width, height), direction=direction, visible=visible)

    def outline(self, light: AreaLight, size: float) -> Floats:
        """Give the light's own rim."""
        corners = AREA_MESHES[light.shape].positions
        return np.asarray((corners[corners.any(axis=1)] * (*light.size, 0)) @ light.axes().T)


class DirectionalControls(InfiniteControls[DirectionalLight]):
    def new(self, position: Floats, target: Floats, irradiance: float) -> DirectionalLight:
        return replace(super().new(position, target, irradiance), angle=0.5)

    def edit(self, light: DirectionalLight, scene_size: float) -> DirectionalLight:
        across = "The width of its disc. A wider one casts softer shadows; the sun's is 0.5°."
        return replace(light, angle=slider("Angle", light.angle, (0, MAX_SUN_ANGLE), across, form=DEGREES))


# The controls of each `Light.kind`, in the order of the menu.
LIGHT_CONTROLS: dict[str, Controls[Any]] = {
    **dict.fromkeys(AREA_SHAPES, AreaControls(AreaLight)),
    "point": PointControls(PointLight),
    "spot": SpotControls(SpotLight),
    "directional": DirectionalControls(DirectionalLight),
}


def _swung(light: AreaLight, direction: Vector, subject: Vector) -> AreaLight:
    """Turn it to a direction, about the point of its beam that is nearest to the subject.

    A softbox is mostly out of the image, where no gizmo can be reached, and must stay aimed as it moves.
    """
    _, up, axis = light.axes().T
    reach = max(float(np.subtract(subject, light.position) @ axis), 0.0)
    turn = axes_along(direction) @ axes_along(light.direction).T
    position = light.position + reach * (axis - turn @ axis)
    return replace(light, position=as_vector(position), direction=direction, up=as_vector(turn @ up))


def _edit_visibility(visible: bool) -> bool:
    return switch("Visible", visible, "Whether the camera sees it. Reflections always do.")


def _edit_direction(direction: Vector) -> Vector:
    height, bearing = height_and_bearing(direction)
    edited = (
        slider("Height", height, (-90, 90), "Where it shines from. At 90° it points down.", form=DEGREES),
        slider("Bearing", bearing, (-180, 180), "Where it shines from, from +Z towards +X.", form=DEGREES),
    )
    return direction if edited == (height, bearing) else direction_from(*edited)
