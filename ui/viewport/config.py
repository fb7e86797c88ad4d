"""What the viewport remembers between runs. It is a convenience, so no failure here is an error."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from core.formats.atomic import write_atomically


def config_folder() -> Path:
    """Raises `RuntimeError` for a user without a home. A relative path would mean the current folder."""
    variables = ("XDG_CONFIG_HOME", "APPDATA") if sys.platform == "win32" else ("XDG_CONFIG_HOME",)
    for variable in variables:
        if (folder := Path(os.environ.get(variable, ""))).is_absolute():
            return folder / "wavelight"
    return Path.home() / ".config" / "wavelight"


def recall(name: str) -> str:
    """The text of a file in the config folder, or none."""
    try:
        return (config_folder() / name).read_text(encoding="utf-8")
    except (OSError, RuntimeError, UnicodeError):
        return ""


def remember(name: str, text: str) -> None:
    with suppress(OSError, RuntimeError):
        config_folder().mkdir(parents=True, exist_ok=True)
        with write_atomically(config_folder() / name) as draft:
            draft.write_text(text, encoding="utf-8")
