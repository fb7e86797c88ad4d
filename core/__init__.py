"""Wavelight: a wavefront path tracer. What this module exports is the public API."""

from typing import TYPE_CHECKING

from core.errors import DeviceError, SceneError
from core.formats import load_scene
from core.scene import Scene
from core.settings import RenderSettings

if TYPE_CHECKING:
    from core.renderer import Renderer

__version__ = "0.1.0"
__all__ = ["DeviceError", "RenderSettings", "Renderer", "Scene", "SceneError", "__version__", "load_scene"]


def __getattr__(name: str) -> object:
    """`Renderer` brings in Taichi, which takes a second, so it is imported when it is first asked for."""
    if name == "Renderer":
        from core.renderer import Renderer

        return Renderer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
