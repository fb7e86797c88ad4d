"""Recent log records and hints, kept for the window to show."""

import logging
from dataclasses import dataclass
from threading import Lock

MAX_SHOWN = 6
SECONDS_SHOWN = {logging.INFO: 5.0, logging.WARNING: 12.0, logging.ERROR: 20.0}
LONGEST_FRAME = 0.5


@dataclass
class Notice:
    text: str
    level: int
    topic: str
    seconds_left: float


class Notices(logging.Handler):
    """A log handler whose records expire, the more serious ones later."""

    def __init__(self) -> None:
        super().__init__()
        self.current: list[Notice] = []  # The oldest first. The list is replaced, never changed.
        self._replacing = Lock()  # The thread that loads scenes logs too.

    def emit(self, record: logging.LogRecord) -> None:
        self.add(record.getMessage(), record.levelno)

    def add(self, text: str, level: int = logging.INFO, *, topic: str = "") -> None:
        """Show `text` in the window only. It replaces a notice on the same topic, or with the same text."""
        notice = Notice(text, level, topic or text, SECONDS_SHOWN[level])
        with self._replacing:
            others = [other for other in self.current if other.topic != notice.topic]
            self.current = [*others, notice][-MAX_SHOWN:]

    def withdraw(self, topic: str) -> None:
        with self._replacing:
            self.current = [notice for notice in self.current if notice.topic != topic]

    def age(self, seconds: float) -> None:
        """Count one frame. A stall counts for little, or what was logged during it would never be seen."""
        with self._replacing:
            for notice in self.current:
                notice.seconds_left -= min(seconds, LONGEST_FRAME)
            self.current = [notice for notice in self.current if notice.seconds_left > 0]
