"""What Assimp's binding does not pass on, found in the file itself. That is binary or text."""

import base64
import re
import struct
from collections.abc import Iterator

BINARY = b"Kaydara FBX Binary"
# Classes of objects, and what the picture lacks for them.
UNREAD = {"Camera": "cameras", "Light": "lights", "Skin": "the poses of skins", "BlendShape": "blend shapes"}
UNREAD |= {"NurbsSurface": "NURBS", "Line": "lines"}


class Records:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._is_binary = data.startswith(BINARY)

    @property
    def is_from_blender(self) -> bool:
        return b"Blender (stable FBX IO)" in self._data[:4096]

    @property
    def meters_per_unit(self) -> float:
        """The file states it in centimetres."""
        if self._is_binary:
            match = re.search(rb"\x0f\0\0\0UnitScaleFactorS.{0,40}?S\0\0\0\0D(.{8})", self._data, re.DOTALL)
            return float(struct.unpack("<d", match[1])[0]) / 100 if match else 0.01
        match = re.search(rb'"UnitScaleFactor",[^\n]*,\s*([0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?)', self._data)
        return float(match[1]) / 100 if match else 0.01

    @property
    def is_without_meshes(self) -> bool:
        """Whether its list of objects is whole, and has none."""
        return b"Connections" in self._data and not self.has("Mesh")

    def has(self, kind: str) -> bool:
        """Whether any object is of that class."""
        name = kind.encode()
        return (
            b"S" + struct.pack("<I", len(name)) + name if self._is_binary else b', "%s" {' % name
        ) in self._data

    def unread(self) -> Iterator[str]:
        """Name what the file has and the picture lacks."""
        yield from (feature for kind, feature in UNREAD.items() if self.has(kind))
        if (b"\x0eAnimationCurve" if self._is_binary else b"AnimationCurve:") in self._data:
            yield "animation"  # A curve has no class.

    def embedded_images(self) -> dict[str, bytes]:
        """Each image is under the relative name of the file that it came from."""
        pairs = self._binary_images() if self._is_binary else self._text_images()
        return {name.decode(errors="replace"): image for name, image in pairs if image}

    def _binary_images(self) -> Iterator[tuple[bytes, bytes]]:
        name = b""
        for match in re.finditer(rb"(\x10RelativeFilenameS|\x07ContentR)(.{4})", self._data, re.DOTALL):
            value = memoryview(self._data)[match.end() :][: int.from_bytes(match[2], "little")]
            if match[1].endswith(b"S"):
                name = bytes(value[:4096])
            elif name:
                yield name, bytes(value)
                name = b""

    def _text_images(self) -> Iterator[tuple[bytes, bytes]]:
        pattern = rb'RelativeFilename:\s*"([^"\n]*)"\s*Content:((?:[\s,]*+"[A-Za-z0-9+/=]*+")+)'
        for name, pieces in re.findall(pattern, self._data):
            digits = re.sub(rb"[^A-Za-z0-9+/]", b"", pieces)
            yield name, base64.b64decode(digits + b"==") if len(digits) % 4 != 1 else b""
