"""Opening and reloading scenes and panoramas. Unsaved edits are never dropped unasked."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from core.formats.images import LINEAR_SUFFIXES, PANORAMA_SUFFIXES, load_environment_map
from core.formats.importers import IMPORTERS, scene_suffixes
from core.scene import EnvironmentMap, Scene
from core.scene.change import Change
from scenes import EMPTY
from ui.editing.editor import Editor
from ui.job.job import Job
from ui.job.stamps import Stamp
from ui.panels.dialogs import Action, Answers, Dialogs, Question
from ui.panels.file_dialog import FileDialog
from ui.panels.notices import Notices
from ui.session.session import Session
from ui.viewport.inbox import Inbox
from ui.viewport.recent import add_recent_file
from ui.viewport.scene_file import SceneFile

log = logging.getLogger(__name__)

UNSAVED = "Unsaved edits"


class Opener:
    """It decides which scene the session shows, and holds that scene's file."""

    def __init__(self, session: Session, editor: Editor, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._editor = editor
        self._notices = notices
        self._dialogs = dialogs
        self.file = SceneFile(session, editor.draft, notices, dialogs)
        self._scenes = Inbox[Job]("scene", notices, dialogs)
        self._panoramas = Inbox[EnvironmentMap]("panorama", notices, dialogs)

    @property
    def loading(self) -> bool:
        return self._scenes.loading or self._panoramas.loading

    def frame(self) -> None:
        """Take what has been read, and look for changes on disk. Both wait while a dialog is open."""
        if self._scenes.loading:  # First, since a panorama may be meant for it.
            self._scenes.frame()
        elif self._panoramas.loading:
            self._panoramas.frame()
        elif not (self._dialogs.current or imgui.is_any_item_active()) and self.file.watcher.poll():
            self._load(self._session.job.source, reloading=True)

    def unless_unsaved(
        self, proceed: Action, given_up: Scene | None = None, *, reloading: bool = False
    ) -> None:
        """Do something that ends this scene, once its edits are saved or given up."""
        if self._would_lose_edits(given_up, reloading):
            save = partial(self.file.save, then=proceed)
            answers: Answers = {"Save": save, "Discard": proceed, "Cancel": None}
            self._dialogs.show(Question(UNSAVED, f"{self.file.name} has edits that are not saved.", answers))
        else:
            proceed()

    def open(self, source: str | Path) -> None:
        """Switch to a file or a built-in scene, or light this scene with a panorama."""
        if (path := Path(source)).suffix.lower() in PANORAMA_SUFFIXES:
            load, take = partial(load_environment_map, path), partial(self._take_panorama, path)
            self._panoramas.expect(str(source), load, take)
        else:
            self.unless_unsaved(partial(self._load, str(source), forfeit=True))

    def open_dropped(self, paths: list[Path]) -> None:
        """Models join a scene that the user is working on. Otherwise one scene opens, and one panorama.

        A model may come with its buffers and textures.
        """
        scenes = [path for path in paths if path.suffix.lower() in scene_suffixes()]
        suffixes = LINEAR_SUFFIXES if scenes else PANORAMA_SUFFIXES  # Beside a model, a JPEG is a texture.
        panoramas = [path for path in paths if path.suffix.lower() in suffixes]
        if self._is_the_users_own and all(path.suffix.lower() in IMPORTERS for path in scenes):
            for path in scenes:
                self._editor.assembly.import_model(path)
        elif scenes:
            self.open(scenes[0])
        if panoramas:
            self.open(panoramas[0])
        if not (scenes or panoramas):
            known = ", ".join(scene_suffixes() + PANORAMA_SUFFIXES)
            log.error("%s is neither a scene nor a panorama (%s)", paths[0].name, known)

    def reload(self) -> None:
        load = partial(self._load, self._session.job.source, reloading=True, forfeit=True)
        self.unless_unsaved(load, reloading=True)

    def recover(self, copy: Job, source: str, stamp: Stamp) -> bool:
        """Show a recovery copy as unsaved edits of `source`, which had `stamp`. Returns whether it worked."""
        if not self._session.open(copy):
            return False
        self._session.job = copy.moved_to(source)
        self._editor.reset()
        self._editor.draft.history.mark_unsaved()
        self.file.adopt()
        self.file.stamp = stamp  # If the file has changed since, saving asks first.
        return True

    def ask_for_scene(self) -> None:
        self._ask("Open a scene or an HDRI", scene_suffixes() + LINEAR_SUFFIXES)

    def ask_for_panorama(self) -> None:
        self._ask("Light the scene with an HDRI", PANORAMA_SUFFIXES)

    @property
    def _is_the_users_own(self) -> bool:
        """Whether it is more than a model or a built-in scene that is only looked at."""
        job = self._session.job
        is_assembled = self._session.scene.document.nodes is not job.scene.document.nodes
        return job.states_settings or job.source == EMPTY or is_assembled

    def _ask(self, title: str, suffixes: tuple[str, ...]) -> None:
        self._dialogs.show(FileDialog(title, self.file.folder, suffixes, self.open))

    def _load(self, source: str, *, reloading: bool = False, forfeit: bool = False) -> None:
        """Start reading a scene. With `forfeit`, the user has given up the edits so far."""
        if reloading:
            self.file.watcher.accept()
        given_up = self._session.scene if forfeit else None
        take = partial(self._take_scene, given_up=given_up, reloading=reloading)
        self._scenes.expect(source, partial(self._session.job.with_scene, source), take)

    def _take_scene(self, job: Job, *, given_up: Scene | None, reloading: bool) -> None:
        switch = partial(self._switch, job, reloading=reloading)
        if not self._would_lose_edits(given_up, reloading):
            switch()
        elif reloading:
            text = f"{self.file.name} has changed on disk, and has edits here that are not saved."
            answers: Answers = {
                "Save mine as…": self.file.save_as,
                "Discard and reload": switch,
                "Keep mine": None,
            }
            self._dialogs.show(Question(UNSAVED, text, answers, enter=False))
        else:  # It was edited while the other was read.
            self.open(job.source)

    def _switch(self, job: Job, *, reloading: bool) -> None:
        if (self._session.reload if reloading else self._session.open)(job):
            self._editor.reset(reloaded=reloading)
            self.file.adopt()
            if reloading:
                self._notices.add(f"Reloaded {self.file.name}", topic="scene")

    def _take_panorama(self, path: Path, panorama: EnvironmentMap) -> None:
        environment = self._session.scene.environment
        strength = environment.strength or 1.0
        self._session.set_environment(replace(environment, source=panorama, strength=strength))
        add_recent_file(path)

    def _would_lose_edits(self, given_up: Scene | None, reloading: bool) -> bool:
        draft = self._editor.draft
        modified = draft.content_modified if reloading else draft.modified
        return modified and (given_up is None or Change.between(given_up, self._session.scene).is_edit)
