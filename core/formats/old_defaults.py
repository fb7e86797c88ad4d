"""A glTF as release 1.0 read it, so that a frame which that release began goes on with the same picture.

Each step undoes one default that has changed since. It is taken only where the frame's hashes differ from the
scene's, and the result must then match them, so a step that does not belong is harmless.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from core.checkpoint import Provenance
from core.checkpoint.misreading import GLTF_SUFFIXES
from core.formats.coplanar import before_lifting
from core.scene import DirectionalLight, Environment, Light, PointLight, Scene, Sky
from core.scene.framing import frame_box
from core.scene.shapes import bounds_of, materials_of
from core.scene.subject import subject_bounds
from core.settings import RenderSettings
from core.util.text import logger

log = logger(__name__)

LUMENS_PER_WATT = 683


class OldDefault(NamedTuple):
    subject: str
    parts: set[str]  # The hashes that it bears on.
    restore: Callable[[Scene], Scene]


def scene_to_resume(
    scene: Scene, wanted: Provenance, earlier: Provenance, edited: Callable[[Scene], Scene] = lambda s: s
) -> tuple[Scene, Provenance] | None:
    """Give the earlier frame's scene and its provenance, if `wanted` differs from it only by new defaults.

    `wanted` is of `edited(scene)`, so what `edited` states stays as it is.
    """
    parts = wanted.other_parts(earlier)
    has_gltf = any(file.suffix.lower() in GLTF_SUFFIXES for file in scene.files)
    if not (parts and has_gltf and earlier.is_as_release_1_0):
        return None
    defaults = [default for default in OLD_DEFAULTS if default.parts.intersection(parts)]
    for default in defaults:
        scene = default.restore(scene)
    scene = edited(scene)
    restored = Provenance.of(scene, wanted.settings)
    if restored.other_parts(earlier):
        return None
    log.info("The file keeps the defaults of release 1.0 for: %s.", ", ".join(d.subject for d in defaults))
    return scene, replace(restored, hashes={**wanted.hashes, **restored.hashes})


def _with_old_view(scene: Scene) -> Scene:
    """There was no near plane, and a model without a camera was framed whole."""
    width, height = RenderSettings.resolution
    camera = replace(scene.camera, near=0.0)
    if camera == frame_box(*subject_bounds(scene.objects), aspect=width / height):
        camera = frame_box(*bounds_of(before_lifting(scene.objects)), aspect=width / height)
    return replace(scene, camera=camera, cameras=tuple(replace(each, near=0.0) for each in scene.cameras))


def _with_back_faces(scene: Scene) -> Scene:
    shown = {id(material): replace(material, visibility="all") for material in materials_of(scene.objects)}
    objects = [replace(o, material=shown[id(o.material)]) for o in before_lifting(scene.objects)]
    return replace(scene, objects=tuple(objects))


def _with_sky(scene: Scene) -> Scene:
    """Add the sky, which every model that was opened alone got."""
    source = scene.document.source
    is_alone = source is not None and source.path.suffix.lower() in GLTF_SUFFIXES
    if is_alone and scene.environment.source == Environment().source:
        return replace(scene, environment=replace(scene.environment, source=Sky()))
    return scene


def _with_watts_as_lumens(scene: Scene) -> Scene:
    return replace(scene, lights=tuple(map(_as_lumens, scene.lights)))


def _as_lumens(light: Light) -> Light:
    """Every Blender's lights were divided by 683."""
    red, green, blue = (channel / LUMENS_PER_WATT for channel in light.color)
    if isinstance(light, DirectionalLight):
        return replace(light, irradiance=(red, green, blue))
    if isinstance(light, PointLight):
        sphere = 4 * math.pi
        return replace(light, intensity=(red * sphere, green * sphere, blue * sphere))
    return light


OLD_DEFAULTS = (  # The view comes first, since it asks what is a backdrop.
    OldDefault("the camera", {"camera"}, _with_old_view),
    OldDefault("back faces", {"geometry", "materials"}, _with_back_faces),
    OldDefault("the sky", {"environment"}, _with_sky),
    OldDefault("the units of lights", {"lights"}, _with_watts_as_lumens),
)
