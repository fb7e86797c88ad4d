"""Keeping the names in a user's files from acting on a terminal."""

import logging
import re

# Control characters, line and paragraph separators, bidirectional overrides, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text as one line, with a backslash escape for each character that would not simply be shown."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def logger(name: str) -> logging.Logger:
    """A module's logger, whose messages are `printable` for whatever handler a program has."""
    log = logging.getLogger(name)
    log.addFilter(_make_printable)
    return log


def _make_printable(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    if _ACTIVE.search(message):
        record.msg = printable(message)
        record.args = ()
    return True
