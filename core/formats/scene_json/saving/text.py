"""JSON laid out for people: what fits on a line stays on one."""

import json
from typing import Any

import numpy as np

from core.errors import SceneError

WIDTH = 110
DEEPEST = 16  # Only unknown keys nest further. What lies below is written as it was read, on one line.
INDENT = "  "


def json_bytes(content: dict[str, Any]) -> bytes:
    """Numbers have as many digits as they need to come back exactly."""
    try:
        text = _broken(_plain(content), indent="") + "\n"
    except RecursionError as error:  # Python's encoder gives up a few levels before its parser does.
        raise SceneError("an unknown key of the scene's file is nested too deeply to be written") from error
    return text.encode(errors="backslashreplace")  # Half of a surrogate pair becomes JSON's own escape.


def _plain(value: Any, depth: int = 0) -> Any:
    if depth > DEEPEST:
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _laid_out(start: str, value: Any, indent: str) -> str:
    line = indent + start + json.dumps(value, ensure_ascii=False)
    is_row = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    is_deep = len(indent) > DEEPEST * len(INDENT)
    if len(line) < WIDTH or is_row or is_deep or not (value and isinstance(value, dict | list)):
        return line
    return indent + start + _broken(value, indent)


def _broken(value: dict[str, Any] | list[Any], indent: str) -> str:
    if isinstance(value, dict):
        ends = "{}"
        items = [(f"{json.dumps(key, ensure_ascii=False)}: ", v) for key, v in value.items()]
    else:
        ends = "[]"
        items = [("", item) for item in value]
    lines = ",\n".join(_laid_out(start, item, indent + INDENT) for start, item in items)
    return f"{ends[0]}\n{lines}\n{indent}{ends[1]}"
