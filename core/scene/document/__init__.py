"""The scene document: a tree of nodes, which is what gets edited, undone and saved.

It flattens to the objects and lights of a `Scene`, and the renderer knows only those.

- `node` has what a node is, `tree` how nodes hang together, and `document` where they are in the world.
- `assembling` moves, groups, duplicates and renames them.
- `following` brings a document up to date with a `Scene` whose tuples were changed without it.
"""

from core.scene.document.document import Document, SourceFile
from core.scene.document.node import IDENTITY, Group, Id, Model, Node, Part

__all__ = ["IDENTITY", "Document", "Group", "Id", "Model", "Node", "Part", "SourceFile"]
