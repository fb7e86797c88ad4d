"""Keys that were unknown to release 1.0, and that a file of its time may use with a meaning of its own."""

from pathlib import Path
from types import NoneType
from typing import Any

from core.util.text import logger

log = logger(__name__)

# The types and words that each may be, in a file before `VERSION` 2. What would move things is never taken.
NEW_KEYS: dict[str, dict[str, tuple[type | str, ...]]] = {
    "Objects": {
        "NAME": (str,),
        "ID": (str, int),
        "VISIBLE": (bool,),
        "SHADOW_CATCHER": (bool, "auto"),
        "PARENT": (),
    },
    "Lights": {
        "ENABLED": (bool,),
        "VISIBLE": (bool,),
        "TEMPERATURE": (int, float, NoneType),
        "PARENT": (),
        "FROM": (),
        "PART": (),
    },
}


def drop_foreign_keys(content: dict[str, Any], path: Path) -> None:
    """Change the unchecked content of an older file, so that it opens as it always has."""
    if content.get("VERSION") not in (None, 1):
        return
    for section, keys in NEW_KEYS.items():
        entries = content.get(section)
        for key, kinds in keys.items() if isinstance(entries, list) else ():
            users = [
                e for e in entries or () if isinstance(e, dict) and key in e and not _is_taken(e[key], kinds)
            ]
            for entry in users:
                del entry[key]
            if users:
                cause = "has a value of another type" if kinds else "needs VERSION 2"
                log.warning("%s: %s: the key %s %s, and is ignored", path, section, key, cause)


def _is_taken(value: object, kinds: tuple[type | str, ...]) -> bool:
    return type(value) in kinds or (isinstance(value, str) and value.lower() in kinds)
