"""The section for the camera. Where two sliders say the same, the one that was moved last is saved."""

import logging
import math
from dataclasses import dataclass, replace
from typing import Any

from imgui_bundle import imgui

from core import SceneError
from core.scene import Camera
from core.scene.camera import (
    BLADES,
    F_NUMBERS,
    FOCAL_LENGTHS,
    SENSOR_HEIGHTS,
    SHIFTS,
    UNITS_PER_METER,
    lens_name,
)
from ui.panels.lenses import lenses_on_offer, use_lens
from ui.panels.settings import edit_lens_sampling
from ui.panels.widgets import Range, choice, readout, slider, tooltip
from ui.session.session import Session

log = logging.getLogger(__name__)

EXPLANATIONS = {
    "Lens": "A thin lens blurs what is out of focus. A real one also distorts, and darkens the corners.",
    "View height": "What an orthographic camera takes in, in scene units.",
    "Field of view": "The full vertical angle.",
    "Focal length": "With the sensor's height, it sets the field of view.",
    "Sensor height": "Full frame is 24 mm. The width follows the image.",
    "Shift right": "Moves the view without turning it, by this share of the image's height.",
    "Shift up": "Looks up without tilting the camera, so that verticals stay parallel.",
    "Aperture": "The radius of the lens, in scene units.",
    "F-number": "The focal length over the opening's diameter. It does not change the exposure.",
    "Blades": "They make the opening, and so blurred highlights, a polygon. 0 is round.",
    "Blade angle": "Anticlockwise, from a corner at the top.",
    "Focus": "The distance of the sharp plane, in scene units.",
    "Units a metre": "The scene's scale. More units make the lens larger in it, and the scene a miniature.",
}


@dataclass(frozen=True)
class _Scale:
    """The scale of a slider. A number may be typed beyond its span, as far as its limits."""

    span: Range
    limits: Range
    form: str
    logarithmic: bool = True


def draw_camera(session: Session) -> bool:
    """Draw the section, and pass its edits to the session. Returns whether a lens file is asked for."""
    current, names = session.camera.lens, {lens: lens_name(lens) for lens in lenses_on_offer(session)}
    if (lens := choice("Lens", current, names, EXPLANATIONS["Lens"])) != current:
        use_lens(session, lens)
    wants_file = imgui.button("Load a lens…", (-1, 0))
    tooltip("A table of surfaces in pbrt's format.")

    camera = _Sliders(session.camera, session.fly_camera.scene_size).draw()
    session.set_camera(camera)
    if camera.real_lens:
        session.change_settings(**edit_lens_sampling(session.settings))
    return wants_file


class _Sliders:
    """Their ends are within a real lens's reach. A typed number that is not gets an error."""

    def __init__(self, camera: Camera, scene_size: float) -> None:
        self._camera = camera
        self._size = scene_size

    def draw(self) -> Camera:
        """Returns the camera as the user leaves it."""
        self._view()
        self._shift()
        if self._camera.lens != "pinhole":
            self._opening()
            self._blades()
            self._focus()
        return self._camera

    def _view(self) -> None:
        camera = self._camera
        angle, length = camera.vertical_angle, camera.effective_focal_length
        if camera.view_height is not None:
            self._slide("View height", "view_height", camera.view_height, self._lengths(0.01, 4))
            return
        if camera.real_lens:
            readout("Field of view", f"{angle:.0f}°", EXPLANATIONS["Field of view"])
            readout("Focal length", f"{length:.0f} mm", EXPLANATIONS["Focal length"])
        else:
            angles = _Scale((5, 120), (0.1, 179), "%.0f°", logarithmic=False)
            self._slide("Field of view", "fov_y", angle, angles, focal_length=None)
            self._slide("Focal length", "focal_length", length, _Scale((8, 300), FOCAL_LENGTHS, "%.0f mm"))
        heights = _Scale((3, 60), SENSOR_HEIGHTS, "%.1f mm")
        self._slide("Sensor height", "sensor_height", camera.sensor_height, heights)

    def _shift(self) -> None:
        shift = self._camera.shift
        right, up = (
            slider(label, value, (-1, 1), EXPLANATIONS[label], limits=SHIFTS, form="%.3f")
            for label, value in zip(("Shift right", "Shift up"), shift, strict=True)
        )
        if (right, up) != shift:
            self._camera = replace(self._camera, shift=(right, up))

    def _opening(self) -> None:
        camera = self._camera
        if camera.real_lens:
            widest = implied = camera.real_lens.widest_f_number
        else:
            radius, radii = (
                camera.aperture_radius,
                replace(self._lengths(1e-4, 0.1), limits=(0, self._size * 10)),
            )
            self._slide("Aperture", "aperture", radius, radii, f_number=None)
            focal_length = camera.effective_focal_length * camera.units_per_millimeter
            widest = 0.7
            implied = focal_length / (2 * radius) if radius else F_NUMBERS[1]
        numbers = _Scale((widest, max(22, 2 * widest)), F_NUMBERS, "f/%.2f")
        self._slide("F-number", "f_number", camera.f_number or implied, numbers)

    def _blades(self) -> None:
        blades, (fewest, most) = self._camera.blades, BLADES
        count = round(
            slider("Blades", blades, (0, 12), EXPLANATIONS["Blades"], limits=(0, most), form="%.0f")
        )
        if count != blades:
            self._camera = replace(self._camera, blades=count if count >= fewest else 0)
        if self._camera.blades:
            angles = _Scale((0, 120), (-360, 360), "%.0f°", logarithmic=False)
            self._slide("Blade angle", "blade_rotation", self._camera.blade_rotation, angles)

    def _focus(self) -> None:
        camera = self._camera
        max_units = 1000.0
        nearest = max(0.01, 1.02 * camera.nearest_focus / self._size)
        self._slide("Focus", "focus", camera.focus_distance, self._lengths(nearest, max(4, 4 * nearest)))
        if camera.real_lens:
            room = camera.focus_distance / camera.nearest_focus
            max_units = min(max_units, 0.95 * room * camera.units_per_meter)
        units = _Scale((min(0.1, max_units / 10), max_units), UNITS_PER_METER, "%.3f")
        self._slide("Units a metre", "units_per_meter", camera.units_per_meter, units)

    def _lengths(self, least: float, most: float) -> _Scale:
        """Give a range of lengths, whose ends are so many times the scene's size."""
        size = self._size
        form = f"%.{max(0, 4 - math.floor(math.log10(size)))}f"  # A slider resolves only what it prints.
        return _Scale((least * size, most * size), (size * 1e-6, size * 1e6), form)

    def _slide(self, label: str, field: str, value: float, scale: _Scale, **cleared: None) -> None:
        """Moving it sets that field of the camera, and clears those that would take its place."""
        new = slider(label, value, explanation=EXPLANATIONS[label], **vars(scale))
        if new != value:
            changes: dict[str, Any] = {field: new, **cleared}
            try:
                self._camera = replace(self._camera, **changes)
            except SceneError as error:
                log.error("%s", error)
