"""The panel over the image."""

from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui

import scenes
from ui.panels.camera import edit_camera
from ui.panels.environment import edit_environment
from ui.panels.settings import edit_film, edit_sampling, edit_tracing, edit_trees
from ui.panels.statistics import draw_progress, draw_statistics, draw_tree_statistics
from ui.panels.theme import em
from ui.panels.widgets import choice, readout, section, tooltip, warning
from ui.viewport.session import Session

WIDTH, MARGIN = 18.0, 0.7  # In font heights.

CONTROLS = {
    "Right drag": "Look",
    "+ W A S D Q E": "Fly",
    "+ wheel": "Set the speed",
    "Left drag": "Walk and turn",
    "Middle drag": "Pan",
    "Wheel": "Dolly",
    "Alt + left": "Orbit",
    "Alt + right": "Dolly to the pivot",
    "F": "The scene's camera",
    "Ctrl + click": "Type in a slider",
    "Ctrl + S": "Save the image",
    "Esc": "Save and quit",
}


@dataclass
class Requests:
    """What the user asked for that takes longer than a frame."""

    scene: str | None = None
    save: bool = False


def draw_panel(session: Session) -> Requests:
    """Draw the panel, and pass its edits to the session."""
    requests = Requests()
    tallest = max(imgui.get_io().display_size.y - em(2 * MARGIN), em(4))
    imgui.set_next_window_pos((em(MARGIN), em(MARGIN)), imgui.Cond_.first_use_ever)
    imgui.set_next_window_size_constraints((em(WIDTH), 0), (em(WIDTH), tallest))
    if imgui.begin("Wavelight", flags=imgui.WindowFlags_.always_auto_resize)[0]:
        requests.scene = _choose_scene(session)
        draw_progress(session.progress, session.settings.spp)
        requests.save = imgui.button("Save image", (-1, 0))
        tooltip("Ctrl+S. It leaves out the panel, and never overwrites a file.")
        _draw_sections(session)
    _keep_inside_window()
    imgui.end()
    if imgui.is_key_pressed(imgui.Key.escape) and imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
        imgui.internal.close_popup_to_level(0, restore_focus_to_window_under_popup=True)
    return requests


def _keep_inside_window() -> None:
    """Dear ImGui keeps only a corner in sight, and in a shrinking window that is not the title bar."""
    position, room = imgui.get_window_pos(), imgui.get_io().display_size - imgui.get_window_size()
    x, y = (max(min(position[axis], room[axis] - em(MARGIN)), em(MARGIN)) for axis in (0, 1))
    imgui.set_window_pos((x, y))


def _choose_scene(session: Session) -> str | None:
    given, current = session.job.flags.scene, session.job.source
    names = {source: Path(source).name for source in (given, *scenes.BUILT_IN)}
    chosen = choice("Scene", current, names, scenes.BUILT_IN.get(current, current))
    return None if chosen == current else chosen


def _draw_sections(session: Session) -> None:
    stats = session.renderer.stats()
    if section("Performance"):
        draw_statistics(stats, session.renderer.settings.resolution)
    if section("Path tracing"):
        session.change_settings(**edit_tracing(session.settings))
        if session.scene.lights and not session.settings.nee:
            warning("Lights of zero size go dark without next event estimation.")
    if section("Trees", start_open=False):
        session.change_settings(**edit_trees(session.settings))
        draw_tree_statistics(stats)
    if section("Sampling", start_open=False):
        session.change_settings(**edit_sampling(session.settings))
    if section("Film"):
        session.change_settings(**edit_film(session.settings))
    if section("Camera", start_open=False):
        session.set_camera(edit_camera(session.scene.camera, session.fly_camera.scene_size))
    if section("Environment", start_open=False):
        original = session.job.scene.environment.source
        session.set_environment(edit_environment(session.scene.environment, original))
    if section("Controls", start_open=False):
        for gesture, effect in CONTROLS.items():
            readout(gesture, effect)
