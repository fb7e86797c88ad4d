"""The ZIP archive that a 3MF file is, and the XML in it."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NoReturn
from urllib.parse import unquote
from xml.parsers import expat

from core.errors import SceneError, located
from core.formats import limits
from core.formats.reading import read_file
from core.formats.validation import excerpt

Attributes = dict[str, str]
# zipfile raises all of these for an archive that is damaged, encrypted, or compressed in an unknown way.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
CHUNK = 2**24  # expat starts again on a token that a chunk cuts, so small ones make a long token quadratic.


class Package:
    def __init__(self, path: Path) -> None:
        data = read_file(path)
        with _unpacking():
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        # zipfile never unpacks more than an entry declares.
        limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in self._archive.infolist()))
        self._entries = {part_name(entry.filename): entry for entry in self._archive.infolist()}

    def root_model(self) -> str:
        targets = []

        def start(element: str, attributes: Attributes) -> None:
            if attributes.get("Type", "").endswith("/3dmodel"):
                targets.append(attributes["Target"])

        self.parse("_rels/.rels", start)
        if not targets:
            raise SceneError("_rels/.rels names no 3D model")
        return part_name(targets[0])

    def read(self, name: str) -> bytes:
        with _unpacking(), self._open(name) as file:
            return file.read()

    def parse(self, name: str, start: Callable[[str, Attributes], None]) -> None:
        """Call `start` for each element. A name in a namespace comes after its URI and a space."""
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = start
        parser.StartDoctypeDeclHandler = _refuse_doctype
        with located(name):
            for chunk in self._chunks(name):
                try:
                    parser.Parse(chunk, not chunk)
                except expat.ExpatError as error:
                    raise SceneError(f"not valid XML: {error}") from error
                except KeyError as error:
                    raise SceneError(f"line {parser.CurrentLineNumber}: {error} is missing") from error
                except (ValueError, OverflowError, LookupError) as error:
                    raise SceneError(f"line {parser.CurrentLineNumber}: {str(error)[:100]}") from error

    def _chunks(self, name: str) -> Iterator[bytes]:
        """Yield a part's bytes in chunks, and then an empty one."""
        with _unpacking(), self._open(name) as file:
            while chunk := file.read(CHUNK):
                yield chunk
        yield b""

    def _open(self, name: str) -> IO[bytes]:
        if part_name(name) not in self._entries:
            raise SceneError(f"the archive has no {excerpt(name)}")
        return self._archive.open(self._entries[part_name(name)])


def part_name(reference: str) -> str:
    """The one spelling of a name in the archive, where letter case does not count."""
    return unquote(reference).replace("\\", "/").lstrip("/").lower()


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except SceneError:
        raise
    except ZIP_ERRORS as error:
        raise SceneError(f"not a readable ZIP archive, as a 3MF file must be: {error}") from error


def _refuse_doctype(*_: object) -> NoReturn:
    raise SceneError("3MF allows no DOCTYPE, whose entities could grow without bound")
