"""Finding widgets by their labels, for a simulated user."""

from imgui_bundle import imgui


def watch_widgets(monkeypatch, names):
    """A dictionary that gets a point inside each widget of these kinds, as it is drawn."""
    places = {}

    def watched(widget):
        def draw(label, *arguments, **options):
            x, y = imgui.get_cursor_screen_pos()
            shown, _, hidden = label.removeprefix("##").partition("##")
            places[hidden.removeprefix("#") if hidden.startswith("#") else shown] = x + 6, y + 6
            return widget(label, *arguments, **options)

        return draw

    for name in names:
        monkeypatch.setattr(imgui, name, watched(getattr(imgui, name)))
    return places
