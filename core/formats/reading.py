"""What every reader needs: files and JSON."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from core.errors import SceneError
from core.formats.limits import UNPACKED_BYTES

LFS_POINTER = b"version https://git-lfs."
WEB_PAGE = (b"<!doctype html", b"<html")
MAX_GZIP_RATIO = 200  # Meshes pack to about a third, and their text to a tenth.


def require_file(path: Path) -> None:
    """Refuse what a failed download leaves, and all but a regular file: a pipe could block for ever."""
    try:
        if not path.is_file():
            raise SceneError("not a regular file" if path.exists() else "no such file")
        with path.open("rb") as file:
            start = file.read(256).lstrip().lower()
    except OSError as error:
        raise SceneError(f"cannot be read: {error.strerror}") from error
    if start.startswith(LFS_POINTER):
        raise SceneError("this is a Git LFS pointer, not the file itself; `git lfs pull` fetches that")
    if start.startswith(WEB_PAGE):
        raise SceneError("this is an HTML page, not the file itself; download the raw file")


def read_file(path: Path) -> bytes:
    require_file(path)
    return path.read_bytes()


def read_unpacked(path: Path) -> bytes:
    """The bytes of a file, which are unpacked if its name ends in `.gz`."""
    if path.suffix.lower() != ".gz":
        return read_file(path)
    require_file(path)
    most = min(MAX_GZIP_RATIO * path.stat().st_size + 2**20, UNPACKED_BYTES.most)
    data = bytearray()
    try:
        with gzip.open(path) as file:
            while len(data) <= most and (block := file.read(2**20)):
                data += block
    except (OSError, EOFError, zlib.error) as error:
        raise SceneError(f"not a whole gzip file: {error}") from error
    if len(data) > most:
        raise SceneError(f"unpacks to more than {most:,} bytes, the limit for a file of its size")
    return bytes(data)


def read_text(path: Path) -> str:
    """Read UTF-8, with plain newlines. Any other byte becomes an escape, so names stay distinct."""
    require_file(path)
    return path.read_text("utf-8-sig", errors="backslashreplace")


def parse_json_object(data: bytes, **options: Any) -> dict[str, Any]:
    """The object that a JSON file holds. `options` go to `json.loads`."""
    if not data.strip():
        raise SceneError("the file is empty")
    try:
        value = json.loads(data, **options)
    except json.JSONDecodeError as error:
        raise SceneError(f"line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise SceneError(f"byte {error.start}: not JSON text in UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise SceneError(f"not valid JSON: {error}") from error
    if not isinstance(value, dict):
        raise SceneError("the file must hold a JSON object, {...}")
    return value
