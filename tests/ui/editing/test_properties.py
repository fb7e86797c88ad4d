"""The editors of transforms, materials, lights and links."""

import math
from dataclasses import replace

import numpy as np
import pytest

from core.scene import AreaLight, DirectionalLight, PointLight, SpotLight, Texture
from core.scene.links import ALL_GROUPS
from core.scene.material import MATERIAL_PARAMETERS, TEXTURE_SLOTS
from core.scene.parameters import Bounded, Parameter
from ui.editing.selection import Selection

GROUPS = ("Iridescence", "Anisotropy", "Sheen", "Clearcoat", "Opacity", "Glass", "Specular", "Emission")
SHEARED_MIRROR = np.array([(-1, 0.3, 0, 0.1), (0, 2, 0.7, 0.2), (0.1, 0, 1, 0.3), (0, 0, 0, 1)])
LIGHTS = (
    PointLight(position=(0.1, 3, 0), intensity=(0.1, 0.2, 0.7), range=7.7, name="a\udcff"),
    SpotLight(position=(0, 3, 0), intensity=(0, 0, 0), direction=(1, -2, 3), outer_angle=0.01),
    DirectionalLight(irradiance=(1e15, 2, 3), angle=0.53, group=31),
)


def change_first(artist, **changes):
    artist.open(objects=(replace(artist.scene.objects[0], **changes), *artist.scene.objects[1:]))
    artist.click("cube 0")


def open_every_group(artist):
    artist.click("Light links", *(f"{group} group" for group in GROUPS))


def test_merely_showing_every_editor_changes_nothing(artist):
    textures = dict.fromkeys(TEXTURE_SLOTS, Texture(np.zeros((1, 1, 4), np.uint8)))
    odd = {"roughness": 0.1, "ior": 1e3, "specular_color": (3, 2, 1), "emission": (0.1, 0.7, 0.3)}
    material = replace(artist.scene.objects[0].material, alpha_mode="mask", **odd, **textures)
    artist.open(lights=LIGHTS)
    change_first(artist, transform=SHEARED_MIRROR, material=material)
    revision = artist.session.revision
    artist.click("Textures")
    open_every_group(artist)
    assert {"Cutoff", "Thinnest", "Normal scale", "Strength", "Light group"} <= set(artist.places)
    for index, label in enumerate(("Range distance", "Inner angle", "Irradiance")):
        artist.editor.select(Selection("light", index))
        artist.wait()
        assert label in artist.places
    assert artist.session.revision == revision and not artist.editor.draft.modified


def test_a_parameters_group_label_and_limits_follow_from_its_declaration(artist, monkeypatch):
    declared = Parameter(0.0, Bounded(0, 0.5), "Flakes", "Of metal.", group="Paint")
    monkeypatch.setitem(MATERIAL_PARAMETERS, "metallic", declared)
    artist.click("cube 1")
    assert not {"Metallic", "Flakes"} & set(artist.places)
    artist.click("Paint group")
    artist.type("Flakes", "0.9")
    assert artist.scene.objects[1].material.metallic == 0.5


def test_typed_numbers_keep_a_shear_and_a_mirror(artist):
    change_first(artist, transform=SHEARED_MIRROR)
    artist.type("Position Y", "0.7")
    assert artist.scene.objects[0].transform[:3, 3].tolist() == [0.1, 0.7, 0.3]
    before = SHEARED_MIRROR[:3, :3]
    assert np.array_equal(artist.scene.objects[0].transform[:3, :3], before)
    artist.type("Rotation Y", "120")
    after = artist.scene.objects[0].transform[:3, :3]
    assert after.T @ after == pytest.approx(before.T @ before)
    assert np.linalg.det(after) < 0 and not np.allclose(after, before)


def test_a_typed_value_and_a_drag_are_one_step_each(artist):
    first = artist.scene.objects
    artist.click("sphere 7")
    artist.type("Roughness", "0.25")
    typed = artist.scene.objects
    artist.drag("Metallic", np.add(artist.places["Metallic"], (80, 0)))
    dragged = artist.scene.objects
    assert typed[7].material.roughness == 0.25 and 0 < dragged[7].material.metallic < 1
    for keys, objects in (("z", typed), ("z", first), ("z", first), ("y", typed), ("mod_shift z", dragged)):
        artist.press("mod_ctrl", *keys.split())
        assert artist.scene.objects is objects
        assert artist.editor.draft.modified == (objects is not first)
    artist.editor.draft.mark_saved()
    assert not artist.editor.draft.modified


def test_an_edit_reaches_all_that_share_the_material_until_one_gets_a_copy(artist):
    first = artist.scene.objects
    artist.click("cube 1")
    artist.type("Metallic", "0.5")
    assert [i for i, placed in enumerate(artist.scene.objects) if placed is not first[i]] == [0, 1, 2, 6]
    artist.click("Make a copy")
    artist.type("Metallic", "1")
    materials = [(placed.material.name, placed.material.metallic) for placed in artist.scene.objects[:3]]
    assert materials == [("white", 0.5), ("white 2", 1), ("white", 0.5)]
    artist.click("Assigned", "red")
    assert artist.scene.objects[1].material is first[3].material


