"""What every reader needs: files, JSON, and errors that say where they happened."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from core.errors import SceneError


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of any `SceneError`. Nested blocks spell out `file: part: cause`."""
    try:
        yield
    except SceneError as error:
        raise SceneError(f"{place}: {error}") from error


def require_file(path: Path) -> None:
    """Refuse all but a regular file that can be read: a pipe or a device could block for ever."""
    try:
        if not path.is_file():
            raise SceneError("not a regular file" if path.exists() else "no such file")
        path.open("rb").close()
    except OSError as error:
        raise SceneError(f"cannot be read: {error.strerror}") from error


def read_file(path: Path) -> bytes:
    require_file(path)
    return path.read_bytes()


def beside(file: Path, reference: str) -> Path:
    """The path that `file` means by `reference`, which may have been written on Windows."""
    return file.parent / reference.replace("\\", "/")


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
