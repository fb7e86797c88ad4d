"""Keeping the names in a user's files from acting on a terminal."""

import re

# Control characters, line and paragraph separators, bidirectional overrides, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text as one line, with a backslash escape for each character that would not simply be shown."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
