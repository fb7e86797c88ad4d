"""The files that a scene description names."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from core.errors import SceneError
from core.formats.limits import Limit
from core.formats.references import find_asset

INCLUDE_DEPTH = Limit(32, "levels of included files")
# A few small files that include each other many times would otherwise take for ever.
REPEATS = Limit(100_000, "statements in files that are included more than once")
FOLDERS = Limit(32, "folders to search")
Parsed = TypeVar("Parsed")


class Sources:
    """Finds files, and lists them. As in both programs, a name is relative to the main file."""

    def __init__(self, main: Path) -> None:
        self.main = main
        self._folders: list[str] = []  # Others to look in, which Mitsuba's <path> adds.
        self.files = {main: None}
        self._found: dict[str, Path] = {}  # By their references, among the folders so far.

    def add_folder(self, reference: str) -> None:
        if reference not in self._folders:
            self._folders.insert(0, reference)
            self._found.clear()
            FOLDERS.check(len(self._folders))

    def find(self, reference: str) -> Path:
        if reference not in self._found:
            candidates = (find_asset(self.main, f"{folder}/{reference}") for folder in self._folders)
            path = next(filter(os.path.isfile, candidates), None) or find_asset(self.main, reference)
            self._found[reference] = path
            self.files[path] = None
        return self._found[reference]


class Includes(Generic[Parsed]):
    """Parses each file once, and refuses a cycle of includes. `parse` gives a file's statements."""

    def __init__(self, parse: Callable[[Path], Sequence[Parsed]]) -> None:
        self._parse = parse
        self._parsed: dict[str, Sequence[Parsed]] = {}
        self._identities: dict[Path, str] = {}
        self._open: list[str] = []
        self._repeats = 0

    @contextmanager
    def opened(self, path: Path) -> Iterator[Sequence[Parsed]]:
        if path not in self._identities:
            self._identities[path] = os.path.realpath(path) if os.path.isfile(path) else str(path)  # noqa: PTH113
        identity = self._identities[path]
        if identity in self._open:
            raise SceneError(f"{path.name} includes itself")
        INCLUDE_DEPTH.check(len(self._open))
        if identity in self._parsed:
            self._repeats += 1 + len(self._parsed[identity])
            REPEATS.check(self._repeats)
        else:
            self._parsed[identity] = self._parse(path)
        self._open.append(identity)
        yield self._parsed[identity]
        self._open.pop()
