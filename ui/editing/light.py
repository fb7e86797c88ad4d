"""The editor of a point, spot or directional light."""

from dataclasses import replace

from core.scene import DirectionalLight, Light, PointLight, SpotLight
from core.scene.arrays import Vector
from core.scene.lights import MAX_SUN_ANGLE
from ui.editing.links import edit_group
from ui.editing.placement import direction_from, height_and_bearing
from ui.editing.widgets import Tinted, distance_or_none, name_field, number, vector
from ui.panels.widgets import slider

DEGREES = "%.1f°"


class LightEditor:
    """Draws all the fields of a light."""

    def __init__(self) -> None:
        self._glow = Tinted()

    def edit(self, light: Light, scene_size: float) -> Light:
        """Returns the light as the user leaves it."""
        light = replace(light, name=name_field("Name", light.name, "What the outliner calls it."))
        light = (
            self._edit_sun(light)
            if isinstance(light, DirectionalLight)
            else self._edit_lamp(light, scene_size)
        )
        if isinstance(light, SpotLight):
            light = _edit_cone(light)
        return replace(light, group=edit_group(light.group, "It reaches the objects that this group lights."))

    def _edit_sun(self, sun: DirectionalLight) -> DirectionalLight:
        across = "The width of its disc. A wider one casts softer shadows; the sun's is 0.5°."
        return replace(
            sun,
            irradiance=self._glow.edit("Irradiance", sun.irradiance, "In lux, on a surface that faces it."),
            direction=_edit_direction(sun.direction),
            angle=slider("Angle", sun.angle, (0, MAX_SUN_ANGLE), across, form=DEGREES),
        )

    def _edit_lamp(self, lamp: PointLight, scene_size: float) -> PointLight:
        step = scene_size / 1000
        return replace(
            lamp,
            intensity=self._glow.edit("Intensity", lamp.intensity, "In candela: lux at a distance of 1."),
            position=vector("Position", lamp.position, "In the world.", step=step),
            radius=number("Radius", lamp.radius, "A larger bulb casts softer shadows.", min_step=step / 4),
            range=distance_or_none("Range", lamp.range, "Where it has faded out.", first=scene_size),
        )


def _edit_cone(spot: SpotLight) -> SpotLight:
    direction = _edit_direction(spot.direction)
    outer = slider("Outer angle", spot.outer_angle, (0.1, 90), "From its axis to the dark.", form=DEGREES)
    inner = slider("Inner angle", spot.inner_angle, (0, 90), "From its axis to where it fades.", form=DEGREES)
    return replace(spot, direction=direction, outer_angle=outer, inner_angle=min(inner, outer))


def _edit_direction(direction: Vector) -> Vector:
    height, bearing = height_and_bearing(direction)
    edited = (
        slider("Height", height, (-90, 90), "Where it shines from. At 90° it points down.", form=DEGREES),
        slider("Bearing", bearing, (-180, 180), "Where it shines from, from +Z towards +X.", form=DEGREES),
    )
    return direction if edited == (height, bearing) else direction_from(*edited)
