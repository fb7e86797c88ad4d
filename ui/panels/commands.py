"""What the user can ask for. One declaration gives the menu item, the shortcut and the line of help."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
    is_useful: Callable[[], bool] = lambda: True  # If not, its item is grey. Its chord still acts.
    other_chord: Chord | None = None
    is_ticked: Callable[[], bool] = lambda: False

    @property
    def chords(self) -> list[Chord]:
        return [chord for chord in (self.chord, self.other_chord) if chord]

    def __call__(self) -> None:
        """Draw it as an item of the current menu."""
        if imgui.menu_item_simple(
            self.label, str(self.chord or ""), self.is_ticked(), enabled=self.is_useful()
        ):
            self.act()
        tooltip(self.explanation)


def draw_entries(entries: Iterable[Entry]) -> None:
    for draw in entries:
        draw()


def take_shortcuts(entries: Iterable[Entry]) -> None:
    for command in _with_chords(entries):
        if any(chord.pressed() for chord in command.chords):
            command.act()


def describe_shortcuts(entries: Iterable[Entry]) -> dict[str, str]:
    """What each chord does."""
    return {", ".join(map(str, c.chords)): c.label.removesuffix("…") for c in _with_chords(entries)}


def draw_menu_bar(menus: Mapping[str, Sequence[Entry]]) -> None:
    if imgui.begin_main_menu_bar():
        for title, entries in menus.items():
            if imgui.begin_menu(title):
                draw_entries(entries)
                imgui.end_menu()
        imgui.end_main_menu_bar()


def _with_chords(entries: Iterable[Entry]) -> Iterator[Command]:
    return (entry for entry in entries if isinstance(entry, Command) and entry.chords)
