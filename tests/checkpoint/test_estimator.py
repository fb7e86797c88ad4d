"""A frame has the first estimator, unless its scene is of a kind that has been mended since."""

from dataclasses import replace

import pytest

from core import RenderSettings
from core.checkpoint import Provenance
from core.checkpoint.estimator import FIXES
from core.scene import CUBE, SPHERE, Material, Medium, SceneObject
from tests.lenses import DOUBLE_GAUSS, looking_down_z
from tests.stage import GREY, QUAD, placement, scene_of

WHITE = (1.0, 1.0, 1.0)
GLASS = Material.glass(WHITE)
FOG = Material.volume(Medium())
WAX = Material.wax(WHITE, (0.01, 0.01, 0.01))
INWARD = replace(CUBE, triangles=CUBE.triangles[:, ::-1])


def one(material, shape=CUBE, **placed):
    return SceneObject(shape, material, placement(**placed))


def nested(material, count, **more):
    return scene_of(*(one(material, SPHERE, scale=1 - n / 10) for n in range(count)), **more)


def glass(**changes):
    return scene_of(one(replace(GLASS, **changes)))


def through_a_lens(transparent):
    return scene_of(camera=looking_down_z(DOUBLE_GAUSS), settings=RenderSettings(transparent=transparent))


# A word of the fix's subject, a scene that it applies to, and a similar one that was right all along.
CASES = [
    ("four", nested(GLASS, 5), nested(GLASS, 4)),
    ("four", nested(FOG, 5), nested(FOG, 4)),
    ("four", nested(FOG, 4, medium=Medium()), nested(FOG, 3, medium=Medium())),
    ("alpha", glass(alpha_mode="blend", opacity=0.6), glass(alpha_mode="mask", opacity=0.6)),
    ("rough", glass(roughness=0.3, specular=0.5), glass(specular=0.5)),
    (
        "rough",
        glass(roughness=0.3, specular_color=(0.5, 0, 0)),
        glass(roughness=0.3, specular_color=(1, 0, 0)),
    ),
    ("rough", glass(roughness=0.3, iridescence=1), glass(roughness=0.3, iridescence=1, thin_walled=True)),
    ("inside out", scene_of(one(GLASS, INWARD)), scene_of(one(GREY, INWARD))),
    (
        "touches",
        scene_of(one(WAX), one(GREY, QUAD, move=(0, 0, -0.5))),
        scene_of(one(WAX), one(GREY, QUAD, move=(0, 0, -0.51))),
    ),
    ("touches", scene_of(one(WAX), one(WAX, move=(1, 0, 0))), scene_of(one(WAX), one(FOG, move=(1, 0, 0)))),
    ("radius", scene_of(one(WAX, move=(-200, 0, 0))), scene_of(one(WAX, move=(-50, 0, 0)))),
    ("mask", scene_of(replace(one(FOG), light_mask=2)), scene_of(replace(one(FOG), light_mask=3))),
    ("lens", through_a_lens(True), through_a_lens(False)),
    ("camera", scene_of(one(GLASS, scale=7)), scene_of(one(GLASS, scale=7), medium=Medium())),
    ("camera", scene_of(one(GLASS, SPHERE, scale=7)), scene_of(one(GLASS, SPHERE, move=(3, 0, 0), scale=7))),
]


@pytest.mark.parametrize(("word", "wrong", "right"), CASES)
def test_a_mend_applies_only_where_the_image_was_wrong(word, wrong, right):
    mended, unchanged = (Provenance.of(scene, scene.settings) for scene in (wrong, right))
    assert [word in fix.subject for fix in mended.fixes] == [True]
    assert (mended.estimator, unchanged.estimator) == (mended.fixes[0].version, 1)


def test_every_mend_has_a_case():
    assert {fix for _, scene, _ in CASES for fix in Provenance.of(scene, scene.settings).fixes} == set(FIXES)


@pytest.mark.parametrize(
    ("material", "settings", "expected"),
    [
        (GREY, {}, True),
        (GREY, {"clamp": 10, "guiding": True}, False),
        (GREY, {"clamp": 10, "guiding": False}, True),
        (Material.metal(WHITE), {}, False),
        (Material.metal(WHITE), {"caustics": False}, True),
        (GLASS, {"depth": 8}, False),
        (GLASS, {"caustics": False}, False),
        (GLASS, {"caustics": False, "depth": 8}, True),
        (replace(GLASS, roughness=0.3, specular=0), {"caustics": False, "depth": 8}, False),
    ],
)
def test_release_1_0_may_add_samples_only_where_it_has_the_same_image(material, settings, expected):
    assert Provenance.of(scene_of(one(material)), RenderSettings(**settings)).is_as_release_1_0 == expected
