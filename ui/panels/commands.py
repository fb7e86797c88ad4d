"""What the user can ask for. One declaration gives the menu item, the shortcut and the line of help."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from imgui_bundle import imgui

from ui.panels.controls import Chord
from ui.panels.widgets import tooltip

Entry = Callable[[], None]  # Of a menu: a `Command`, or any function that draws items.


@dataclass(frozen=True)
class Command:
    label: str
    act: Callable[[], object]
    chord: Chord | None = None
    explanation: str = ""

    def __call__(self) -> None:
        """Draw it as an item of the current menu."""
        if imgui.menu_item_simple(self.label, str(self.chord) if self.chord else None):
            self.act()
        tooltip(self.explanation)


class Menus:
    """The menu bar, from the entries of each menu."""

    def __init__(self, entries: Mapping[str, Sequence[Entry]]) -> None:
        self._entries = entries

    def shortcuts(self) -> dict[str, str]:
        """What each chord does."""
        return {str(chord): command.label.removesuffix("…") for chord, command in self._chords()}

    def take_shortcuts(self) -> None:
        for chord, command in self._chords():
            if chord.pressed():
                command.act()

    def draw(self) -> None:
        if imgui.begin_main_menu_bar():
            for title, entries in self._entries.items():
                if imgui.begin_menu(title):
                    for draw in entries:
                        draw()
                    imgui.end_menu()
            imgui.end_main_menu_bar()

    def _chords(self) -> Iterator[tuple[Chord, Command]]:
        for entries in self._entries.values():
            yield from ((e.chord, e) for e in entries if isinstance(e, Command) and e.chord)
