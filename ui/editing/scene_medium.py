"""The section for the medium that fills the whole scene."""

import math
from collections.abc import Callable
from dataclasses import replace

from core.scene import Scene
from core.scene.shapes import rough_bounds_of
from ui.editing.medium import MediumEditor
from ui.panels.widgets import section

FIRST_DEPTH = 1.0  # A haze that shows, and that the sun still gets through.


class SceneMediumEditor:
    """Edits one scene's medium. It measures the scene when it is first shown."""

    def __init__(self, ask_for_grid: Callable[[], object]) -> None:
        self._medium = MediumEditor(ask_for_grid, first_depth=FIRST_DEPTH)
        self._size = 0.0

    def edit(self, scene: Scene) -> Scene:
        """Returns `scene` itself unless the user changes it."""
        if not section("Scene medium", start_open=False):
            return scene
        self._size = self._size or math.dist(*rough_bounds_of(scene.objects)) or 1.0
        explanation = (
            "A medium fills a ball around all objects, lamps and the camera, and dims the sun and the sky "
            "from that ball's edge. Over a huge floor, a cube whose material is a medium serves better."
        )
        medium = self._medium.edit_optional(scene.medium, self._size, explanation)
        return scene if medium == scene.medium else replace(scene, medium=medium)
