"""The Cameras menu. Bookmarks are kept with the file's own cameras, in `Scene.cameras`."""

import itertools
from dataclasses import replace
from functools import partial

from imgui_bundle import imgui

from core.scene import Camera
from ui.panels.controls import Chord
from ui.panels.dialogs import Dialogs, Prompt
from ui.panels.notices import Notices
from ui.panels.text import as_label, one_line
from ui.session.session import Session

NUMBERED = {f"Bookmark {digit}": imgui.Key[f"_{digit}"] for digit in range(10)}  # Keys, by the camera's name.


class Bookmarks:
    def __init__(self, session: Session, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._notices = notices
        self._dialogs = dialogs

    def take_keys(self) -> None:
        """Ctrl with a digit sets a bookmark, and Shift with it goes there."""
        for name, key in NUMBERED.items():
            keep, go = Chord(key, ctrl=True), Chord(key, shift=True)
            if keep.pressed():
                names = [*self._names(), name]
                self._put(names.index(name), replace(self._session.camera, name=name))
                self._notices.add(f"{name} is set. {go} returns to it.", topic="bookmark")
            elif go.pressed() and name in self._names():
                self._session.set_camera(self._session.scene.cameras[self._names().index(name)])
            elif go.pressed():
                self._notices.add(f"{name} is not set. {keep} sets it.", topic="bookmark")

    def add(self) -> None:
        """Ask for a name, and keep the view under it."""
        names = (f"View {number}" for number in itertools.count(1))
        name = next(name for name in names if name not in self._names())
        store = partial(self._store, len(self._session.scene.cameras), self._session.camera)
        self._dialogs.show(Prompt("Bookmark this view as", name, store, verb="Add"))

    def draw_menu(self) -> None:
        cameras = self._session.scene.cameras
        if not cameras:
            return
        imgui.separator()
        if (index := self._draw_list(ticked=self._session.camera)) is not None:
            self._session.set_camera(cameras[index])
        imgui.separator()
        for title, act in (("Rename", self._rename), ("Delete", self._put)):
            if imgui.begin_menu(title):
                if (index := self._draw_list()) is not None:
                    act(index)
                imgui.end_menu()

    def _draw_list(self, ticked: Camera | None = None) -> int | None:
        """Returns the index of the camera that was clicked."""
        cameras = self._session.scene.cameras
        clicked = None
        for index, (camera, name) in enumerate(zip(cameras, self._names(), strict=True)):
            is_ticked = ticked is not None and replace(ticked, name=camera.name) == camera
            chord = str(Chord(NUMBERED[name], shift=True)) if ticked and name in NUMBERED else ""
            if imgui.menu_item_simple(f"{as_label(name)}##{index}", chord, selected=is_ticked):
                clicked = index
        return clicked

    def _names(self) -> list[str]:
        return [camera.name or f"Camera {index}" for index, camera in enumerate(self._session.scene.cameras)]

    def _rename(self, index: int) -> None:
        store = partial(self._store, index, self._session.scene.cameras[index])
        self._dialogs.show(Prompt("Rename the camera", one_line(self._names()[index]), store, verb="Rename"))

    def _store(self, index: int, camera: Camera, name: str) -> str | None:
        names, name = self._names(), name.strip()
        if not name:
            return "A camera needs a name."
        if name in names[:index] + names[index + 1 :]:
            return f"There is a camera called {name} already."
        self._put(index, replace(camera, name=name))
        return None

    def _put(self, index: int, *cameras: Camera) -> None:
        """In place of the one at `index`, which may be just past the last."""
        scene = self._session.scene
        self._session.set_scene(
            replace(scene, cameras=(*scene.cameras[:index], *cameras, *scene.cameras[index + 1 :]))
        )
