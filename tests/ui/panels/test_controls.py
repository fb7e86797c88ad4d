"""Events that queue up during slow frames still mean what the user did."""

from imgui_bundle import imgui

from ui.panels.controls import pressed, read_controls

RIGHT = imgui.MouseButton_.right


def frames(read, count=6):
    results = []
    for _ in range(count):
        imgui.new_frame()
        results.append(read())
        imgui.end_frame()
    return results


def test_a_drag_counts_only_the_motion_between_press_and_release(gui):
    gui.add_mouse_pos_event(10, 10)
    frames(read_controls)
    gui.add_mouse_pos_event(500, 500)
    gui.add_mouse_button_event(RIGHT, True)
    gui.add_mouse_pos_event(530, 480)
    gui.add_mouse_button_event(RIGHT, False)
    gui.add_mouse_pos_event(900, 900)
    assert [controls.drag for controls in frames(read_controls) if controls.right] == [(30, -20)]


def test_keys_are_right_up_and_forward(gui):
    for key in (imgui.Key.a, imgui.Key.e, imgui.Key.w):
        gui.add_key_event(key, True)
    assert frames(read_controls)[-1].keys == (-1, 1, 1)


def test_ctrl_s_held_for_seconds_saves_once_and_does_not_fly(gui):
    gui.add_key_event(imgui.Key.mod_ctrl, True)
    gui.add_key_event(imgui.Key.s, True)
    saves, keys = zip(
        *frames(lambda: (pressed(imgui.Key.s, ctrl=True), read_controls().keys), 50), strict=True
    )
    assert sum(saves) == 1
    assert set(keys) == {(0, 0, 0)}


def test_ctrl_s_counts_even_if_ctrl_is_let_go_within_the_frame(gui):
    gui.add_key_event(imgui.Key.mod_ctrl, True)
    frames(read_controls)
    gui.add_key_event(imgui.Key.s, True)
    gui.add_key_event(imgui.Key.mod_ctrl, False)
    gui.add_key_event(imgui.Key.s, False)
    assert sum(frames(lambda: pressed(imgui.Key.s, ctrl=True))) == 1


def test_s_alone_does_not_save(gui):
    gui.add_key_event(imgui.Key.s, True)
    assert not any(frames(lambda: pressed(imgui.Key.s, ctrl=True)))


def test_losing_focus_lets_go_of_the_keys(gui):
    gui.add_key_event(imgui.Key.w, True)
    assert frames(read_controls)[-1].keys == (0, 0, 1)
    gui.add_focus_event(False)
    assert frames(read_controls)[-1].keys == (0, 0, 0)
