"""Keys that were unknown to release 1.0, and that a file of its time may use with a meaning of its own."""

from pathlib import Path
from typing import Any

from core.util.text import logger

log = logger(__name__)

# What each must be, to be taken in a file before `VERSION` 2. A parent would move things, and so never is.
NEW_KEYS: dict[str, dict[str, tuple[type, ...]]] = {
    "Objects": {
        "NAME": (str,),
        "ID": (str, int),
        "VISIBLE": (bool,),
        "SHADOW_CATCHER": (bool,),
        "PARENT": (),
    },
    "Lights": {"ENABLED": (bool,), "VISIBLE": (bool,), "PARENT": ()},
}


def drop_foreign_keys(content: dict[str, Any], path: Path) -> None:
    """Change the unchecked content of an older file, so that it opens as it always has."""
    if content.get("VERSION") not in (None, 1):
        return
    for section, keys in NEW_KEYS.items():
        entries = content.get(section)
        for key, types in keys.items() if isinstance(entries, list) else ():
            users = [
                e for e in entries or () if isinstance(e, dict) and key in e and type(e[key]) not in types
            ]
            for entry in users:
                del entry[key]
            if users:
                cause = "has a value of another type" if types else "needs VERSION 2"
                log.warning("%s: %s: the key %s %s, and is ignored", path, section, key, cause)
