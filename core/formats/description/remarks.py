"""What a scene loses in translation."""

from pathlib import Path

from core.formats.notes import Notes


class Remarks:
    """Gathers what is dropped and what is approximated, so that each takes one line for a whole scene."""

    def __init__(self, path: Path) -> None:
        self._notes = Notes(path)
        self._ignored: set[str] = set()
        self._approximated: set[str] = set()
        self._said: set[str] = set()

    def ignore(self, *features: str) -> None:
        self._ignored.update(features)

    def approximate(self, feature: str) -> None:
        self._approximated.add(feature)

    def warn(self, message: str) -> None:
        self._notes.warn(message)

    def say(self) -> None:
        """Log what is new since the last call."""
        self._notes.ignore(*self._ignored)
        if new := sorted(self._approximated - self._said):
            self._said.update(new)
            self._notes.notice(f"approximated: {'; '.join(new)}")
