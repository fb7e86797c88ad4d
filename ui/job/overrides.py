"""Flags that override what the scene file says."""

import logging
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from core import RenderSettings, Scene, SceneError
from core.errors import located
from core.formats.images import load_environment_map
from core.scene import Camera, Environment, Sky, Studio
from core.scene.environment import Source
from core.settings import SETTINGS
from ui.job.camera_flags import CAMERA_FLAGS, override_camera

Part = TypeVar("Part", RenderSettings, Environment)

VIEW_FLAGS = ("camera", *CAMERA_FLAGS, "env", "env_strength", "env_rotation", "floor")


def override_settings(settings: RenderSettings, flags: Namespace) -> RenderSettings:
    """The settings, changed as the flags say."""
    for name, setting in SETTINGS.items():
        settings = _override(settings, setting.flag, **{name: getattr(flags, name)})
    return settings


def override_view(scene: Scene, flags: Namespace) -> Scene:
    """The scene, with its camera and environment changed as the flags say."""
    if flags.camera is not None:
        scene = _look_through(scene, _find_camera(scene, flags.camera))

    camera = override_camera(scene.camera, flags)

    environment = _override(scene.environment, "--env", source=_environment_source(flags.env))
    environment = _override(environment, "--env-strength", strength=flags.env_strength)
    environment = _override(environment, "--env-rotation", rotation=flags.env_rotation)
    return replace(scene.seen_by(camera), environment=environment)


def still_true(flags: Namespace) -> Callable[[logging.LogRecord], bool]:
    """A log filter. The loader knows no flags, so it announces a default sky that `--env` replaces."""
    return lambda record: flags.env is None or not hasattr(record, "is_about_the_sky")


def still_true_in_studio(record: logging.LogRecord) -> bool:
    """A log filter for the window, where a studio replaces the sky of a model without a camera."""
    return not getattr(record, "is_of_bare_model", False)


def _override(part: Part, flag: str, **change: Any) -> Part:
    """Change one field unless the value is None. Going flag by flag lets an error name its flag."""
    if None in change.values():
        return part
    with located(flag):
        return replace(part, **change)


def _find_camera(scene: Scene, wanted: str) -> Camera:
    cameras = scene.cameras or (scene.camera,)
    by_index = {str(index): camera for index, camera in enumerate(cameras)}
    by_name = {camera.name: camera for camera in reversed(cameras) if camera.name}
    # An index wins over a name that looks like one, so that every camera can be reached.
    if camera := by_index.get(wanted) or by_name.get(wanted):
        return camera
    known = ", ".join(f"{index} ({c.name})" if c.name else index for index, c in by_index.items())
    raise SceneError(f"--camera: {scene.name} has no camera {wanted!r}; it has {known}")


def _look_through(scene: Scene, camera: Camera) -> Scene:
    """Switch cameras. One that states an aspect changes the image's width."""
    width, height = scene.settings.resolution
    if camera.aspect:
        width = max(1, round(height * camera.aspect))
    return replace(
        scene, camera=camera, settings=_override(scene.settings, "--camera", resolution=(width, height))
    )


def _environment_source(text: str | None) -> Source | None:
    match text:
        case None:
            return None
        case "sky":
            return Sky()
        case "studio":
            return Studio()
        case "none":
            return Environment().source
    with located("--env"):
        return load_environment_map(Path(text))
