"""What the user can ask for. One declaration gives the menu item, the shortcut and the line of help."""

from collections.abc import Callable
from dataclasses import dataclass

from imgui_bundle import imgui

from ui.panels.widgets import tooltip
from ui.viewport.controls import Chord


@dataclass(frozen=True)
class Command:
    label: str
    act: Callable[[], object]
    chord: Chord | None = None
    explanation: str = ""

    def draw(self) -> None:
        """As an item of the current menu."""
        if imgui.menu_item_simple(self.label, str(self.chord) if self.chord else None):
            self.act()
        tooltip(self.explanation)

    def listen(self) -> None:
        if self.chord and self.chord.pressed():
            self.act()
