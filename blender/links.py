"""Blender's receiver collections, as Wavelight's groups and masks."""

from collections.abc import Sequence
from typing import Any

from .placement import Placed, Warn

GROUPS = 32


class Links:
    """Collections that reach the same receivers share a group. Group 0 lights everything."""

    def __init__(self, emitters: Sequence[Placed], receivers: Sequence[Placed], warn: Warn) -> None:
        collections = dict.fromkeys(filter(None, map(_collection, emitters)))
        members = {collection: _members(collection) for collection in collections}
        self._listed = {member for sides in members.values() for side in sides for member in side}
        everything = frozenset(map(self._identity, receivers))

        groups, self._group_of = {everything: 0}, {}
        for collection, (included, excluded) in members.items():
            lit = (everything & included if included else everything) - excluded
            if lit in groups or len(groups) < GROUPS:
                self._group_of[collection] = groups.setdefault(lit, len(groups))
            else:
                warn(f'Light linking "{collection.name}" is ignored: only {GROUPS - 1} different ones fit')
        self._masks = {
            receiver: sum(1 << group for lit, group in groups.items() if receiver in lit)
            for receiver in everything
        }

    def group(self, emitter: Placed) -> int:
        return self._group_of.get(_collection(emitter), 0)

    def mask(self, receiver: Placed) -> int:
        return self._masks[self._identity(receiver)]

    def _identity(self, receiver: Placed) -> Any:
        """An instance goes by its instancer, if any collection lists that."""
        return receiver.instancer if receiver.instancer in self._listed else receiver.object


def _collection(emitter: Placed) -> Any:
    return emitter.object.light_linking.receiver_collection


def _members(collection: Any) -> tuple[set[Any], set[Any]]:
    """The objects that it includes, and those that it excludes. A child's state holds at every depth."""
    members: dict[str, set[Any]] = {"INCLUDE": set(), "EXCLUDE": set()}
    for member, link in zip(collection.objects, collection.collection_objects, strict=True):
        members[link.light_linking.link_state].add(member)
    for child, link in zip(collection.children, collection.collection_children, strict=True):
        members[link.light_linking.link_state].update(child.all_objects)
    return members["INCLUDE"], members["EXCLUDE"]
