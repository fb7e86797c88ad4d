"""The commands that put a scene together: adding, duplicating, deleting, grouping and the like."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from core.formats.far_origin import far_origin
from core.formats.importers import IMPORTERS
from core.formats.scene_json.importing import import_model, read_variant, with_variant
from core.formats.texture_images import load_texture_image
from core.scene import Mesh, SceneObject
from core.scene.area_light import AREA_SHAPES
from core.scene.arrays import Bytes, Floats
from core.scene.document import Document, Group, Id, Model, Node, assembling
from core.scene.shapes import bounds_of
from ui.editing import edits
from ui.editing.draft import Draft
from ui.editing.dropping import dropped, put_down
from ui.editing.files import TEXTURE_SUFFIXES, Files
from ui.editing.light import LIGHT_CONTROLS
from ui.editing.names import node_names
from ui.editing.pointing import middle_of_view, place_for_light, place_for_softbox
from ui.editing.projection import View
from ui.editing.selected import Selected
from ui.editing.selection import objects_below
from ui.panels.commands import Command, Entry
from ui.panels.controls import Chord
from ui.panels.notices import Notices
from ui.session.session import Session

SHAPE_SIZE = 0.2  # Of the image's height.
WELL_SEEN = (0.05, 1.2)  # The sizes, likewise, at which the camera does not move to show a new model.


class Assembly:
    """Each command is one step of the history, and selects what it has made."""

    def __init__(
        self, session: Session, draft: Draft, selected: Selected, files: Files, notices: Notices
    ) -> None:
        self._session = session
        self._draft = draft
        self._selected = selected
        self._files = files
        self._notices = notices
        self._requests = count()  # Of those that wait for the kernels, so that none replaces another.
        key = imgui.Key
        self.additions: list[Entry] = [
            Command("Import a model…", self._ask_for_model, Chord(key.i, ctrl=True)),
            Command("Add a floor", self._add_floor),
            *(
                Command(f"Add a {kind}", partial(self._probing, self._add_shape, kind))
                for kind in edits.SHAPES
            ),
            Command("Add a softbox", partial(self._probing, self._add_softbox)),
            *(
                Command(f"Add a {kind} light", partial(self._probing, self._add_light, kind))
                for kind in LIGHT_CONTROLS
                if kind not in AREA_SHAPES
            ),
        ]
        on_selection = partial(Command, is_useful=lambda: bool(selected.ids))
        self.changes: list[Entry] = [
            on_selection("Duplicate", self._duplicate, Chord(key.d, shift=True), "Or Alt+drag the gizmo."),
            on_selection("Delete", self._delete, Chord(key.delete)),
            on_selection("Hide or show", self._toggle_visibility, Chord(key.h)),
            on_selection(
                "Drop to the floor", self._drop, Chord(key.end), "It lands on whatever is below it."
            ),
            on_selection("Group", self._group, Chord(key.g, ctrl=True)),
            on_selection("Ungroup", self._ungroup, Chord(key.g, ctrl=True, shift=True)),
        ]

    def import_model(self, path: Path) -> None:
        take = partial(self._probing, self._add_model)
        self._files.read(path, lambda: import_model(path, self._document), take)

    def ask_for_texture(self, id: Id, slot: str) -> None:
        def read(path: Path) -> None:
            self._files.read(
                path, partial(load_texture_image, path, slot), partial(self._texture, id, slot, path)
            )

        self._files.choose("Choose a texture", TEXTURE_SUFFIXES, read)

    def choose_variant(self, root: Node, variant: str | None) -> None:
        def take(model: Model) -> None:
            if root.id in self._document.nodes:
                self._draft.edit_document(lambda d: with_variant(d, root.id, variant, model), model.files)

        assert root.model
        self._files.read(root.model.files[0], partial(read_variant, root, variant), take)

    @property
    def _document(self) -> Document:
        return self._draft.document

    def _probing(self, action: Callable[..., None], *arguments: object) -> None:
        """Do something that probes the scene, as soon as that needs no compiling."""
        self._session.kernels.when_ready(
            "picking", partial(action, *arguments), topic=f"add {next(self._requests)}"
        )

    def _make(
        self, change: Callable[[Document], tuple[Document, Sequence[Id]]], files: Sequence[Path] = ()
    ) -> bool:
        """Make an edit that also gives the nodes to select."""
        made: list[Id] = []

        def edit(document: Document) -> Document:
            document, made[:] = change(document)
            return document

        if is_done := self._draft.edit_document(edit, files):
            self._selected.choose(made)
        return is_done

    # Adding.

    def _ask_for_model(self) -> None:
        self._files.choose("Import a model", tuple(IMPORTERS), self.import_model)

    def _add_floor(self) -> None:
        floor = edits.new_floor(self._document)
        self._make(lambda document: (document.with_nodes([floor]), [floor.id]))

    def _add_light(self, kind: str) -> None:
        self._put_light(kind, *place_for_light(self._session.renderer))

    def _add_softbox(self) -> None:
        others = sum(light.kind in AREA_SHAPES for light in self._document.lights)
        self._put_light("rectangle", *place_for_softbox(self._session.renderer, others), "Softbox")

    def _put_light(self, kind: str, position: Floats, target: Floats, title: str = "") -> None:
        light = edits.new_light(self._document, kind, position, target, self._session.settings.gain, title)
        self._make(lambda document: (document.with_nodes([light]), [light.id]))

    def _add_shape(self, kind: str) -> None:
        _, span = middle_of_view(self._session.renderer)
        self._stand_in_view([edits.new_shape(self._document, kind, float(f"{SHAPE_SIZE * span:.1g}"))])

    def _add_model(self, nodes: list[Node]) -> None:
        """The first thing in a scene stays where its file has it. The camera moves if it would not show."""
        root, *others = nodes
        assert root.model
        nodes = [replace(root, name=node_names(self._document).take(root.name)), *others]
        is_first = not self._document.objects
        if is_first and not far_origin(*bounds_of(root.model.objects)).any():
            is_added = self._make(lambda document: (document.with_nodes(nodes), [root.id]), root.model.files)
        else:
            is_added = self._stand_in_view(nodes, root.model.files)
        if is_added and (objects := objects_below(self._document, [root.id])):
            low, high = bounds_of(objects)
            center, size = (low + high) / 2, math.dist(low, high)
            view = View(self._session.camera, *self._session.settings.resolution)
            places, depths = view.project(center[None])
            least, most = np.multiply(WELL_SEEN, view.span_at(depths))
            if is_first or not (view.shows(places, depths)[0] and least < size < most):
                self._session.show_new(center, size)

    def _stand_in_view(self, nodes: list[Node], files: Sequence[Path] = ()) -> bool:
        target, _ = middle_of_view(self._session.renderer)
        right, _, _ = self._session.camera.basis()
        top = nodes[0].id
        return self._make(
            lambda document: (put_down(document.with_nodes(nodes), top, target, right), [top]), files
        )

    def _texture(self, id: Id, slot: str, path: Path, pixels: Bytes) -> None:
        if not isinstance(placed := self._document.placed.get(id), SceneObject):
            return
        if self._draft.edit_document(lambda document: edits.with_texture(document, id, slot, pixels), [path]):
            placed = edits.object_at(self._document, id)
            if isinstance(placed.shape, Mesh) and placed.shape.uvs is None:
                self._notices.add(
                    "This mesh has no UVs, so it shows one texel.", logging.WARNING, topic="edit"
                )

    # Changing the selection.

    def _duplicate(self) -> None:
        if ids := self._selected.ids:
            self._make(lambda document: edits.with_copies(document, ids))

    def _delete(self) -> None:
        if ids := self._selected.ids:
            self._draft.edit_document(lambda document: document.without(ids))

    def _toggle_visibility(self) -> None:
        if ids := self._selected.ids:
            shows = not any(self._document.nodes[id].visible for id in ids)
            self._draft.edit_document(lambda document: assembling.with_visibility(document, ids, shows))

    def _drop(self) -> None:
        self._draft.edit_document(lambda document: dropped(document, self._selected.ids))

    def _group(self) -> None:
        def group(document: Document) -> tuple[Document, list[Id]]:
            name = node_names(document).take("Group 1")
            document, id = assembling.grouped(document, self._selected.ids, name)
            return document, [id]

        if self._selected.ids:
            self._make(group)

    def _ungroup(self) -> None:
        """A model stays whole, since its parts need it for their file."""
        nodes = map(self._document.nodes.__getitem__, self._document.tree.topmost(self._selected.ids))
        if groups := [node.id for node in nodes if isinstance(node.content, Group) and not node.model]:
            self._make(lambda document: assembling.ungrouped(document, groups))
        elif self._selected.ids:
            self._notices.add("Select a group that is not a whole model.", topic="edit")
