"""An open glTF file: its checked JSON, its buffers, and its warnings."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, RootModel

from core.errors import SceneError, located
from core.formats import limits
from core.formats.gltf import schema
from core.formats.gltf.compression import decode_meshopt
from core.formats.gltf.container import file_of, read_uri, split_chunks
from core.formats.gltf.extensions import unsupported_extensions
from core.formats.notes import Notes
from core.formats.reading import parse_json_object, read_file
from core.formats.validation import excerpt, validate

BLENDER = "Khronos glTF Blender I/O"
DEEPEST_KEY = 8  # No key that is read lies further inside a material, and unknown ones may nest without end.

Item = TypeVar("Item")


class Document:
    def __init__(self, path: Path) -> None:
        text, self._binary_chunk = split_chunks(read_file(path))
        content = parse_json_object(text)
        header = validate(schema.Header, content)
        if header.asset.version.partition(".")[0] != "2":
            raise SceneError(f"asset.version: only glTF 2 can be read, not {excerpt(header.asset.version)}")
        self.path = path
        self.notes = Notes(path)
        self.unsupported_extensions = unsupported_extensions(header)
        self.required_extensions = header.extensions_required
        self.generator = header.asset.generator or ""
        self.is_from_blender = self.generator.startswith(BLENDER)
        if isinstance(nodes := content.get("nodes"), list):
            limits.NODES.check(len(nodes))
        self.root = validate(schema.Root, content)
        self._buffers: dict[int, memoryview] = {}
        self._decompressed_views: dict[int, memoryview] = {}

    @property
    def files(self) -> tuple[Path, ...]:
        """Its own, and those of the buffers and images beside it."""
        uris = [buffer.uri for buffer in self.root.buffers] + [image.uri for image in self.root.images]
        named = (file_of(uri, self.path) for uri in uris if uri)
        return self.path, *dict.fromkeys(filter(None, named))

    def view_bytes(self, index: int) -> memoryview:
        view = look_up("bufferViews", self.root.buffer_views, index)
        compressed = view.extensions.meshopt if view.extensions else None
        if compressed is None:
            return self._range(index, view)
        if index not in self._decompressed_views:
            data = self._range(index, compressed)
            with located(f"bufferViews[{index}]"):
                self._decompressed_views[index] = decode_meshopt(data, compressed)
        return self._decompressed_views[index]

    def _range(self, view: int, where: schema.BufferView | schema.Meshopt) -> memoryview:
        data, end = self._buffer(where.buffer), where.byte_offset + where.byte_length
        if end > len(data):
            is_cut = len(data) < self.root.buffers[where.buffer].byte_length
            raise SceneError(
                f"bufferViews[{view}] ends at byte {end:,}, but buffers[{where.buffer}] "
                f"{'is truncated to' if is_cut else 'has'} {len(data):,}"
            )
        return data[where.byte_offset : end]

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = look_up("buffers", self.root.buffers, index).uri
            with located(f"buffers[{index}]"):
                if uri:
                    self._buffers[index] = memoryview(read_uri(uri, self.path))
                elif index == 0 and self._binary_chunk is not None:
                    self._buffers[index] = self._binary_chunk
                else:
                    raise SceneError("has no uri, and is not the binary chunk of a GLB")
        return self._buffers[index]

    def decode(self, array: str, index: int) -> Any:
        """One of the materials, textures, samplers or cameras, as pygltflib's class for it."""
        value = look_up(array, getattr(self.root, array), index)
        return validate(_decoder(array), _without_extras_or_nulls(value), array, index).root


@cache
def _decoder(array: str) -> type[RootModel[Any]]:
    """pydantic fills pygltflib's dataclass, whose own decoder cannot say where a value has the wrong type."""
    import pygltflib

    class Decoder(RootModel[Any]):
        model_config = ConfigDict(coerce_numbers_to_str=True)
        root: getattr(pygltflib, array.removesuffix("s").capitalize())  # type: ignore[valid-type]

    return Decoder


def look_up(name: str, items: Sequence[Item], index: int | None) -> Item:
    """Follow one of the indices by which the parts of a file refer to each other."""
    if index is None:
        raise SceneError(f"an index into {name} is missing")
    if not 0 <= index < len(items):
        raise SceneError(f"{name}[{index}] is out of range: the file has {len(items)}")
    return items[index]


def _without_extras_or_nulls(value: Any, levels: int = DEEPEST_KEY) -> Any:
    """pygltflib fails on `extras` that are not objects, and would let a null replace a default."""
    if not (isinstance(value, dict) and levels):
        return value
    kept = {key: item for key, item in value.items() if key != "extras" and item is not None}
    return {key: _without_extras_or_nulls(item, levels - 1) for key, item in kept.items()}
