"""Wavelight: a wavefront path tracer. What this module exports is the public API: see docs/python.md."""

from typing import TYPE_CHECKING

from core.errors import DeviceError, SceneError
from core.formats import load_scene
from core.scene import Camera, Environment, Material, Mesh, Scene, SceneObject
from core.settings import RenderSettings
from core.version import __version__

if TYPE_CHECKING:
    from core.render.renderer import Renderer

__all__ = [
    "Camera",
    "DeviceError",
    "Environment",
    "Material",
    "Mesh",
    "RenderSettings",
    "Renderer",
    "Scene",
    "SceneError",
    "SceneObject",
    "__version__",
    "load_scene",
]


def __getattr__(name: str) -> object:
    """`Renderer` brings in Taichi, which takes a second, so it is imported when it is first asked for."""
    if name == "Renderer":
        from core.render.renderer import Renderer

        return Renderer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
