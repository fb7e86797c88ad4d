"""Wavelight: a wavefront path tracer. What this module exports is the public API: see docs/python.md.

That is all that `core` exports, and what needs the built-in scenes or the window.
"""

from typing import TYPE_CHECKING

import core
import scenes
from core.sequence.job import render_sequence as render_sequence
from wavelight.window import view as view

BUILT_IN_SCENES = scenes.BUILT_IN
load_scene = scenes.open_scene

if TYPE_CHECKING:
    from core import *  # type: ignore[assignment]  # noqa: F403
else:
    __all__ = sorted({*core.__all__, "BUILT_IN_SCENES", "load_scene", "render_sequence", "view"})

    def __getattr__(name: str) -> object:
        """Each name is fetched when it is first asked for, since `Renderer` takes a second to import."""
        if name in __all__:
            return getattr(core, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
