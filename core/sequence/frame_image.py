"""One finished frame, and its file. OpenImageIO writes it, since it lets go of Python's lock meanwhile."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.errors import SceneError
from core.formats.images import DESCRIPTION, open_image
from core.scene.arrays import Bytes

FAST_PNG = {"png:compressionLevel": 2, "png:filter": 16, "oiio:UnassociatedAlpha": 1}  # The filter is Sub.
FAST_EXR = "zip:1"

Identity = Mapping[str, str]  # All that the frames of a job depend on, by names that a user knows.


@dataclass(frozen=True, eq=False)
class FrameImage:
    number: int
    channels: Mapping[str, NDArray[Any]]  # Each is height × width: sRGB bytes, or scene-linear floats.
    description: Mapping[str, Any]  # As a still image has it.
    # A hash of the sizes that a memory budget has shrunk the textures to, or "", by the number of objects.
    shrinking: Mapping[str, str] = field(default_factory=dict)

    def pixels(self) -> NDArray[Any]:
        """Interleave the channels."""
        return np.stack(list(self.channels.values()), axis=-1)

    def write(self, path: Path, identity: Identity) -> None:
        """Write a `.png` or an `.exr`, which says what job it is of. Raises `OSError`."""
        import OpenImageIO

        pixels = self.pixels()
        height, width, _ = pixels.shape
        is_linear = pixels.dtype.kind == "f"
        spec = OpenImageIO.ImageSpec(width, height, len(self.channels), "float" if is_linear else "uint8")
        spec.channelnames = tuple(self.channels)
        label = {"frame": self.number, "job": identity, "texture_shrinking": self.shrinking}
        spec.attribute(DESCRIPTION, json.dumps({**self.description, **label}))
        if is_linear:
            spec.alpha_channel = -1
            spec.attribute("compression", FAST_EXR)
        else:
            for name, value in FAST_PNG.items():
                spec.attribute(name, value)
        file = OpenImageIO.ImageOutput.create(path.suffix.lower().removeprefix("."))
        assert file
        is_written = file.open(str(path), spec) and file.write_image(pixels)
        # The library does not notice when the last of its writes fails.
        if not (file.close() and is_written) or not _has_last_row(path):
            file.geterror()
            raise OSError("only a part of it was written, as on a full disk")


def read_picture(path: Path) -> Bytes:
    """Read the sRGB bytes of a frame, as height × width × RGB. Raises `OSError`."""
    with _opened(path) as file:
        pixels: Bytes | None = file and file.read_image("uint8")
    if pixels is None:
        raise OSError(f"{path} is missing or damaged. Delete it, and it is rendered again")
    return pixels


def read_label(path: Path) -> tuple[Identity, int] | None:
    """Say what job a file is of, and which frame. It is None for a file that no sequence has written."""
    try:
        description = _read_description(path)
        return dict(description["job"]), int(description["frame"])
    except (ValueError, TypeError, KeyError):
        return None


def read_shrinking(path: Path) -> Mapping[str, str]:
    """Give the `shrinking` of a file that has a label."""
    return dict(_read_description(path).get("texture_shrinking", {}))


def _read_description(path: Path) -> Any:
    with _opened(path) as file:
        text = file.spec().get_string_attribute(DESCRIPTION) if file else "{}"
    return json.loads(text)


def _has_last_row(path: Path) -> bool:
    with _opened(path) as file:
        return file is not None and file.read_scanline(file.spec().height - 1, 0, "uint8") is not None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Yield the file, or None. The library prints any error that nobody has fetched, so this fetches them."""
    try:
        file = open_image(path)
    except SceneError:
        yield None
        return
    with closing(file):
        yield file
        file.geterror()
