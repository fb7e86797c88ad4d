"""The scene as a file: opening, reloading and saving it. Unsaved edits are never dropped unasked."""

import logging
from dataclasses import replace
from functools import partial
from operator import is_
from pathlib import Path

from imgui_bundle import imgui

import scenes
from core import SceneError
from core.formats import save_scene
from core.formats.images import LINEAR_SUFFIXES, load_environment_map
from core.scene import EnvironmentMap
from ui.console import print_result
from ui.editing.editor import Editor
from ui.job import Job
from ui.notices import Notices
from ui.panels.dialogs import Action, Answers, Dialogs, Question
from ui.panels.file_dialog import FileDialog, SaveFileDialog, replacing
from ui.panels.text import as_label
from ui.panels.widgets import tooltip
from ui.session.session import Session
from ui.viewport.grids import grids_of
from ui.viewport.loading import Loading
from ui.viewport.recent import add_recent_file, recent_files
from ui.viewport.watching import Watcher, stamp

log = logging.getLogger(__name__)

SCENE_SUFFIXES = (".json", ".gltf", ".glb")
UNSAVED = "Unsaved edits"

Edits = tuple[object, ...]  # The parts of a scene that can be edited. An edit replaces one of them.


class Document:
    def __init__(self, session: Session, editor: Editor, notices: Notices, dialogs: Dialogs) -> None:
        self._session, self._editor, self._notices, self._dialogs = session, editor, notices, dialogs
        self._watcher = Watcher()
        self._next_scene: Loading[Job] | None = None
        self._next_map: Loading[EnvironmentMap] | None = None
        self._reloading = False  # Whether the next scene is this one again.
        self._forfeited: Edits | None = None  # Edits that the user has given up for it.
        self._adopt()

    @property
    def name(self) -> str:
        return Path(self._session.job.source).stem

    @property
    def loading(self) -> bool:
        return bool(self._next_scene or self._next_map)

    @property
    def edits(self) -> Edits:
        scene = self._session.scene
        return scene.objects, scene.lights, scene.environment, scene.medium, scene.cameras

    def frame(self) -> None:
        """Take what has been read, and look for changes on disk. Both wait while a dialog is open."""
        if waited_for := self._next_scene or self._next_map:
            self._notices.add(waited_for.status, topic="loading")
        if self._dialogs.current or imgui.is_any_item_active():
            return
        if self._next_scene:
            if self._next_scene.done:
                loading, self._next_scene = self._next_scene, None
                self._take_scene(loading)
        elif self._next_map:
            if self._next_map.done:
                panorama, self._next_map = self._next_map, None
                self._take_map(panorama)
        elif self._watcher.poll():
            self._load(self._session.job.source, reloading=True)

    def unless_unsaved(
        self, proceed: Action, given_up: Edits | None = None, *, reloading: bool = False
    ) -> None:
        """Do something that ends this scene, once its edits are saved or given up."""
        if self._would_lose_edits(given_up, reloading):
            answers: Answers = {"Save": partial(self.save, then=proceed), "Discard": proceed, "Cancel": None}
            self._dialogs.show(Question(UNSAVED, f"{self.name} has edits that are not saved.", answers))
        else:
            proceed()

    # Opening

    def open(self, source: str | Path) -> None:
        """Switch to a file or a built-in scene, or light this scene with a panorama."""
        if Path(source).suffix.lower() in LINEAR_SUFFIXES:
            self._next_map = Loading(str(source), partial(load_environment_map, Path(source)))
        else:
            self.unless_unsaved(partial(self._load, str(source), forfeit=True))

    def open_dropped(self, paths: list[Path]) -> None:
        """One scene and one panorama at most. A model may come with its buffers and textures."""
        by_kind = [
            [p for p in paths if p.suffix.lower() in kind] for kind in (SCENE_SUFFIXES, LINEAR_SUFFIXES)
        ]
        for found in filter(None, by_kind):
            self.open(found[0])
        if not any(by_kind):
            suffixes = ", ".join(SCENE_SUFFIXES + LINEAR_SUFFIXES)
            log.error("%s is neither a scene nor a panorama (%s)", paths[0].name, suffixes)

    def reload(self) -> None:
        load = partial(self._load, self._session.job.source, reloading=True, forfeit=True)
        self.unless_unsaved(load, reloading=True)

    def ask_for_scene(self) -> None:
        suffixes = SCENE_SUFFIXES + LINEAR_SUFFIXES
        self._dialogs.show(FileDialog("Open a scene or an HDRI", self._folder, suffixes, self.open))

    def ask_for_panorama(self) -> None:
        self._dialogs.show(
            FileDialog("Light the scene with an HDRI", self._folder, LINEAR_SUFFIXES, self.open)
        )

    def draw_open_menus(self) -> None:
        if imgui.begin_menu("Open recent", bool(self._recent)):
            for index, path in enumerate(self._recent):
                if imgui.menu_item_simple(f"{as_label(path.name)}##{index}", as_label(path.parent.name)):
                    self.open(path)
                tooltip(str(path))
            imgui.end_menu()
        if imgui.begin_menu("Open built-in"):
            for name, description in scenes.BUILT_IN.items():
                if imgui.menu_item_simple(name):
                    self.open(name)
                tooltip(description)
            imgui.end_menu()

    def _load(self, source: str, *, reloading: bool = False, forfeit: bool = False) -> None:
        """It supersedes a scene that is still being read."""
        if reloading:
            self._watcher.accept()
        self._reloading, self._forfeited = reloading, self.edits if forfeit else None
        self._next_scene = Loading(source, partial(self._session.job.with_scene, source))

    def _take_scene(self, loading: Loading[Job]) -> None:
        self._notices.withdraw("loading")
        if not (job := loading.result_or_log()):
            return
        switch = partial(self._switch, job, reloading=self._reloading)
        if not self._would_lose_edits(self._forfeited, self._reloading):
            switch()
        elif self._reloading:
            text = f"{self.name} has changed on disk, and has edits here that are not saved."
            answers: Answers = {
                "Save mine as…": self.save_as,
                "Discard and reload": switch,
                "Keep mine": None,
            }
            self._dialogs.show(Question(UNSAVED, text, answers, enter=False))
        else:  # It was edited while the other was read.
            self.open(job.source)

    def _switch(self, job: Job, *, reloading: bool) -> None:
        if (self._session.reload if reloading else self._session.open)(job):
            self._editor.reset(reloaded=reloading)
            self._adopt()
            if reloading:
                self._notices.add(f"Reloaded {self.name}", topic="reload")

    def _take_map(self, loading: Loading[EnvironmentMap]) -> None:
        self._notices.withdraw("loading")
        if panorama := loading.result_or_log():
            environment = self._session.scene.environment
            strength = environment.strength or 1.0
            self._session.set_environment(replace(environment, source=panorama, strength=strength))
            self._add_recent(Path(loading.source))

    # Saving

    def save(self, then: Action | None = None) -> None:
        """To the scene's own file, if that is a JSON file of the user's. `then` follows a success."""
        path = self._file
        if not path or path.suffix.lower() != ".json":
            self.save_as(then)
        elif stamp(path) not in (self._stamp, None):
            write = partial(self._write, path, then=then)
            self._dialogs.show(replacing(path, write, "has been changed by another program"))
        else:
            self._write(path, then=then)

    def save_as(self, then: Action | None = None, problem: str = "") -> None:
        suggestion, write = self._folder / f"{self.name}.json", partial(self._write, then=then)
        dialog = SaveFileDialog("Save the scene", suggestion, {".json": "JSON"}, write, self._dialogs)
        dialog.problem = problem
        self._dialogs.show(dialog)

    def _write(self, path: Path, then: Action | None) -> None:
        session = self._session
        job, settings = session.job, session.settings
        if job.states_settings or job.source in scenes.BUILT_IN:  # A glTF alone has no size to keep.
            settings = replace(settings, resolution=job.scene.settings.resolution)
        scene = replace(session.scene, settings=settings)
        try:
            save_scene(scene, path)
        except (SceneError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            problem = f"cannot write {path}: {cause}" if cause else str(error)
            log.error("%s", problem)
            self.save_as(then, problem)
            return
        session.job = session.job.saved_as(scene, path)
        self._editor.mark_saved()
        self._adopt()
        self._watcher.accept(path.resolve())
        print_result(f"Saved {path}")
        self._notices.add(f"Saved {path.absolute()}", topic="save")
        if then:
            then()

    # The file

    @property
    def _file(self) -> Path | None:
        source = self._session.job.source
        return None if source in scenes.BUILT_IN else Path(source)

    @property
    def _folder(self) -> Path:
        return self._file.parent if self._file else Path()

    def _would_lose_edits(self, given_up: Edits | None, reloading: bool) -> bool:
        modified = self._editor.content_modified if reloading else self._editor.modified
        return modified and not (given_up and all(map(is_, given_up, self.edits)))

    def _adopt(self) -> None:
        """The session's scene is now what its file holds."""
        scene = self._session.job.scene
        files = [path.resolve() for path in scene.files]
        if isinstance(source := scene.environment.source, EnvironmentMap) and source.file:
            files.append(source.file.resolve())  # It may have come from `--env`, or from a drop.
        files += [grid.file.resolve() for grid in grids_of(scene) if grid.file]  # Some were chosen here.
        self._stamp, self._recent = None, recent_files()
        if self._file:
            # A scene that was saved under a new name no longer depends on the JSON file that it came from.
            files = [self._file.resolve(), *(path for path in files if path.suffix.lower() != ".json")]
            self._stamp = stamp(self._file)
            self._add_recent(self._file)
        self._watcher.watch(files)

    def _add_recent(self, path: Path) -> None:
        add_recent_file(path)
        self._recent = recent_files()
