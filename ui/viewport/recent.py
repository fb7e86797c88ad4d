"""The files that were opened or saved last."""

import json
from pathlib import Path

from ui.viewport.config import recall, remember

FILE = "recent.json"
MOST = 10


def recent_files() -> list[Path]:
    """List the recent files, with the newest first."""
    try:
        names = json.loads(recall(FILE))
    except (ValueError, RecursionError):
        return []
    if not isinstance(names, list):
        return []
    return [Path(name) for name in names[:MOST] if isinstance(name, str) and "\0" not in name]


def add_recent_file(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    remember(FILE, json.dumps([str(path) for path in paths][:MOST], indent=2) + "\n")
