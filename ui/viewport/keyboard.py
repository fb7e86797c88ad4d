"""Passing keys to Dear ImGui by their place, so that flying works alike in every layout."""

import ctypes
from string import ascii_lowercase, digits
from typing import Any

from imgui_bundle import imgui  # Before `glfw`, which it points at its own copy of the library.

# isort: split
import glfw

from ui.panels.keys import LEGENDS

# GLFW numbers a key that types a character by the ASCII code that it has on a US keyboard.
LETTERS = {ord(letter.upper()): imgui.Key[letter] for letter in ascii_lowercase}
DIGITS = {ord(digit): imgui.Key[f"_{digit}"] for digit in digits}
PLACES = LETTERS | DIGITS
CHARACTER_KEYS = range(glfw.KEY_APOSTROPHE, glfw.KEY_WORLD_2 + 1)
MODIFIER_KEYS = range(glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SUPER + 1)


class Keyboard:
    """Takes the place of the key callback of Dear ImGui's backend, which knows keys only by their letters."""

    def __init__(self, handle: Any) -> None:
        self._address = ctypes.addressof(handle.contents)
        self._held_by_place: set[int] = set()  # A key comes up as it went down, whatever Ctrl does meanwhile.
        glfw.set_key_callback(handle, self._on_key)
        self.read_layout()

    def read_layout(self) -> None:
        """The user may switch layouts at any time, and GLFW has no event for that."""
        LEGENDS.update({key: (glfw.get_key_name(code, 0) or "").upper() for code, key in LETTERS.items()})

    def close(self) -> None:
        LEGENDS.clear()

    def _on_key(self, _handle: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
        by_letter = modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER) and code not in DIGITS
        if action == glfw.PRESS and code in CHARACTER_KEYS and not by_letter:
            self._held_by_place.add(code)
        if code not in self._held_by_place:
            imgui.backends.glfw_key_callback(self._address, code, scancode, action, modifiers)
            if action == glfw.RELEASE and code in MODIFIER_KEYS:
                _put_off_later_keys()
            return
        if code in PLACES:
            imgui.get_io().add_key_event(PLACES[code], action != glfw.RELEASE)
        if action == glfw.RELEASE:
            self._held_by_place.remove(code)


def _put_off_later_keys() -> None:
    """Within one slow frame, 1 after Ctrl has come up could not be told from Ctrl+1.

    Dear ImGui leaves a key's second change, and all that follows it, for the next frame.
    """
    for down in (True, False):
        imgui.get_io().add_key_event(imgui.Key.f24, down)
