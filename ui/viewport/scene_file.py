"""The open scene's file: saving to it, and noticing that it or what it uses has changed."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import scenes
from core import Scene, SceneError
from core.formats import save_scene
from core.scene import EnvironmentMap
from ui.editing.draft import Draft
from ui.job.stamps import stamp
from ui.panels.dialogs import Action, Dialogs
from ui.panels.file_dialog import SaveFileDialog, replacing
from ui.panels.notices import Notices
from ui.session.changes import PARTS, overruled_flags, without_flags
from ui.session.session import Session
from ui.terminal.console import print_result
from ui.viewport.grids import grids_of
from ui.viewport.recent import add_recent_file
from ui.viewport.watching import Watcher

log = logging.getLogger(__name__)


class SceneFile:
    def __init__(self, session: Session, draft: Draft, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._draft = draft
        self._notices = notices
        self._dialogs = dialogs
        self.watcher = Watcher()
        self.adopt()

    @property
    def name(self) -> str:
        return Path(self._session.job.source).stem

    @property
    def folder(self) -> Path:
        """The current one, for a built-in scene."""
        return Path(self._session.job.source).parent

    def adopt(self) -> None:
        """The session's scene is now what its file holds."""
        scene, as_read = self._session.job.scene, self._session.job.stamps
        files = [path.resolve() for path in scene.files]
        if isinstance(source := scene.environment.source, EnvironmentMap) and source.file:
            files.append(source.file.resolve())  # It may have come from `--env`, or from a drop.
        files += [grid.file.resolve() for grid in grids_of(scene) if grid.file]  # Some were chosen here.
        self.stamp = None  # Of its own file, when that was read or saved.
        if self._path:
            # A scene that was saved under a new name no longer depends on the JSON file that it came from.
            files = [self._path.resolve(), *(path for path in files if path.suffix.lower() != ".json")]
            self.stamp = as_read.get(self._path.resolve()) or stamp(self._path)
            add_recent_file(self._path)
        self.watcher.watch(files, as_read)

    def save(self, then: Action | None = None) -> None:
        """To the scene's own file, if that is a JSON file of the user's. `then` follows a success."""
        path = self._path
        if not path or path.suffix.lower() != ".json":
            self.save_as(then)
        elif stamp(path) not in (self.stamp, None):
            write = partial(self._write, path, then=then)
            self._dialogs.show(replacing(path, write, "has been changed by another program"))
        else:
            self._write(path, then=then)

    def save_as(self, then: Action | None = None, problem: str = "") -> None:
        suggestion, write = self.folder / f"{self.name}.json", partial(self._write, then=then)
        dialog = SaveFileDialog("Save the scene", suggestion, {".json": "JSON"}, write, self._dialogs)
        dialog.problem = problem
        self._dialogs.show(dialog)

    def shown(self) -> Scene:
        """The scene with the window's settings. A glTF takes its size too, unless a flag set one."""
        job, settings = self._session.job, self._session.settings
        is_sized_by_a_flag = job.scene.settings.resolution != job.stated.settings.resolution
        if job.states_settings or job.source in scenes.BUILT_IN or is_sized_by_a_flag:
            settings = replace(settings, resolution=job.scene.settings.resolution)
        return replace(self._session.scene, settings=settings)

    @property
    def _path(self) -> Path | None:
        source = self._session.job.source
        return None if source in scenes.BUILT_IN else Path(source)

    def _write(self, path: Path, then: Action | None) -> None:
        job = self._session.job
        shown = self.shown()
        scene = without_flags(job, shown)
        try:
            save_scene(scene, path)
        except (SceneError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            problem = f"cannot write {path}: {cause}" if cause else str(error)
            log.error("%s", problem)
            self.save_as(then, problem)
            return
        has_all_nodes = len(scene.document.nodes) == len(shown.document.nodes)  # `--floor` adds one.
        job = job.moved_to(str(path), overruled_flags(job, shown))
        self._session.job = replace(job, scene=shown, stated=scene, stamps={})
        self._draft.mark_saved()
        self.adopt()
        self.watcher.accept(path.resolve())
        print_result(f"Saved {path}")
        is_whole = has_all_nodes and all(getattr(scene, part) == getattr(shown, part) for part in PARTS)
        remark = "" if is_whole else ", without what the flags set for this run"
        self._notices.add(f"Saved {path.absolute()}{remark}", topic="save")
        if then:
            then()
