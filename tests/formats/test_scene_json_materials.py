"""Textured materials in a scene file, and the choices for the models that it places."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from core.errors import SceneError
from core.formats import load_scene
from core.scene import CUBE, Material
from tests.formats.gltf.builder import Builder

DATA = Path(__file__).parents[1] / "data"
PYRAMID = {"TYPE": "mesh", "FILE": "pyramid.gltf"}


@pytest.fixture
def load(tmp_path):
    """The objects of a scene in which the material "it" has the keys given."""
    for name in ("pyramid.gltf", "texels.png"):
        shutil.copy(DATA / name, tmp_path)

    def load(keys=(), objects=({"TYPE": "cube", "MATERIAL": "it"},), **options):
        content = {
            "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]},
            "Materials": {"it": {"TYPE": "Principled", **dict(keys)}},
            "Objects": objects,
        }
        (tmp_path / "room.json").write_text(json.dumps(content))
        return load_scene(tmp_path / "room.json", **options).objects

    return load


def test_defaults_are_smooth_white_plastic(load):
    [cube] = load()
    assert (cube.shape, cube.material) == (CUBE, Material(name="it", base_color=(1, 1, 1), roughness=0))


@pytest.mark.parametrize(("keys", "mode"), [({}, "blend"), ({"ALPHA_MODE": "OPAQUE"}, "opaque")])
def test_opacity_implies_blending_unless_a_mode_is_named(load, keys, mode):
    assert load({"OPACITY": 0.5, **keys})[0].material.alpha_mode == mode


def test_textured_cube_has_uvs(load):
    assert load({"RGB_TEXTURE": "texels.png"})[0].shape.uvs.shape == (24, 2)


def test_missing_texture_is_magenta_with_a_warning(load, caplog):
    material = load({"RGB_TEXTURE": "gone.png"})[0].material
    assert material.base_color_texture.pixels.tolist() == [[[255, 0, 255, 255]]]
    assert "room.json: gone.png: no such file" in caplog.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"CLEARCOAT": 2}, "it.CLEARCOAT: must be at most 1, not 2"),
        ({"THIN_WALLED": "yes"}, 'it.THIN_WALLED: must be true or false, not "yes"'),
        ({"ALPHA_MODE": "clip"}, "it.ALPHA_MODE: must be 'opaque', 'mask' or 'blend'"),
        ({"RGB_TEXTURE": {"WRAP": "clamp"}}, "it.RGB_TEXTURE.FILE: is missing"),
        ({"RGB_TEXTURE": {"FILE": "texels.png", "UV_SET": 2}}, "UV_SET: must be at most 1"),
    ],
)
def test_error_names_the_key(load, keys, message):
    with pytest.raises(SceneError, match=message):
        load(keys)


def test_override_gets_the_second_uvs_that_it_needs_and_no_vertex_colours(load, tmp_path):
    model = Builder(tmp_path)
    sets = {f"TEXCOORD_{n}": np.full((3, 2), n, np.float32) for n in range(2)}
    model.node(mesh=model.mesh(COLOR_0=np.zeros((3, 3), np.float32), **sets))
    model.load()
    placing = {"TYPE": "mesh", "FILE": "model.gltf", "MATERIAL": "it"}
    [placed] = load({"RGB_TEXTURE": {"FILE": "texels.png", "UV_SET": 1}}, [placing])
    assert (placed.shape.second_uvs.tolist(), placed.shape.colors) == ([[1, 1]] * 3, None)


@pytest.mark.parametrize(
    ("keys", "options", "expected"),
    [
        ({}, {}, ("paint", False)),
        ({}, {"variant": "Crystal"}, ("crystal", False)),
        ({"VARIANT": "Crystal"}, {"glass": "solid"}, ("crystal", True)),
        ({"VARIANT": "Crystal", "GLASS": "solid"}, {"glass": "thin"}, ("crystal", False)),
        ({"VARIANT": "Crystal"}, {"variant": "Painted"}, ("paint", False)),
    ],
)
def test_callers_choices_override_an_objects(load, keys, options, expected):
    [placed] = load(objects=[PYRAMID | keys], **options)
    assert (placed.material.name, placed.material.is_solid_glass) == expected


@pytest.mark.parametrize(("keys", "options"), [({"VARIANT": "Gold"}, {}), ({}, {"variant": "Gold"})])
def test_unknown_variant_lists_the_valid_ones(load, keys, options):
    with pytest.raises(SceneError, match="unknown variant 'Gold'; the variants are 'Crystal', 'Painted'"):
        load(objects=[PYRAMID | keys], **options)


def test_models_count_together_towards_the_limits(load, tmp_path):
    model = Builder(tmp_path)
    model.node(mesh=model.mesh(indices=np.zeros(3_000_000, np.uint8)))
    for _ in range(100):
        model.node(mesh=model.add("meshes", model.file.meshes[0]))
    for name in "ab":
        (tmp_path / f"{name}.glb").write_bytes(model.glb())
    with pytest.raises(SceneError, match=r"up to Objects\[3\]: has 202,000,000 triangles"):
        load(objects=[{"TYPE": "mesh", "FILE": f"{name}.glb"} for name in "aaab"])
