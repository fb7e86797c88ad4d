"""What an importer tells the user about a file that it can read."""

import logging
from pathlib import Path

from core.util.text import logger

log = logger(__name__)


class Notes:
    """Says each thing once, however many parts of the file deserve it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._said: set[str] = set()

    def warn(self, message: str) -> None:
        self._say(logging.WARNING, message)

    def notice(self, message: str) -> None:
        self._say(logging.INFO, message)

    def ignore(self, *features: str) -> None:
        """Say that the picture will lack something that the file has."""
        if new := sorted(set(features) - self._said):
            self._said.update(new)
            self.warn(f"not supported, so ignored: {', '.join(new)}")

    def _say(self, level: int, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.log(level, "%s: %s", self._path, message)
