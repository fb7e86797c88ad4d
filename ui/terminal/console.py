"""What the terminal shows: results on standard output, and all else on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.text import Text

from core.util.text import printable


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """Every string that is printed comes through here."""
        return super().render_str(printable(text), **options)

    def on_broken_pipe(self) -> None:
        """The Ctrl+C that ends a render also ends the `tee` that it writes to, and it has yet to save."""
        self.quiet = True


# File and scene names pass through here, so nothing is read as markup, and paths are not wrapped.
console = _Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

_LOGGERS = [logging.getLogger(name) for name in ("core", "scenes", "ui")]


class TerminalLog(logging.Handler):
    """Prints each record on standard error, above the progress bar if there is one."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            console.print(f"error: {record.getMessage()}", style="red")
        elif record.levelno >= logging.WARNING:
            console.print(f"warning: {record.getMessage()}", style="yellow")
        else:
            console.print(record.getMessage())


@contextmanager
def logging_to(handler: logging.Handler) -> Iterator[None]:
    """Send Wavelight's notices, warnings and errors to `handler`."""
    levels = [logger.level for logger in _LOGGERS]
    for logger in _LOGGERS:
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
    try:
        yield
    finally:
        for logger, level in zip(_LOGGERS, levels, strict=True):
            logger.removeHandler(handler)
            logger.setLevel(level)


def print_result(line: str) -> None:
    """Print on standard output, escaping any character of a file name that it cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
