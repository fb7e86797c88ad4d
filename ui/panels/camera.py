"""The section for the camera's lens."""

import math
from dataclasses import replace

from core.scene import Camera
from core.scene.camera import LENSES
from ui.panels.widgets import choice, slider

FIRST_APERTURE = 0.02  # Of the focus distance: enough blur to see that the lens has changed.


def edit_camera(camera: Camera, scene_size: float) -> Camera:
    """Draw the lens, and return the camera as the user leaves it."""
    fov_y = slider(
        "Field of view", camera.fov_y, (5, 120), "The full vertical angle.", limits=(0.1, 179), form="%.0f°"
    )
    names = {lens: lens for lens in LENSES}
    lens = choice("Lens", camera.lens, names, "A thin lens blurs what is nearer or farther than its focus.")
    if lens == "pinhole":
        return replace(camera, fov_y=fov_y, lens=lens)

    aperture, distance = camera.aperture, camera.focus_distance
    if camera.lens == "pinhole" and not aperture:
        aperture = FIRST_APERTURE * distance
    # A logarithmic slider resolves no more than it prints, so a tiny scene needs more decimals.
    form = f"%.{max(0, 4 - math.floor(math.log10(scene_size)))}f"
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
    return replace(
        camera, fov_y=fov_y, lens=lens, aperture=aperture, focus=camera.focus if focus == distance else focus
    )
