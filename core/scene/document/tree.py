"""How the nodes of a document hang together. Walks are loops, since nesting may be deep."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from core.errors import SceneError
from core.scene.document.node import Group, Id, Node
from core.scene.lights import Light
from core.scene.shapes import SceneObject


class Tree:
    """Documents share one for as long as no node comes, goes, hides or changes its parent.

    Making one raises `SceneError` unless the nodes do form a tree.
    """

    def __init__(self, nodes: Mapping[Id, Node]) -> None:
        self.parents = {id: node.parent for id, node in nodes.items()}
        self.children: dict[Id | None, list[Id]] = {None: []}  # Of each group. The top is None.
        self.children.update((id, []) for id, node in nodes.items() if isinstance(node.content, Group))
        for id, parent in self.parents.items():
            if parent not in self.children:
                raise SceneError(f'the parent of "{nodes[id].name}" is not a group of this scene')
            self.children[parent].append(id)
        self._refuse_cycles(nodes)

        # List the leaves that show, in the order of a scene's tuples. As in a file, models' lights are first.
        self.hidden = set(self.below(id for id, node in nodes.items() if not node.visible))
        shown = [node for id, node in nodes.items() if id not in self.hidden]
        lights = [node for node in shown if isinstance(node.content, Light)]
        self.objects = [node.id for node in shown if isinstance(node.content, SceneObject)]
        self.lights = [node.id for node in sorted(lights, key=lambda node: node.owner is None)]

    @cached_property
    def object_indices(self) -> dict[Id, int]:
        return {id: index for index, id in enumerate(self.objects)}

    @cached_property
    def light_indices(self) -> dict[Id, int]:
        return {id: index for index, id in enumerate(self.lights)}

    def above(self, id: Id) -> Iterator[Id]:
        """Yield a node's parent, that one's parent, and so on."""
        parent = self.parents[id]
        while parent is not None:
            yield parent
            parent = self.parents[parent]

    def topmost(self, ids: Iterable[Id]) -> list[Id]:
        """Leave out those that are below another of them."""
        chosen = dict.fromkeys(ids)
        return [id for id in chosen if not any(map(chosen.__contains__, self.above(id)))]

    def below(self, ids: Iterable[Id]) -> Iterator[Id]:
        """Yield these nodes and all below them, each once and after its parent."""
        waiting = self.topmost(ids)[::-1]
        while waiting:
            id = waiting.pop()
            yield id
            if id in self.children:
                waiting += reversed(self.children[id])

    def _refuse_cycles(self, nodes: Mapping[Id, Node]) -> None:
        """A node that cannot be reached from the top is in a cycle, or below one."""
        reached = set(self.below(self.children[None]))
        if len(reached) == len(nodes):
            return
        stray = next(id for id in nodes if id not in reached)
        seen = set()
        for id in self.above(stray):
            if id in seen:
                raise SceneError(f'"{nodes[id].name}" would be below itself, in a cycle of parents')
            seen.add(id)


def keeps_its_place(old: Node | None, new: Node) -> bool:
    """Whether a tree with the old node serves for the new one."""
    if old is None or type(old.content) is not type(new.content):
        return False
    return (old.parent, old.visible, old.owner) == (new.parent, new.visible, new.owner)
