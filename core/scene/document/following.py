"""Bringing a document up to date with objects and lights that were changed without it.

Code may put any tuples into a `Scene`, and those have no ids. So each part takes over the leaf that it is
most like, as far as their order allows, and the rest get new leaves. Whatever is matched, the result flattens
to the same parts in the same order. A good match only keeps more of the tree, and of a file's wording.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from core.scene.document.document import Document
from core.scene.document.node import Id, Node, Part
from core.scene.lights import Light
from core.scene.shapes import SceneObject

Likeness = Callable[[Any], Hashable]

# What shows that a part is another one, or an edit of it, from the surest sign to the weakest.
OBJECT_LIKENESSES: tuple[Likeness, ...] = (id, lambda o: (o.shape, o.name), lambda o: o.shape)
LIGHT_LIKENESSES: tuple[Likeness, ...] = (
    lambda light: light,
    lambda light: (light.name, light.location),
    lambda light: light.name,
    lambda light: light.location,
)


def following(document: Document, objects: Sequence[SceneObject], lights: Sequence[Light]) -> Document:
    """Give a document that flattens to these objects and lights."""
    if objects is not document.objects:
        document = _follow(document, document.tree.objects, objects, OBJECT_LIKENESSES)
    if lights is not document.lights:
        document = _follow(document, document.tree.lights, lights, LIGHT_LIKENESSES)
    return document


def _follow(
    document: Document, ids: list[Id], parts: Sequence[Part], likenesses: Sequence[Likeness]
) -> Document:
    # Find the leaf that each part takes over.
    before = [document.placed[id] for id in ids]
    slots: list[int | None] = [None] * len(parts)
    for likeness in likenesses:
        _match(list(map(likeness, before)), list(map(likeness, parts)), slots)
    leaves = [None if slot is None else document.nodes[ids[slot]] for slot in slots]
    _keep_models_whole(leaves, parts)

    # Drop the leaves that none has taken, and put each new one before the entry of the next old one.
    if len(ids) != len(parts) or not all(leaves):
        dropped = set(ids) - {leaf.id for leaf in leaves if leaf}
        inserted: dict[Id, list[Node]] = {}
        waiting: list[Node] = []
        for leaf, part in zip(leaves, parts, strict=True):
            if leaf is None:
                waiting.append(Node(part.name, part))
            elif waiting:
                inserted[leaf.owner or leaf.id] = waiting
                waiting = []
        kept = (node for id, node in document.nodes.items() if id not in dropped)
        document = document.with_only([*(n for k in kept for n in (*inserted.get(k.id, ()), k)), *waiting])

    pairs = ((leaf.id, part) for leaf, part in zip(leaves, parts, strict=True) if leaf)
    return document.with_parts({id: part for id, part in pairs if part != document.placed[id]})


def _match(before: Sequence[Hashable], after: Sequence[Hashable], slots: list[int | None]) -> None:
    """Fill gaps in `slots` with the indices of equal values in `before`, so that they keep increasing."""
    places = defaultdict(list)
    for index, value in enumerate(before):
        places[value].append(index)
    taken = [*(slot for slot in slots if slot is not None), len(before)]
    last = -1
    for index, value in enumerate(after):
        candidates = places[value]
        first = bisect_right(candidates, last)
        if (slot := slots[index]) is not None:
            last = slot
        elif first < len(candidates) and candidates[first] < taken[bisect_right(taken, last)]:
            last = slots[index] = candidates[first]


def _keep_models_whole(leaves: list[Node | None], parts: Sequence[Part]) -> None:
    """Change `leaves`, so that no new object is among a model's, and no new light before a model's."""
    interrupted: set[Id | None] = set()
    owner = None
    for index, (leaf, part) in enumerate(zip(leaves, parts, strict=True)):
        if leaf is None:
            interrupted.add(owner)
        elif (owner := leaf.owner) is not None:
            is_too_late = bool(interrupted) if isinstance(part, Light) else owner in interrupted
            leaves[index] = None if is_too_late else leaf
