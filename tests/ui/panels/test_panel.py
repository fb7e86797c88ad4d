"""The panel, used with a simulated mouse and keyboard."""

from dataclasses import replace

import pytest
from imgui_bundle import imgui

from core.scene import PointLight, Sky
from core.settings import SETTINGS
from tests.lenses import WIDE_ANGLE
from tests.ui.widgets import watch_widgets
from ui.panels.controls import close_menus_on_escape, pressed, read_controls
from ui.panels.panel import draw_panel
from ui.panels.settings import SWITCH_KEYS
from ui.panels.statistics import FrameRate
from ui.panels.text import as_label

WIDGETS = ("button", "checkbox", "collapsing_header", "selectable", "slider_float", "begin_combo")


class User:
    """Finds widgets by their labels, and keeps all that comes out of the panel or gets past it."""

    def __init__(self, io, session, monkeypatch):
        self.io, self.session = io, session
        io.display_size = (1280, 1500)
        self.places, self.requests, self.shortcuts = watch_widgets(monkeypatch, WIDGETS), [], []
        self.wait()

    def wait(self):
        for _ in range(6):
            imgui.new_frame()
            self.session.fly(read_controls())
            self.shortcuts += [key for key in (imgui.Key.escape, imgui.Key._1) if pressed(key)]
            imgui.set_next_window_pos((0, 0))
            imgui.set_next_window_size((285, 1500))
            imgui.begin("Render")
            self.requests.append(draw_panel(self.session, FrameRate()))
            imgui.end()
            close_menus_on_escape()
            imgui.end_frame()

    def click(self, *labels):
        for label in labels:
            self.io.add_mouse_pos_event(*self.places[label])
            self.io.add_mouse_button_event(0, True)
            self.io.add_mouse_button_event(0, False)
            self.wait()

    def press(self, key):
        self.io.add_key_event(key, True)
        self.io.add_key_event(key, False)
        self.wait()

    def start_typing(self, label):
        self.io.add_key_event(imgui.Key.mod_ctrl, True)
        self.click(label)
        self.io.add_key_event(imgui.Key.mod_ctrl, False)
        self.wait()

    def type(self, label, text):
        self.start_typing(label)
        self.io.add_input_characters_utf8(text)
        self.press(imgui.Key.enter)


@pytest.fixture
def user(gui, session, monkeypatch):
    return User(gui, session, monkeypatch)


def test_merely_showing_every_section_changes_nothing(user, session):
    session.set_camera(replace(session.scene.camera, lens="thin", aperture=0.1, fov_y=40.1))
    session.change_settings(exposure=0.1)
    revision = session.revision
    user.click("Environment", "Camera", "Sampling", "Trees")
    assert {"Aperture", "Strength", "Clamp", "Instancing"} <= set(user.places)
    assert session.revision == revision


def test_each_checkbox_flips_its_own_switch(user, session):
    by_key = "nee roulette sort compact antialias cull_back_faces env_nee env_compensation denoise caustics"
    assert " ".join(SWITCH_KEYS) == by_key
    user.click("Sampling")
    for name in SWITCH_KEYS:
        expected = replace(session.settings, **{name: not getattr(session.settings, name)})
        user.click(SETTINGS[name].label)
        assert session.settings == expected


def test_without_nee_it_says_that_lights_of_zero_size_go_dark(user, session, monkeypatch):
    said = []
    monkeypatch.setattr("ui.panels.panel.warning", said.append)
    lamp = PointLight(position=(0, 1, 0), intensity=(1, 1, 1))
    session.renderer.update(scene=replace(session.scene, lights=(lamp,)))
    user.wait()
    assert not said
    user.click(SETTINGS["nee"].label)
    assert "zero size" in said[0]


def test_lists_and_sliders_set_their_settings(user, session):
    user.click("View transform", "neutral")
    user.type("Exposure", "0.5")
    user.type("Depth", "100")
    assert (session.settings.tonemap, session.settings.exposure, session.settings.depth) == (
        "neutral",
        0.5,
        100,
    )


def test_choosing_a_builder_shows_its_cost(user, session, monkeypatch):
    shown = {}
    monkeypatch.setattr("ui.panels.statistics.readout", lambda label, text, *_: shown.update({label: text}))
    user.wait()
    user.click("Trees", "BVH", "ploc++")
    stats = session.renderer.stats()
    assert session.renderer.settings.bvh == "ploc++"
    assert (shown["SAH cost"], shown["Build time"]) == (
        f"{stats.sah_cost:.1f}",
        f"{stats.bvh_build_ms:.2f} ms",
    )
    assert stats.sah_cost > 1


def test_impossible_numbers_stop_at_the_limits(user, session):
    user.type("Depth", "-3")
    user.click("Camera")
    user.type("Field of view", "500")
    assert (session.settings.depth, session.scene.camera.fov_y) == (1, 179)


def test_a_thin_lens_starts_with_an_aperture_and_can_be_focused(user, session):
    user.click("Camera", "Lens", "thin")
    assert session.scene.camera.aperture > 0
    user.type("Focus", "3")
    assert (session.scene.camera.lens, session.scene.camera.focus) == ("thin", 3)


