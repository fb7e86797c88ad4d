"""The session's scene as the user's work: its edits, their history, and whether they are saved."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from core import Scene, SceneError
from core.scene.authoring import keying
from core.scene.document import Document
from core.settings import LOOK
from ui.editing.history import History
from ui.panels.notices import Notices
from ui.session.session import Session


class Draft:
    def __init__(self, session: Session, notices: Notices) -> None:
        self._session = session
        self._notices = notices
        self._posed = session.scene.document
        self._posed_from: object = None
        self.reset()

    def reset(self, *, reloaded: bool = False) -> None:
        """Start from the scene as it is. A reload keeps the lens and the film, saved or not."""
        self.history = History(self._session.scene)
        if not reloaded:
            self._saved_look = self.look

    @property
    def modified(self) -> bool:
        """Whether there are edits that are not saved."""
        return self.content_modified or self.look != self._saved_look

    @property
    def content_modified(self) -> bool:
        """Whether there are unsaved edits that a reload would lose."""
        return not self.history.is_saved(self._session.scene)

    def mark_saved(self) -> None:
        self.history.mark_saved(self._session.scene)
        self._saved_look = self.look

    def edit(self, change: Callable[[Scene], Scene]) -> bool:
        """Returns whether the scene has changed. One that would be impossible stays as it is."""
        scene = self._session.scene
        try:
            edited = change(scene)
        except SceneError as error:
            self._notices.add(f"That is not possible: {error}.", logging.WARNING, topic="edit")
            return False
        return edited is not scene and self._session.set_scene(edited)

    @property
    def document(self) -> Document:
        """The document with its keyed nodes as they are at the playhead."""
        document, time = self._session.scene.document, self._session.playhead.time
        if time is None:
            return document
        if (document, time) != self._posed_from:
            self._posed_from = document, time
            self._posed = keying.posed(document, time)
        return self._posed

    def edit_document(self, change: Callable[[Document], Document], files: Sequence[Path] = ()) -> bool:
        """Edit the `document` as `edit` does the scene. The scene reads `files` from now on."""

        def edit(scene: Scene) -> Scene:
            if (document := change(self.document)) is self.document:
                return scene
            document = keying.with_edit(scene.document, self._session.playhead.time, document)
            if files:
                scene = replace(scene, files=tuple(dict.fromkeys((*scene.files, *map(Path.absolute, files)))))
            return scene.with_document(document)

        return self.edit(edit)

    @property
    def look(self) -> tuple[object, ...]:
        """The settings of the lens and of the film. They are not in the history, and yet the user's work."""
        camera, settings = self._session.scene.camera, self._session.settings
        names = (*LOOK, "background", "transparent")
        return camera.lens_settings, *(getattr(settings, name) for name in names)
