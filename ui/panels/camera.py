"""The section for the camera's lens."""

import math
from dataclasses import replace

from core.scene import Camera
from core.scene.camera import LENSES
from ui.panels.widgets import choice, slider

FIRST_APERTURE = 0.02  # Of the focus distance: enough blur to see that the lens has changed.


def edit_camera(camera: Camera, scene_size: float) -> Camera:
    """Draw the lens, and return the camera as the user leaves it."""
    form = f"%.{max(0, 4 - math.floor(math.log10(scene_size)))}f"  # A slider resolves only what it prints.
    camera = _edit_view(camera, scene_size, form)
    names = {lens: lens for lens in LENSES}
    lens = choice("Lens", camera.lens, names, "A thin lens blurs what is nearer or farther than its focus.")
    if lens == "pinhole":
        return replace(camera, lens=lens)

    aperture, distance = camera.aperture, camera.focus_distance
    if camera.lens == "pinhole" and not aperture:
        aperture = FIRST_APERTURE * distance
    aperture = slider(
        "Aperture",
        aperture,
        (scene_size * 1e-4, scene_size * 0.1),
        "The radius of the lens, in scene units.",
        limits=(0, scene_size * 10),
        form=form,
        logarithmic=True,
    )
    focus = slider(
        "Focus",
        distance,
        (scene_size * 0.01, scene_size * 4),
        "The distance of the sharp plane, in scene units.",
        limits=(scene_size * 1e-6, scene_size * 1e6),
        form=form,
        logarithmic=True,
    )
    return replace(camera, lens=lens, aperture=aperture, focus=camera.focus if focus == distance else focus)


def _edit_view(camera: Camera, scene_size: float, form: str) -> Camera:
    if camera.view_height is None:
        angle = slider(
            "Field of view",
            camera.fov_y,
            (5, 120),
            "The full vertical angle.",
            limits=(0.1, 179),
            form="%.0f°",
        )
        return replace(camera, fov_y=angle)
    height = slider(
        "View height",
        camera.view_height,
        (scene_size * 0.01, scene_size * 4),
        "What an orthographic camera takes in, in scene units.",
        limits=(scene_size * 1e-6, scene_size * 1e6),
        form=form,
        logarithmic=True,
    )
    return replace(camera, view_height=height)