def test_of_two_sliders_that_say_the_same_the_last_one_moved_holds(user, session):
    user.click("Camera", "Lens", "thin")
    user.type("Focal length", "12")
    user.type("F-number", "2")
    camera = session.scene.camera
    assert (camera.vertical_angle, camera.aperture_radius) == pytest.approx((90, 0.003))
    user.type("Field of view", "30")
    user.type("Aperture", "0.5")
    assert (session.scene.camera.vertical_angle, session.scene.camera.aperture_radius) == (30, 0.5)


def test_a_real_lens_is_chosen_and_set(user, session):
    session.set_camera(replace(session.scene.camera, lens="thin", f_number=1.4))
    user.click("Camera", "Lens", "wide-angle")
    assert (session.scene.camera.lens, session.scene.camera.f_number) == (WIDE_ANGLE, None)
    typed = {
        "Sensor height": 16,
        "F-number": 11,
        "Blades": 6,
        "Blade angle": 15,
        "Focus": 0.5,
        "Units a metre": 2,
    }
    for label, number in typed.items():
        user.type(label, str(number))
    fields = ("sensor_height", "f_number", "blades", "blade_rotation", "focus", "units_per_meter")
    assert [getattr(session.scene.camera, name) for name in fields] == list(typed.values())
    user.click("Exit-pupil sampling")
    assert not session.settings.pupil_sampling


def test_what_a_real_lens_cannot_do_gets_an_error_and_changes_nothing(user, session, caplog):
    session.set_camera(replace(session.scene.camera, focus=0.05))
    user.click("Camera", "Lens", "double-gauss")
    assert "double-gauss cannot focus at 0.05" in caplog.text
    user.click("Lens", "wide-angle")
    camera, revision = session.scene.camera, session.revision
    for label, text, error in (("Focus", "0.02", "cannot focus at 0.02"), ("F-number", "1", "cannot open")):
        user.type(label, text)
        assert f"wide-angle {error}" in caplog.text
    assert (session.scene.camera, session.revision) == (camera, revision)


def test_a_number_that_is_still_being_typed_is_no_error(user, session, caplog):
    user.click("Camera", "Lens", "wide-angle")
    user.start_typing("Focus")
    for character in "0.5":
        user.io.add_input_characters_utf8(character)
        user.wait()
    user.press(imgui.Key.enter)
    assert (session.scene.camera.focus, caplog.text) == (0.5, "")


def test_the_environment(user, session):
    user.click("Environment", "Source", "sky")
    for label, text in {"Sun height": "10", "Strength": "2", "Rotation": "-45"}.items():
        user.type(label, text)
    environment = session.scene.environment
    assert (environment.source, environment.strength, environment.rotation) == (Sky(sun_elevation=10), 2, -45)
    user.click("Source", "none")
    assert session.scene.environment.source == (0, 0, 0)


def test_the_button_and_the_scene_list_each_ask_once(user):
    user.click("Save image", "Scene", "cornell")
    assert sum(request.save for request in user.requests) == 1
    assert [request.scene for request in user.requests if request.scene] == ["cornell"]


def test_the_wheel_over_the_panel_does_not_move_the_camera(user, session):
    home = session.scene.camera
    for place, moves in ((user.places["Depth"], False), ((800, 300), True)):
        user.io.add_mouse_pos_event(*place)
        user.io.add_mouse_wheel_event(0, 1)
        user.wait()
        assert (session.scene.camera != home) == moves


def test_typing_in_a_field_does_not_move_the_camera(user, session):
    home = session.scene.camera
    user.start_typing("Depth")
    user.io.add_mouse_pos_event(800, 300)
    user.wait()
    user.io.add_mouse_button_event(imgui.MouseButton_.right, True)
    user.io.add_key_event(imgui.Key.w, True)
    user.wait()
    assert session.scene.camera == home
    user.press(imgui.Key.escape)
    assert session.scene.camera != home


def test_a_field_or_a_list_takes_the_shortcuts_until_esc_closes_it(user):
    for begin, label in ((user.start_typing, "Depth"), (user.click, "View transform")):
        begin(label)
        user.press(imgui.Key._1)
        user.press(imgui.Key.escape)
    assert user.shortcuts == []
    user.press(imgui.Key.escape)
    assert user.shortcuts == [imgui.Key.escape]


def test_a_label_shows_all_of_a_name(gui):
    imgui.new_frame()
    for name, shown in (("a##b###c 100%s é", "a##b###c 100%s é"), ("a\udcff", "a?")):
        width = imgui.calc_text_size(as_label(name), hide_text_after_double_hash=True).x
        assert width == imgui.calc_text_size(shown).x
    imgui.end_frame()


def test_a_threshold_that_reads_as_off_takes_a_typed_number(user, session):
    user.click("Sampling")
    user.type("Noise threshold", "0.25")
    assert session.settings.noise_threshold == 0.25


def test_the_look(user, session):
    user.click("White balance", "Camera")
    assert session.settings.white_balance == 6500
    for label, text in {
        "Stops": "-1.5",
        "White balance kelvin": "32",
        "Tint": "20",
        "Shift up": "0.25",
    }.items():
        user.type(label, text)
    assert (session.settings.stops, session.settings.white_balance, session.settings.tint) == (-1.5, 1800, 20)
    assert session.scene.camera.shift == (0, 0.25)
    user.click("White balance")
    assert session.settings.white_balance == 0
