"""Using what the image shows at a point, given from (0, 0) at the top left to (1, 1).

`seen_by` is the camera that the point was chosen through, which may have flown on since.
"""

import logging
from dataclasses import replace

import numpy as np

from core import Renderer, SceneError
from core.scene import Camera
from core.scene.arrays import Floats
from ui.editing.projection import View
from ui.editing.selection import Selection
from ui.panels.notices import Notices
from ui.session.session import Session

# Key, fill and rim: to the right, up and forwards from the subject, in heights of the image there.
SOFTBOX_PLACES = ((-0.5, 0.33, -0.3), (0.55, 0.22, -0.3), (0.3, 0.45, 0.4))


def selection_at(renderer: Renderer, x: float, y: float, seen_by: Camera | None = None) -> Selection | None:
    probe = renderer.probe(x, y, camera=seen_by)
    if probe and probe.light is not None:
        return Selection("light", probe.light)
    if probe and probe.object is not None:
        return Selection("object", probe.object)
    return None


def focus_at(session: Session, notices: Notices, x: float, y: float, seen_by: Camera | None = None) -> None:
    if not (depth := _depth_at(session.renderer, x, y, seen_by)):
        notices.add("There is nothing there to focus on.", topic="focus")
        return
    try:
        camera = replace(session.camera, focus=depth)
    except SceneError as error:
        notices.add(str(error), logging.ERROR, topic="focus")
        return
    session.set_camera(camera)
    hint = " Choose a thin lens to see it." if camera.lens == "pinhole" else ""
    notices.add(f"Focused at {depth:.4g}.{hint}", topic="focus")


def middle_of_view(renderer: Renderer) -> tuple[Floats, float]:
    """The point in the middle of the image, or else where the camera looks, and the image's height there."""
    camera = renderer.scene.camera
    depth = _depth_at(renderer, 0.5, 0.5) or camera.focus_distance
    _, _, forward = camera.basis()
    origin, direction = camera.ray(0.5, 0.5, 1.0)
    (span,) = View(camera, 1, 1).span_at(np.array([depth]))
    return origin + depth / (direction @ forward) * direction, float(span)


def place_for_light(renderer: Renderer) -> tuple[Floats, Floats]:
    """A position before whatever is in the middle of the image and a little above it, and that target."""
    camera = renderer.scene.camera
    target, span = middle_of_view(renderer)
    _, up, forward = camera.basis()
    depth = float((target - camera.eye) @ forward)
    return target + 0.15 * span * up - 0.3 * min(depth, span) * forward, target


def place_for_softbox(renderer: Renderer, others: int) -> tuple[Floats, Floats]:
    """Give a position beside the middle of the image, and that target. Each of several gets another."""
    camera = renderer.scene.camera
    target, span = middle_of_view(renderer)
    basis = np.array(camera.basis())
    reach = min(float((target - camera.eye) @ basis[2]), span)
    return target + reach * np.array(SOFTBOX_PLACES[others % len(SOFTBOX_PLACES)]) @ basis, target


def _depth_at(renderer: Renderer, x: float, y: float, seen_by: Camera | None = None) -> float | None:
    probe = renderer.probe(x, y, through_media=True, camera=seen_by)
    return probe.depth if probe and probe.depth > 0 else None
