"""Undo and redo. Scenes are frozen, so a step is only a few references to the parts that it had."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from core.scene import Scene
from core.scene.change import Change

MAX_STEPS = 200
MIN_STEPS = 10
MAX_NODES = 8_000_000  # In all steps together, each of which has tables of its nodes. They take about 600 MB.


def with_contents_of(earlier: Scene, scene: Scene) -> Scene:
    """The scene with all that can be edited as it was earlier. The camera stays, since it is no edit."""
    names = ("document", "objects", "lights", "environment", "medium", "cameras")
    return replace(scene, **{name: getattr(earlier, name) for name in names})


class History:
    """Watches a scene, whoever edits it. All that changes between two calls of `record` is one step."""

    def __init__(self, scene: Scene) -> None:
        self._present = scene
        self._saved: Scene | None = self._present
        self._past: deque[Scene] = deque(maxlen=MAX_STEPS)
        self._future: deque[Scene] = deque()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, scene: Scene) -> None:
        if Change.between(self._present, scene).is_edit:
            self._past.append(self._present)
            self._present = scene
            self._future.clear()
            while len(self._past) > MIN_STEPS and len(self._past) * len(scene.document.nodes) > MAX_NODES:
                self._past.popleft()

    def undo(self, scene: Scene, show: Callable[[Scene], bool]) -> None:
        """Pass the earlier scene to `show`. If that refuses it, the step can be tried again."""
        self._step(scene, show, self._past, self._future)

    def redo(self, scene: Scene, show: Callable[[Scene], bool]) -> None:
        self._step(scene, show, self._future, self._past)

    def mark_saved(self, scene: Scene) -> None:
        self._saved = scene

    def mark_unsaved(self) -> None:
        """Note that the file holds none of the steps."""
        self._saved = None

    def is_saved(self, scene: Scene) -> bool:
        return self._saved is not None and not Change.between(self._saved, scene).is_edit

    def _step(
        self, scene: Scene, show: Callable[[Scene], bool], ahead: deque[Scene], behind: deque[Scene]
    ) -> None:
        self.record(scene)
        if ahead and show(with_contents_of(ahead[-1], scene)):
            behind.append(self._present)
            self._present = ahead.pop()
