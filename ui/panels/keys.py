"""What keys are called on the user's keyboard.

A letter or a digit that is pressed alone is known by its place on a US keyboard, so `Key.w` is the key that
AZERTY marks Z. With Ctrl a letter is known by its name, and a digit still by its place.
"""

from imgui_bundle import imgui

LEGENDS: dict[imgui.Key, str] = {}  # What the layout has at each letter's place. The window keeps it current.


def place_name(key: imgui.Key) -> str:
    return LEGENDS.get(key) or ("Esc" if key == imgui.Key.escape else imgui.get_key_name(key))


def ctrl_name() -> str:
    """On macOS, Dear ImGui reports Cmd as Ctrl."""
    return "Cmd" if imgui.get_io().config_mac_osx_behaviors else "Ctrl"


def alt_name() -> str:
    return "Option" if imgui.get_io().config_mac_osx_behaviors else "Alt"


def with_key_names(text: str) -> str:
    """`text`, with the user's names for `{ctrl}`, `{alt}` and places such as `{w}`."""
    places = {letter: place_name(imgui.Key[letter]) for letter in "wasdqerxf"}
    return text.format(ctrl=ctrl_name(), alt=alt_name(), **places)
