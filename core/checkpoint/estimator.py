"""The scenes that an earlier release rendered to another image, so that old and new samples cannot mix.

When a change makes the same scene and settings converge to another image, add a row to `FIXES`, with the
number after the last release's highest. A change of noise or speed needs none, and neither does one that
shows in the scene's hashes or in a setting.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.scene import Material, Scene, SceneObject
from core.scene.casters import casts_caustics
from core.scene.holes import is_partly_covered, may_have_holes
from core.scene.idle import scatters_below_surface
from core.scene.material import DELTA_ALPHA
from core.scene.nesting import closed_solid_boxes, nesting_beyond
from core.scene.orientation import facing_outwards
from core.scene.shapes import indices_by_material, materials_of, rough_boxes_of
from core.scene.winding import windings
from core.settings import RenderSettings

# The settings that release 1.0 did not have, with the values that give its image.
PLAIN_PATH_TRACING = {"caustics": False, "glass_depth": 0}

OLD_STACK_SIZE = 4  # Of solids, and of media.
SMALL_RADIUS = 1e-4  # Of an object's largest coordinate.
TOUCHING = 1e-5  # Likewise. Boxes that are this close may touch after rounding.
MAX_BOX_PAIRS = 2**27  # Among more, some are taken to touch.


@dataclass(frozen=True)
class Fix:
    """A kind of scene that was wrong before a version of the estimator."""

    version: int
    subject: str  # It completes "was wrong for …".
    applies: Callable[[Scene, RenderSettings], bool]


def idle_settings(scene: Scene) -> frozenset[str]:
    """Name those of `PLAIN_PATH_TRACING` that cannot change this scene's samples."""
    materials = materials_of(scene.objects)
    if any(material.transmission for material in materials):
        return frozenset()
    return frozenset({"glass_depth"} if any(map(casts_caustics, materials)) else PLAIN_PATH_TRACING)


def _objects(scene: Scene, is_wanted: Callable[[Material], bool]) -> list[SceneObject]:
    return [scene.objects[index] for index in indices_by_material(scene.objects, is_wanted)]


def _nests_deeply(scene: Scene, _: RenderSettings) -> bool:
    solids = _objects(scene, lambda material: material.is_solid_glass)
    media = _objects(scene, lambda material: material.surfaceless)
    most_media = OLD_STACK_SIZE - (scene.medium is not None)
    return (
        nesting_beyond(solids, OLD_STACK_SIZE) > OLD_STACK_SIZE
        or nesting_beyond(media, most_media) > most_media
    )


def _has_glass_with_holes(scene: Scene, _: RenderSettings) -> bool:
    parts = {(id(placed.material), placed.shape): placed for placed in _objects(scene, may_have_holes)}
    return any(is_partly_covered([placed]) for placed in parts.values())


def _has_rough_glass_with_other_reflectance(scene: Scene, _: RenderSettings) -> bool:
    rough = [m for m in materials_of(scene.objects) if m.is_solid_glass and m.roughness**2 >= DELTA_ALPHA]
    is_scaled = any(m.specular != 1 or max(m.specular_color) != 1 for m in rough)
    return is_scaled or any(m.specular_texture or m.specular_color_texture or m.iridescence for m in rough)


def _has_inverted_shells(scene: Scene, _: RenderSettings) -> bool:
    return facing_outwards(scene.objects) is not scene.objects


def _has_touching_subsurface(scene: Scene, _: RenderSettings) -> bool:
    bodies = _objects(scene, scatters_below_surface)
    if not bodies:
        return False
    others = _objects(
        scene, lambda m: scatters_below_surface(m) or not (m.surfaceless or m.transmission == 1)
    )
    if len(bodies) * len(others) > MAX_BOX_PAIRS:
        return True
    lows, highs = rough_boxes_of(others)
    for low, high in zip(*rough_boxes_of(bodies), strict=True):
        margin = TOUCHING * np.abs([low, high]).max()
        touches = ((lows <= high + margin) & (low - margin <= highs)).all(axis=1)
        if touches.sum() > 1:  # It touches itself.
            return True
    return False


def _has_small_subsurface_radius(scene: Scene, _: RenderSettings) -> bool:
    bodies = _objects(scene, scatters_below_surface)
    if not bodies:
        return False
    reaches = np.abs(rough_boxes_of(bodies)).max(axis=(0, 2))
    radii = np.array([min(placed.material.subsurface_radius) for placed in bodies])
    return bool((radii < SMALL_RADIUS * reaches).any())


def _is_transparent_through_a_real_lens(scene: Scene, settings: RenderSettings) -> bool:
    return settings.has_alpha and scene.camera.real_lens is not None


def _has_camera_in_glass(scene: Scene, _: RenderSettings) -> bool:
    """With media, a path has always begun by finding what is around the camera."""
    materials = materials_of(scene.objects)
    if scene.medium or any(material.surfaceless or material.filling for material in materials):
        return False
    solids = _objects(scene, lambda material: material.is_solid_glass)
    lows, highs = closed_solid_boxes(solids)
    around = np.flatnonzero(((lows < scene.camera.eye) & (highs > scene.camera.eye)).all(axis=1))
    return bool(len(around) and windings(solids, around, np.tile(scene.camera.eye, (len(around), 1))).sum())


def _masks_group_0_of_a_medium(scene: Scene, _: RenderSettings) -> bool:
    return any(
        not placed.light_mask & 1 for placed in _objects(scene, lambda material: bool(material.filling))
    )


FIXES = (
    Fix(2, "more than four glasses or media inside one another", _nests_deeply),
    Fix(2, "solid glass that alpha cuts into", _has_glass_with_holes),
    Fix(
        2, "rough solid glass with a changed specular or a thin film", _has_rough_glass_with_other_reflectance
    ),
    Fix(2, "a closed mesh that is inside out", _has_inverted_shells),
    Fix(2, "a subsurface body that touches another object", _has_touching_subsurface),
    Fix(2, "a subsurface radius that is tiny beside the body's coordinates", _has_small_subsurface_radius),
    Fix(2, "a real lens with a transparent background", _is_transparent_through_a_real_lens),
    Fix(2, "a camera inside glass", _has_camera_in_glass),
    Fix(2, "a medium whose light mask leaves out group 0", _masks_group_0_of_a_medium),
)
# The highest. A frame has that of the last fix that applies to it, or else 1.
ESTIMATOR_VERSION = max(fix.version for fix in FIXES)
