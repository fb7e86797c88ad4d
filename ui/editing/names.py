"""Names for new nodes and materials, which no other has."""

import re
from collections import Counter
from collections.abc import Iterable

from core.scene import SceneObject
from core.scene.document import Document

NUMBER = re.compile(r" [0-9]+\Z")


class Names:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._tried: Counter[str] = Counter()  # How many numbers, for each stem.

    def take(self, name: str) -> str:
        """Give the name, or else the same with the first number that is free."""
        stem = NUMBER.sub("", name)
        while name in self._taken:
            self._tried[stem] += 1
            name = f"{stem} {self._tried[stem] + 1}"
        self._taken.add(name)
        return name


def node_names(document: Document) -> Names:
    return Names(node.name for node in document.nodes.values())


def material_names(document: Document) -> Names:
    return Names(part.material.name for part in document.placed.values() if isinstance(part, SceneObject))
