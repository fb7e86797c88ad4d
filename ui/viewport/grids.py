"""Giving a medium the density grid of a file, which is read while the window goes on."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from core import Scene, SceneError
from core.formats.grids import GRID_SUFFIXES, load_grid
from core.scene import DensityGrid
from core.scene.document import Id
from ui.editing.edits import object_at, with_material_replaced
from ui.panels.dialogs import Dialogs
from ui.panels.file_dialog import FileDialog
from ui.panels.notices import Notices
from ui.session.session import Session
from ui.viewport.inbox import Inbox

log = logging.getLogger(__name__)


class GridPicker:
    def __init__(self, session: Session, notices: Notices, dialogs: Dialogs) -> None:
        self._session = session
        self._dialogs = dialogs
        self.inbox = Inbox[DensityGrid]("grid", notices, dialogs)

    def ask(self, owner: Id | None) -> None:
        """For the material of that object, or else for the scene's own medium."""
        folder = Path(self._session.job.source).parent  # The current one, for a built-in scene.
        load = partial(self._load, owner)
        self._dialogs.show(FileDialog("Choose a density grid", folder, GRID_SUFFIXES, load))

    def _load(self, owner: Id | None, path: Path) -> None:
        take = partial(self._take, owner, self._session.scene.document.source)
        self.inbox.expect(str(path), partial(load_grid, path), take)

    def _take(self, owner: Id | None, source: object, grid: DensityGrid) -> None:
        scene = self._session.scene
        try:
            if scene.document.source is not source:
                raise SceneError("the scene was replaced while it was read")
            self._session.set_scene(_with_grid(scene, owner, _shared(scene, grid)))
        except SceneError as error:
            log.error("%s: not used, since %s", grid.file, error)


def grids_of(scene: Scene) -> set[DensityGrid]:
    media = (scene.medium, *(placed.material.medium for placed in scene.objects))
    return {medium.grid for medium in media if medium and medium.grid}


def _shared(scene: Scene, grid: DensityGrid) -> DensityGrid:
    """The scene's own copy, if it has one, which then takes no more memory."""
    copies = (g for g in grids_of(scene) if g.file == grid.file and np.array_equal(g.values, grid.values))
    return next(copies, grid)


def _with_grid(scene: Scene, owner: Id | None, grid: DensityGrid) -> Scene:
    if owner is not None and owner not in scene.document.placed:
        raise SceneError("the object was deleted while it was read")
    material = None if owner is None else object_at(scene.document, owner).material
    medium = material.medium if material else scene.medium
    if medium is None:
        raise SceneError("the medium was removed while it was read")
    medium = replace(medium, grid=grid)
    if material:
        filled = replace(material, medium=medium)
        return scene.with_document(with_material_replaced(scene.document, material, filled))
    return replace(scene, medium=medium)
