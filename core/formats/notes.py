"""What an importer tells the user about a file that it can read."""

import logging
from pathlib import Path

from core.util.text import logger

log = logger(__name__)


class Notes:
    """Says each thing once, however many parts of the file deserve it.

    If it `gathers`, what is ignored and what is approximated wait for `say`, and then take one line each.
    """

    def __init__(self, path: Path, gathers: bool = False) -> None:
        self._path = path
        self._gathers = gathers
        self._said: set[str] = set()
        self._ignored: set[str] = set()
        self._approximated: set[str] = set()

    def warn(self, message: str) -> None:
        self._log(logging.WARNING, message)

    def notice(self, message: str) -> None:
        self._log(logging.INFO, message)

    def ignore(self, *features: str) -> None:
        """Say that the picture will lack something that the file has."""
        self._ignored.update(features)
        if not self._gathers:
            self.say()

    def approximate(self, feature: str) -> None:
        self._approximated.add(feature)
        if not self._gathers:
            self.say()

    def say(self) -> None:
        """Log what has been ignored or approximated since the last call."""
        if ignored := sorted(self._ignored - self._said):
            self.warn(f"not supported, so ignored: {', '.join(ignored)}")
        if approximated := sorted(self._approximated - self._said):
            self.notice(f"approximated: {'; '.join(approximated)}")
        self._said.update(ignored, approximated)

    def _log(self, level: int, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.log(level, "%s: %s", self._path, message)
