"""The Render panel: the scene, the techniques, the film, the camera and the environment."""

from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui

import scenes
from ui.panels.camera import draw_camera
from ui.panels.environment import edit_environment
from ui.panels.keys import ctrl_name
from ui.panels.settings import edit_film, edit_sampling, edit_tracing, edit_trees
from ui.panels.statistics import FrameRate, draw_progress, draw_statistics, draw_tree_statistics
from ui.panels.widgets import choice, readout, section, slider, tooltip, warning
from ui.session.fly_camera import FlyCamera
from ui.session.governor import Governor
from ui.session.session import Session

FIXED_SCALES = (1.0, 0.75, 0.5, 0.25)


@dataclass
class Requests:
    """What the user asked for that takes longer than a frame."""

    scene: str | None = None
    save: bool = False
    final: bool = False
    panorama: bool = False
    lens: bool = False
    no_studio: bool = False


def draw_panel(session: Session, frame_rate: FrameRate) -> Requests:
    """Draw the panel into the current window, and pass its edits to the session."""
    requests = Requests(scene=_choose_scene(session))
    draw_progress(session.progress, session.renderer.goal, adaptive=session.settings.is_adaptive)
    readout("Frame rate", str(frame_rate), "At rest, frames are longer, so that more time goes to samples.")
    _edit_speed(session.fly_camera)
    requests.save = imgui.button("Save image", (imgui.get_content_region_avail().x / 2, 0))
    tooltip(f"{ctrl_name()}+S. It leaves out the panels, and never overwrites a file.")
    imgui.same_line()
    requests.final = imgui.button("Render final…", (-1, 0))
    tooltip("F12. At any size and sample count.")
    if not session.job.states_settings and session.job.floor in session.scene.document.nodes:
        requests.no_studio = imgui.button("Remove the studio", (-1, 0))
        tooltip("Take the floor away, and put the sky in place of the studio's light.")
    _draw_sections(session, requests)
    return requests


def _choose_scene(session: Session) -> str | None:
    given, current = session.job.flags.scene, session.job.source
    names = {source: Path(source).name for source in (given, current, *scenes.BUILT_IN)}
    chosen = choice("Scene", current, names, scenes.BUILT_IN.get(current, current))
    return None if chosen == current else chosen


def _edit_speed(fly_camera: FlyCamera) -> None:
    explanation = "Of flight, in scene units a second. The wheel sets it while the right button is down."
    fly_camera.speed = slider(
        "Speed", fly_camera.speed, fly_camera.speeds, explanation, form="%.3g units/s", logarithmic=True
    )


def _edit_governor(governor: Governor) -> None:
    scales = {None: "hold a frame rate"} | {scale: f"{scale:.0%} of the size" for scale in FIXED_SCALES}
    explanation = "The resolution at which a changing view is traced."
    governor.fixed_scale = choice("In flight", governor.fixed_scale, scales, explanation)
    if governor.fixed_scale is None:
        explanation = "The resolution, the samples and the filter are chosen to hold it."
        governor.target_rate = slider(
            "Target", governor.target_rate, (5, 240), explanation, form="%.0f fps", logarithmic=True
        )


def _draw_sections(session: Session, requests: Requests) -> None:
    stats = session.renderer.stats()
    if section("Path tracing"):
        session.change_settings(**edit_tracing(session.settings))
        if session.scene.lights and not session.settings.nee:
            warning("Lights of zero size go dark without next event estimation.")
    if section("Film"):
        session.change_settings(**edit_film(session.settings))
    if section("Performance"):
        draw_statistics(stats, session.renderer.settings.resolution)
        _edit_governor(session.governor)
    if section("Trees", start_open=False):
        session.change_settings(**edit_trees(session.settings))
        draw_tree_statistics(stats)
    if section("Sampling", start_open=False):
        session.change_settings(**edit_sampling(session.settings))
    if section("Camera", start_open=False):
        requests.lens = draw_camera(session)
    if section("Environment", start_open=False):
        original = session.job.scene.environment.source
        session.set_environment(edit_environment(session.scene.environment, original))
        requests.panorama = imgui.button("Light with an HDRI…", (-1, 0))
        tooltip("An .hdr or .exr panorama. You can also drop one on the window.")
