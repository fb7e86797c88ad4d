"""Whether a file's glass is a solid or a thin wall."""

from collections.abc import Sequence
from functools import cached_property

from core.formats.gltf.document import Document
from core.formats.import_options import Glass
from core.scene import Mesh
from core.scene.topology import is_closed


class GlassRule:
    """Decides for the primitives of one glTF mesh."""

    def __init__(self, document: Document, choice: Glass | None, primitives: Sequence[Mesh]) -> None:
        self._document = document
        self._choice = choice
        self._primitives = primitives

    def is_solid(self, primitive: Mesh, thickness: float | None) -> bool:
        """`thickness` is that of the material's KHR_materials_volume, if it has one."""
        if self._choice is not None:
            return self._choice == "solid"
        if thickness is not None:
            return thickness > 0
        # Without a volume, the specification says thin. But Blender's glass is solid, and is exported so.
        if self._document.is_from_blender and (is_closed([primitive]) or self._is_closed_whole):
            self._document.notes.notice(
                "closed glass from Blender is read as solid; --glass thin makes it thin"
            )
            return True
        return False

    @cached_property
    def _is_closed_whole(self) -> bool:
        """The exporter cuts a mesh open wherever its material changes."""
        return len(self._primitives) > 1 and is_closed(self._primitives)
