"""Undo and redo. Scenes are frozen, so a step is only a few references to the parts that it had."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from core.scene import Camera, Environment, Light, Medium, Scene, SceneObject

MAX_STEPS = 200


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that can be edited. The camera is left out, since looking around is not an edit."""

    objects: tuple[SceneObject, ...]
    lights: tuple[Light, ...]
    environment: Environment
    medium: Medium | None
    cameras: tuple[Camera, ...]

    @staticmethod
    def of(scene: Scene) -> "Snapshot":
        return Snapshot(scene.objects, scene.lights, scene.environment, scene.medium, scene.cameras)

    def describes(self, scene: Scene) -> bool:
        """This runs in every frame, so the long tuples are compared by identity."""
        same_content = self.objects is scene.objects and self.lights is scene.lights
        same_surroundings = (self.environment, self.medium) == (scene.environment, scene.medium)
        return same_content and same_surroundings and self.cameras == scene.cameras

    def restore(self, scene: Scene) -> Scene:
        return replace(scene, **vars(self))


class History:
    """Watches a scene, whoever edits it. All that changes between two calls of `record` is one step."""

    def __init__(self, scene: Scene) -> None:
        self._present = Snapshot.of(scene)
        self._saved: Snapshot | None = self._present
        self._past: deque[Snapshot] = deque(maxlen=MAX_STEPS)
        self._future: deque[Snapshot] = deque()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, scene: Scene) -> None:
        if not self._present.describes(scene):
            self._past.append(self._present)
            self._present = Snapshot.of(scene)
            self._future.clear()

    def undo(self, scene: Scene, show: Callable[[Scene], bool]) -> None:
        """Pass the earlier scene to `show`. If that refuses it, the step can be tried again."""
        self._step(scene, show, self._past, self._future)

    def redo(self, scene: Scene, show: Callable[[Scene], bool]) -> None:
        self._step(scene, show, self._future, self._past)

    def mark_saved(self, scene: Scene) -> None:
        self._saved = Snapshot.of(scene)

    def mark_unsaved(self) -> None:
        """No step is what the file holds."""
        self._saved = None

    def is_saved(self, scene: Scene) -> bool:
        return self._saved is not None and self._saved.describes(scene)

    def _step(
        self, scene: Scene, show: Callable[[Scene], bool], ahead: deque[Snapshot], behind: deque[Snapshot]
    ) -> None:
        self.record(scene)
        if ahead and show(ahead[-1].restore(scene)):
            behind.append(self._present)
            self._present = ahead.pop()
