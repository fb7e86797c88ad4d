"""Shadow catchers, by differential rendering (Debevec 1998).

A catcher stands for a surface that the picture will be laid over. Where the camera sees one, a sample is
traced twice: in the full scene, and in the *bare* one, which has only the catchers and the lights. The pixel
then gets the alpha and the colour that turn the second into the first. That *matte* is laid over the
environment, unless the film has alpha. `core/film/pixel.py` does the same on the device.
"""

import numpy as np

from core.scene.arrays import Floats
from core.scene.environment import Environment, EnvironmentMap
from core.scene.material import Material
from core.scene.scene import Scene
from core.scene.shapes import CatcherMode, SceneObject
from core.settings import RenderSettings

# Light that objects add gets alpha too, since a PNG has no colour without. Where the catcher is dimmer than
# this radiance, it gets less, or the faintest glow would make an unlit floor opaque.
MIN_COVERED_RADIANCE = 0.5


def catching_modes(environment: Environment, settings: RenderSettings) -> tuple[CatcherMode, ...]:
    """Give the values of `shadow_catcher` that catch. A floor needs a picture that may have a ground."""
    has_plate = settings.has_alpha or isinstance(environment.source, EnvironmentMap)
    return (True, "auto") if has_plate else (True,)


def catches_in_open_shutter(scene: Scene, settings: RenderSettings) -> bool:
    """Whether a catcher may show at any time of a blurred frame. Keys can show one that is hidden now."""
    if not (scene.moment and scene.has_motion_blur):
        return False
    parts = scene.moment.document.placed.values()
    modes = catching_modes(scene.environment, settings)
    return any(isinstance(part, SceneObject) and part.shadow_catcher in modes for part in parts)


def is_lighting(material: Material) -> bool:
    """Whether an object belongs to the bare scene as a light: it glows, and reflects no colour."""
    return material.is_backdrop or (any(material.emission) and not any(material.base_color))


def shown_through(full: Floats, bare: Floats, coverage: Floats) -> Floats:
    """Give the share of the background that shows through a catcher, from the mean RGB of each scene.

    It is that of the channel in the deepest shadow, so the colour that remains is never negative.
    """
    darkened = np.divide(full, bare, out=np.ones_like(full), where=bare > full).min(axis=-1)
    added = (full - bare).max(axis=-1).clip(min=0)
    scale = np.maximum(full.max(axis=-1), MIN_COVERED_RADIANCE * coverage)
    covered = np.divide(added, scale, out=np.zeros_like(added), where=scale > 0)
    return np.asarray(np.minimum(darkened, 1 - covered))
