"""Where a model's bytes are: in the chunks of a GLB, in data URIs, or in files beside it."""

import base64
import re
import struct
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from core.errors import SceneError, located
from core.formats.reading import read_file
from core.formats.references import beside

GLB_HEADER = struct.Struct("<4sII")  # Magic, version, length of the file.
CHUNK_HEADER = struct.Struct("<I4s")  # Length of the content, type.
URL = re.compile(r"[a-z][a-z0-9+.-]+://|[/\\]{2}", re.IGNORECASE)  # With a scheme, or a network share.


def split_chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON of a `.gltf` or `.glb` file, and its binary chunk if it has one."""
    if not data.startswith(b"glTF"):
        return data, None
    if len(data) < GLB_HEADER.size:
        raise SceneError("the file is truncated inside its header")
    _, version, length = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise SceneError(f"this is GLB version {version}, and only version 2 can be read")
    if length > len(data):
        raise SceneError(f"the file is truncated: it has {len(data):,} of its {length:,} bytes")

    chunks: dict[bytes, memoryview] = {}
    offset = GLB_HEADER.size
    while offset + CHUNK_HEADER.size <= length:
        size, kind = CHUNK_HEADER.unpack_from(data, offset)
        start = offset + CHUNK_HEADER.size
        if start + size > length:
            raise SceneError(f"the chunk at byte {offset:,} runs past the end of the file")
        offset = start + size
        chunks.setdefault(kind, memoryview(data)[start:offset])
    if b"JSON" not in chunks:
        raise SceneError("the file has no JSON chunk")
    return bytes(chunks[b"JSON"]), chunks.get(b"BIN\0")


def file_of(uri: str, model: Path) -> Path | None:
    """The file that a URI in `model` names; None for embedded data or a URL."""
    if uri.startswith("data:") or URL.match(reference := unquote(uri)):
        return None
    return beside(model, reference)


def read_uri(uri: str, model: Path) -> bytes:
    """The bytes that a URI in `model` stands for. Opening a model never touches the network."""
    if uri.startswith("data:"):
        header, _, escaped = uri.partition(",")
        content = unquote_to_bytes(escaped)
        try:
            return base64.b64decode(content) if header.endswith(";base64") else content
        except ValueError as error:
            raise SceneError(f"its data URI is not valid base64: {error}") from error
    path = file_of(uri, model)
    if path is None:
        raise SceneError(f"{uri} is a URL, which is never fetched; put the file beside the model")
    with located(path):
        return read_file(path)
