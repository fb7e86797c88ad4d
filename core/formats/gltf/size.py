"""How much a model will draw, found without reading its meshes. A small file can ask for a great deal."""

from collections import defaultdict
from collections.abc import Iterable

from core.errors import located
from core.formats.gltf import schema
from core.formats.gltf.accessors import read_stored
from core.formats.gltf.document import Document, look_up
from core.formats.gltf.meshes import has_triangles
from core.formats.gltf.nodes import instance_count
from core.formats.gltf.vertices import triangle_count
from core.formats.limits import TRIANGLES, Size


def drawn_size(document: Document, drawn: Iterable[int]) -> Size:
    """The size of the meshes that the nodes in `drawn` place."""
    uses: defaultdict[int, int] = defaultdict(int)
    poses: defaultdict[int, set[object]] = defaultdict(set)  # Each makes a mesh of its own.
    for index in drawn:
        node = document.root.nodes[index]
        if node.mesh is not None:
            with located(f"nodes[{index}]"):
                uses[node.mesh] += instance_count(document, node)
            poses[node.mesh].add((node.skin, node.weights))

    objects = triangles = 0
    for index, count in uses.items():
        for primitive in look_up("meshes", document.root.meshes, index).primitives:
            if has_triangles(document, primitive):
                objects += count
                each = triangle_count(_index_count(document, primitive), primitive.mode)
                triangles += len(poses[index]) * each
    return Size(objects, triangles)


def _index_count(document: Document, primitive: schema.Primitive) -> int:
    index = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    count = look_up("accessors", document.root.accessors, index).count
    if count > TRIANGLES.most and not primitive.draco:
        # Such a count is most likely larger than its buffer, and then that is the error to give.
        read_stored(document, index, "SCALAR", "VEC3")
    return count
