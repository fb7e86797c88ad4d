"""What the viewport remembers between runs. It is a convenience, so no failure here is an error."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from core.formats.atomic import write_atomically

PREFERENCES = "preferences.txt"
Preference = Literal["has flown", "captures the pointer", "shows the final frame", "fits the final frame"]
DEFAULTS: dict[str, bool] = {
    "has flown": False,
    "captures the pointer": True,
    "shows the final frame": True,
    "fits the final frame": False,
}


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


class Preferences:
    """Yes-or-no facts about the user, which are written as soon as they change."""

    def __init__(self) -> None:
        self._values = dict(DEFAULTS)
        for line in recall(PREFERENCES).splitlines():
            name, _, value = line.partition(" = ")
            if name in DEFAULTS and value in ("True", "False"):
                self._values[name] = value == "True"

    def __getitem__(self, name: Preference) -> bool:
        return self._values[name]

    def set(self, name: Preference, value: bool) -> None:
        if value != self._values[name]:
            self._values[name] = value
            remember(PREFERENCES, "".join(f"{key} = {on}\n" for key, on in self._values.items()))

    def toggle(self, name: Preference) -> None:
        self.set(name, not self[name])
