"""What the editor asks of the window when an edit needs a file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

Result = TypeVar("Result")

TEXTURE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".webp",
    ".avif",
    ".tif",
    ".tiff",
    ".tga",
    ".bmp",
    ".dds",
    ".ktx2",
    ".exr",
)


class Files(Protocol):
    def choose(self, title: str, suffixes: Sequence[str], chosen: Callable[[Path], object]) -> None:
        """Let the user choose a file."""

    def read(self, path: Path, load: Callable[[], Result], take: Callable[[Result], object]) -> None:
        """Call `load` while the window goes on, and `take` with its result. A failure is only shown."""
