"""Wavelight: a wavefront path tracer. What this module exports is the public API: see docs/python.md."""

from typing import TYPE_CHECKING

import core
from core import (
    CUBE,
    SPHERE,
    Camera,
    DeviceError,
    DirectionalLight,
    Environment,
    Material,
    Medium,
    Mesh,
    PointLight,
    RenderSettings,
    Scene,
    SceneError,
    SceneObject,
    Sky,
    SpotLight,
    Texture,
    Wrap,
    __version__,
    blackbody,
    save_scene,
)
from scenes import BUILT_IN as BUILT_IN_SCENES
from scenes import open_scene as load_scene
from wavelight.window import view

if TYPE_CHECKING:
    from core import Renderer

__all__ = [
    "BUILT_IN_SCENES",
    "CUBE",
    "SPHERE",
    "Camera",
    "DeviceError",
    "DirectionalLight",
    "Environment",
    "Material",
    "Medium",
    "Mesh",
    "PointLight",
    "RenderSettings",
    "Renderer",
    "Scene",
    "SceneError",
    "SceneObject",
    "Sky",
    "SpotLight",
    "Texture",
    "Wrap",
    "__version__",
    "blackbody",
    "load_scene",
    "save_scene",
    "view",
]


def __getattr__(name: str) -> object:
    """`Renderer` brings in Taichi, which takes a second, so it is imported when it is first asked for."""
    if name == "Renderer":
        return core.Renderer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
