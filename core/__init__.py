"""The renderer. What this module exports is public, and the package `wavelight` has it all too."""

from typing import TYPE_CHECKING

from core.errors import DeviceError, SceneError
from core.formats import load_scene, save_scene
from core.scene import (
    CUBE,
    SPHERE,
    AreaLight,
    Camera,
    DirectionalLight,
    Environment,
    Material,
    Medium,
    Mesh,
    PointLight,
    Scene,
    SceneObject,
    Sky,
    SpotLight,
    Studio,
    Texture,
    Wrap,
)
from core.scene.authoring.camera_moves import with_camera_path, with_turntable
from core.scene.temperature import blackbody
from core.settings import RenderSettings
from core.version import __version__

if TYPE_CHECKING:
    from core.render.renderer import Renderer

__all__ = [
    "CUBE",
    "SPHERE",
    "AreaLight",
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
    "Studio",
    "Texture",
    "Wrap",
    "__version__",
    "blackbody",
    "load_scene",
    "save_scene",
    "with_camera_path",
    "with_turntable",
]


def __getattr__(name: str) -> object:
    """`Renderer` brings in Taichi, which takes a second, so it is imported when it is first asked for."""
    if name == "Renderer":
        from core.render.renderer import Renderer

        return Renderer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
