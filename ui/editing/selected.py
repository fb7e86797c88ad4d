"""The nodes that the user has selected."""

from collections.abc import Iterable

from core.scene.document import Id
from ui.session.session import Session

PICK = "pick"  # The topic of an action that waits for the kernels of picking.


class Selected:
    """The selection, which outlasts edits. A node that is deleted counts again if that is undone."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._ids: tuple[Id, ...] = ()
        self._part: Id | None = None
        self._checked: object = None  # The tree in which `_present` were found.
        self._present: tuple[Id, ...] = ()

    @property
    def ids(self) -> tuple[Id, ...]:
        """The selected nodes, in the order in which they were chosen."""
        document = self._session.scene.document
        if document.tree is not self._checked:
            self._checked = document.tree
            self._present = tuple(id for id in self._ids if id in document.nodes)
        return self._present

    @property
    def part(self) -> Id | None:
        """The leaf whose material or light is edited: the one that was clicked, or else the last selected."""
        placed = self._session.scene.document.placed
        return next((id for id in (self._part, *self.ids[-1:]) if id in placed), None) if self.ids else None

    def choose(self, ids: Iterable[Id], part: Id | None = None) -> None:
        """Select just these. `part` is a leaf below one of them."""
        ids = tuple(dict.fromkeys(ids))
        if (ids, part) != (self._ids, self._part):
            self._session.kernels.cancel(PICK)
            self._ids = ids
            self._part = part
            self._checked = None

    def toggle(self, id: Id, part: Id | None = None) -> None:
        if id in self.ids:
            self.choose(other for other in self.ids if other != id)
        else:
            self.choose((*self.ids, id), part)
