"""The lights of UsdLux. An intensity is a radiance, which `normalize` divides by the light's size."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from pxr import Usd, UsdLux

from core.formats.importers import UPRIGHT
from core.formats.looks import Look
from core.formats.pages import Dome
from core.formats.usd.solids import revolved, z_to
from core.formats.usd.stage import Stage
from core.scene import (
    AreaLight,
    DirectionalLight,
    Light,
    Mesh,
    PointLight,
    SpotLight,
)
from core.scene.arrays import LUMINANCE, Floats, as_vector
from core.scene.lights import MAX_SUN_ANGLE
from core.scene.transforms import scaling

AREAS = ("RectLight", "DiskLight")
ANALYTIC = ("SphereLight", "DistantLight", *AREAS)
SURFACES = ("CylinderLight",)
DOMES = ("DomeLight", "DomeLight_1")
BACKWARDS = (0.0, 0.0, -1.0)  # The way that a light shines in its own space.
UNREAD = {"shaping:ies:file": "IES profiles", "shaping:focus": "the focus of lights"}


class Lamp:
    """One light prim. `transform` leads from its space to the stage's."""

    def __init__(self, stage: Stage, prim: Usd.Prim, transform: Floats) -> None:
        self._stage = stage
        self._prim = prim
        self._transform = transform
        self._is_normalized = self._input("normalize", False)
        exposure = np.exp2(self._input("exposure", 0.0))
        self._radiance = (
            np.array(self._input("color", (1, 1, 1)), float) * self._input("intensity", 1.0) * exposure
        )
        if self._input("enableColorTemperature", False):
            self._radiance *= UsdLux.BlackbodyTemperatureAsRgb(self._input("colorTemperature", 6500.0))
        self._radiance = self._radiance.clip(min=0)
        stage.notes.ignore(*(feature for name, feature in UNREAD.items() if self._input(name, None)))

    def light(self) -> Light:
        """Read a light of the `ANALYTIC` kinds, in the stage's space."""
        name = self._prim.GetName()
        if self._prim.GetTypeName() in AREAS:
            return self._area_light()
        if self._prim.GetTypeName() == "DistantLight":
            angle = min(max(self._input("angle", 0.0), 0.0), MAX_SUN_ANGLE)
            size = 1 if self._is_normalized or not angle else math.pi * math.sin(math.radians(angle / 2)) ** 2
            irradiance = as_vector(self._radiance * size)
            sun = DirectionalLight(name=name, irradiance=irradiance, direction=BACKWARDS, angle=angle)
            return sun.transformed(self._transform)

        radius = abs(self._input("radius", 0.0)) * mean_scale(self._transform)
        # A sphere shows a quarter of its area.
        intensity = as_vector(self._radiance * (0.25 if self._is_normalized else math.pi * radius**2))
        if self._stage.value(self._prim, "treatAsPoint"):
            radius = 0.0
        bulb = PointLight(name=name, position=(0.0, 0.0, 0.0), intensity=intensity, radius=radius)
        if 0 < (outer := self._input("shaping:cone:angle", 180.0)) <= 90:
            inner = outer * (1 - min(max(self._input("shaping:cone:softness", 0.0), 0), 1))
            bulb = SpotLight(**vars(bulb), direction=BACKWARDS, inner_angle=inner, outer_angle=outer)
        return bulb.transformed(self._transform)

    def surface(self) -> tuple[Mesh, Floats, Look]:
        """Read a light of the `SURFACES` kinds as a mesh that glows, with a transform to the prim's space."""
        radius = self._input("radius", 0.0)
        mesh = revolved(((1, -0.5), (1, 0.5)))
        local = z_to("X") @ scaling((radius, radius, self._input("length", 1.0)))
        self._note_shaping()
        self._stage.notes.notice("its cylinder lights become meshes that glow, which the camera sees")

        a, b, c = (mesh.positions @ (self._transform @ local)[:3, :3].T)[mesh.triangles.T]
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        radiance = self._radiance / area if self._is_normalized and area else self._radiance
        fields = {"base_color": (0.0, 0.0, 0.0), "specular": 0.0, "double_sided": False}
        return mesh, local, Look(self._prim.GetName(), fields | {"emission": as_vector(radiance)})

    def dome(self) -> Dome:
        """Read a dome light. Its pole is +y, and the middle of its image lies at +z."""
        color = as_vector(self._radiance)
        asset = self._input("texture:file", None)
        if not asset:
            return Dome(color)
        axes = np.array(UPRIGHT[self._stage.up_axis]) @ self._transform[:3, :3]
        _, pole, middle = (axes / np.linalg.norm(axes, axis=0)).T
        if abs(middle[1]) > abs(pole[1]):  # Where +z is up, many programs take that for the pole.
            pole, middle = middle, -pole
        if not np.isclose(pole[1], 1) or np.ptp(self._radiance):
            self._stage.notes.ignore("the tilt and the tint of a dome light")
        rotation = math.degrees(math.atan2(middle[2], middle[0]))
        return Dome(color, self._stage.locate(asset), float(self._radiance @ LUMINANCE), rotation)

    def _area_light(self) -> AreaLight:
        self._note_shaping()
        is_disc = self._prim.GetTypeName() == "DiskLight"
        diameter = 2 * self._input("radius", 0.0)
        width, height = (diameter if is_disc else self._input(side, 1.0) for side in ("width", "height"))
        light = AreaLight(
            name=self._prim.GetName(),
            shape="disc" if is_disc else "rectangle",
            position=(0.0, 0.0, 0.0),
            intensity=as_vector(self._radiance),
            size=(abs(width), abs(height)),
            direction=BACKWARDS,
        ).transformed(self._transform)
        return replace(
            light, intensity=as_vector(self._radiance / (light.area if self._is_normalized else 1))
        )

    def _note_shaping(self) -> None:
        if self._input("texture:file", None) or self._input("shaping:cone:angle", 90.0) < 90:
            self._stage.notes.ignore("the textures and cones of area lights")

    def _input(self, name: str, default: Any) -> Any:
        """Give an input's value. In files from before 2021, its name has no prefix."""
        is_old = (
            self._prim.GetAttribute(name) and not self._prim.GetAttribute(f"inputs:{name}").HasAuthoredValue()
        )
        return self._stage.value(self._prim, name if is_old else f"inputs:{name}", default)


def placed(light: Light, transform: Floats, brightness: float) -> Light:
    """Transform a light. A sphere keeps its radiance, so its intensity grows with its area."""
    moved = light.transformed(transform)
    if isinstance(moved, DirectionalLight):
        return replace(moved, irradiance=as_vector(np.multiply(moved.color, brightness)))
    if isinstance(moved, AreaLight):
        return replace(moved, intensity=as_vector(np.multiply(moved.color, brightness)))
    assert isinstance(moved, PointLight)
    scale = mean_scale(transform)
    intensity = as_vector(np.multiply(moved.color, brightness * scale**2))
    return replace(moved, intensity=intensity, radius=moved.radius * scale)


def mean_scale(transform: Floats) -> float:
    return float(np.cbrt(abs(np.linalg.det(transform[:3, :3]))))