def test_emission_keeps_its_colour_through_a_strength_of_zero(artist):
    change_first(artist, material=replace(artist.scene.objects[0].material, emission=(4, 2, 1)))
    artist.click("Emission group")
    for strength, emission in (("0", (0, 0, 0)), ("8", (8, 4, 2))):
        artist.type("Strength", strength)
        assert artist.scene.objects[0].material.emission == emission


def test_the_colour_picker_sets_a_linear_colour(artist):
    artist.click("cube 3", "Base colour")
    artist.click(np.add(artist.places["Base colour"], (15, 120)))  # About half way down.
    color = artist.scene.objects[3].material.base_color
    assert 0.15 < max(color) < 0.35  # Mid-grey in sRGB is 0.21.


def test_impossible_numbers_stop_at_the_limits(artist):
    artist.open(lights=LIGHTS[1:2])
    artist.click("sphere 8")
    open_every_group(artist)
    artist.click("Absorption")
    typed = {"Scale X": "0", "Position Z": "1e99", "IOR": "-1", "Roughness": "7", "Absorption distance": "0"}
    for label, text in typed.items():
        artist.type(label, text)
    ball = artist.scene.objects[8]
    assert (ball.transform[0, 0], ball.transform[2, 3]) == pytest.approx((1e-9, 1e9))
    material = ball.material
    assert (material.ior, material.roughness, material.attenuation_distance) == (0.01, 1, 1e-9)
    artist.click("Spot light")
    for label, text in {"Outer angle": "20", "Inner angle": "50", "Radius": "-1", "Intensity": "-5"}.items():
        artist.type(label, text)
    (spot,) = artist.scene.lights
    assert (spot.inner_angle, spot.radius, spot.intensity) == (20, 0, (0, 0, 0))
    assert not artist.notices.current


def test_a_light_takes_a_temperature(artist):
    artist.open(lights=LIGHTS[1:2])
    artist.editor.select(Selection("light", 0))
    artist.wait()
    artist.click("Temperature")
    artist.type("Temperature kelvin", "2700")
    assert artist.scene.lights == (replace(LIGHTS[1], temperature=2700),)


def test_a_softbox_swings_around_the_subject_and_changes_its_shape(artist):
    subject = np.array(artist.scene.camera.look_at)
    artist.open(lights=[AreaLight(position=np.add(subject, (0, 0, 2)), direction=(0, 0, -3), intensity=1)])
    artist.editor.select(Selection("light", 0))
    artist.wait()
    for label, text in {"Bearing": "90", "Height": "30", "Width": "3"}.items():
        artist.type(label, text)
    artist.click("Visible", "Shape", "disc")
    (light,) = artist.scene.lights
    offset = (math.sqrt(3), 1, 0)
    np.testing.assert_allclose(
        [light.position - subject, light.direction], np.outer((1, -0.5), offset), atol=1e-6
    )
    assert (light.kind, light.size, light.visible) == ("disc", (3, 1), True)
    assert light.axes()[1, 0] == pytest.approx(0)


def test_an_object_becomes_a_shadow_catcher(artist):
    artist.editor.select(Selection("object", 0))
    artist.wait()
    artist.click("Material", "Shadow catcher", "on")
    assert [placed.shadow_catcher for placed in artist.scene.objects[:2]] == [True, False]


def test_links_apply_to_the_whole_selection(artist):
    artist.click("cube 0")
    artist.ctrl_click("cube 1")
    artist.click("Light links", "3")
    assert [placed.light_mask for placed in artist.scene.objects[:3]] == [ALL_GROUPS - 8] * 2 + [ALL_GROUPS]
    artist.click("Only 0", "Light group")
    artist.click(np.add(artist.places["0: lights everything"], (0, 40)))
    assert [(placed.light_group, placed.light_mask) for placed in artist.scene.objects[:2]] == [(2, 1)] * 2


def test_lights_are_added_in_view_edited_and_deleted(artist):
    artist.session.change_settings(exposure=0)
    artist.click("Add a point light", "Add a directional light", "Add a spot light")
    point, sun, spot = artist.scene.lights
    assert [type(light) for light in (point, sun, spot)] == [PointLight, DirectionalLight, SpotLight]
    assert max(map(abs, np.subtract(point.position, (0, 2, 0)))) < 2  # Inside the box.
    artist.type("Name", "Key")
    artist.type("Height", "90")
    artist.click("Range")
    edited = artist.scene.lights[2]
    assert (edited.name, edited.direction) == ("Key", pytest.approx((0, -1, 0))) and edited.range < math.inf
    artist.click("Point light 1")
    artist.press("delete")
    assert artist.scene.lights == (sun, edited) and artist.editor.selection is None
    artist.click("Undo")
    assert artist.scene.lights == (point, sun, edited)


def test_one_directional_light_too_many_is_refused_with_a_notice(artist):
    artist.open(lights=(DirectionalLight(irradiance=(1, 1, 1)),) * 256)
    artist.click("Add a directional light")
    assert "the limit is 256" in artist.notices.current[0].text and not artist.editor.draft.modified
