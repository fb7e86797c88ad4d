"""What a `Change` says of each kind of edit."""

from dataclasses import replace

import pytest

from core.scene import Environment, Material, PointLight, SceneObject
from core.scene.change import Change
from core.scene.medium import Medium
from core.scene.shapes import SPHERE
from tests.stage import GREY, QUAD, placement, scene_of

SCENE = scene_of(
    SceneObject(QUAD, GREY),
    SceneObject(SPHERE, GREY),
    lights=(PointLight(position=(0, 0, 2), intensity=(1, 1, 1)),),
)
ANSWERS = ("alters_scene", "alters_contents", "is_structural", "is_edit", "restarts_image", "alters_speed")
SEEN = {"alters_scene", "restarts_image"}
EDITED = SEEN | {"is_edit"}
PATCHED = EDITED | {"alters_contents"}
REBUILT = PATCHED | {"is_structural"}


def with_second(**changes):
    return replace(SCENE, objects=(SCENE.objects[0], replace(SCENE.objects[1], **changes)))


def with_light(**changes):
    return replace(SCENE, lights=(replace(SCENE.lights[0], **changes),))


def with_settings(**changes):
    return replace(SCENE, settings=replace(SCENE.settings, **changes))


CASES = {
    "nothing": (SCENE, set()),
    "the camera": (replace(SCENE, camera=replace(SCENE.camera, fov_y=50)), SEEN),
    "the environment": (replace(SCENE, environment=Environment((1, 2, 3))), EDITED),
    "a move": (with_second(transform=placement((1, 0, 0))), PATCHED),
    "a colour": (with_second(material=Material.diffuse((1, 0, 0))), PATCHED),
    "a lamp's place": (with_light(position=(0, 1, 2)), PATCHED),
    "a new emitter": (with_second(material=Material.emitter((1, 1, 1))), REBUILT),
    "another shape": (with_second(shape=QUAD), REBUILT),
    "one object less": (replace(SCENE, objects=SCENE.objects[:1]), REBUILT),
    "a bulb": (with_light(radius=0.1), REBUILT),
    "fog": (replace(SCENE, medium=Medium()), REBUILT),
    "the depth": (with_settings(depth=3), {"restarts_image"}),
    "sorting": (with_settings(sort=True), {"alters_speed"}),
    "the exposure": (with_settings(exposure=2.0), set()),
}


@pytest.mark.parametrize(("after", "expected"), CASES.values(), ids=CASES)
def test_each_edit_has_just_its_consequences(after, expected):
    for change in (Change.between(SCENE, after), Change.between(after, SCENE)):
        assert {answer for answer in ANSWERS if getattr(change, answer)} == expected


def test_it_lists_what_differs_and_not_what_is_merely_copied():
    assert Change.between(SCENE, with_second(transform=placement((1, 0, 0)))).objects == [1]
    assert Change.between(SCENE, with_light(position=(0, 1, 2))).lights == [0]
    assert Change.between(SCENE, with_light()).lights == []
    assert Change.between(SCENE, with_settings(seed=3, nee=False)).settings == {"seed", "nee"}
    assert Change.between(SCENE, with_settings(depth=3)).settings == {"depth", "glass_depth"}
