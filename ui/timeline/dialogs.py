"""The dialogs that ask what a camera move needs."""

from collections.abc import Callable, Sequence

from imgui_bundle import imgui

from core.scene import Camera
from ui.panels.dialogs import Dialog, buttons
from ui.panels.text import as_label
from ui.panels.widgets import note, problem, slider
from ui.timeline.keyframe_editor import LEG_SECONDS

TURN_SECONDS = 8.0


class TurntableDialog(Dialog):
    def __init__(self, make: Callable[[float], object], *, has_selection: bool) -> None:
        super().__init__("Turntable")
        self._make = make
        self._subject = "selection" if has_selection else "subject"
        self._seconds = TURN_SECONDS

    def draw(self) -> None:
        note(f"From this view, the camera circles the {self._subject}.")
        self._seconds = _length(self._seconds, "The time of one turn.")
        if answer := buttons("Make it", "Cancel"):
            self.close()
            if answer == "Make it":
                self._make(self._seconds)


class PathDialog(Dialog):
    """Lets the user choose among the cameras, and put them in order."""

    def __init__(self, cameras: Sequence[Camera], make: Callable[[list[Camera], float], object]) -> None:
        super().__init__("Path through the bookmarks")
        self._cameras = cameras
        self._make = make
        self._order = list(range(len(cameras)))
        self._chosen = set(self._order)
        self._returns = False
        self._seconds = LEG_SECONDS * (len(cameras) - 1)

    def draw(self) -> None:
        for place, index in enumerate(self._order.copy()):
            imgui.begin_disabled(place == 0)
            if imgui.arrow_button(f"##earlier {index}", imgui.Dir.up):
                self._order.insert(place - 1, self._order.pop(place))
            imgui.end_disabled()
            imgui.same_line()
            name = as_label(self._cameras[index].name or f"Camera {index}")
            if imgui.checkbox(f"{name}##{index}", index in self._chosen)[0]:
                self._chosen ^= {index}
        imgui.separator()
        self._returns = imgui.checkbox("Return to the first", self._returns)[1]
        self._seconds = _length(self._seconds, "The time of the whole path. Drag its keys to retime a part.")

        cameras = [self._cameras[index] for index in self._order if index in self._chosen]
        problem("A path needs two views." if len(cameras) < 2 else "")
        answer = buttons("Make it", "Cancel")
        if answer == "Make it" and len(cameras) >= 2:
            self.close()
            self._make(cameras + cameras[: self._returns], self._seconds)
        elif answer == "Cancel":
            self.close()


def _length(seconds: float, explanation: str) -> float:
    return slider(
        "Length", seconds, (1, 60), explanation, limits=(0.1, 3600), form="%.1f s", logarithmic=True
    )
