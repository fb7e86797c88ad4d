import json
import re

import numpy as np
import pytest

from core import SceneError, load_scene
from core.scene import CUBE, SPHERE, Material, SceneObject
from core.scene.transforms import compose

SNOW = Material(name="snow")


@pytest.fixture
def seeds():
    """Those that the generator has been run with."""
    return []


@pytest.fixture
def load(tmp_path, seeds):
    """Loads a file with a snowman for each set of keys."""

    def snowman(seed):
        seeds.append(seed)
        head = compose((0, 1, 0), np.eye(3), (0.5, 0.5, 0.5))
        return [SceneObject(CUBE, SNOW, name="body"), SceneObject(SPHERE, SNOW, head, "head")]

    def load(*entries, has_generators=True):
        content = {
            "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]},
            "Materials": {"ice": {"TYPE": "Refractive"}},
            "Objects": [{"TYPE": "procedural", "GENERATOR": "snowman", **keys} for keys in entries],
        }
        (tmp_path / "yard.json").write_text(json.dumps(content))
        generators = {"Snowman": snowman, "flurry": lambda _: np.ones((2, 2, 2))}
        return load_scene(tmp_path / "yard.json", generators=generators if has_generators else None)

    return load


def test_the_entry_moves_the_parts_as_one(load):
    _, head = load({"TRANS": [10, 0, 0], "ROTAT": [0, 0, 90], "SCALE": [2, 2, 2]}).objects
    np.testing.assert_allclose(head.bounds(), [(7.5, -0.5, -0.5), (8.5, 0.5, 0.5)])


def test_a_material_replaces_those_of_one_copy_only(load):
    assert [o.material.name for o in load({"MATERIAL": "ice"}, {}).objects] == ["ice", "ice", "snow", "snow"]


def test_a_generator_runs_once_for_each_seed_however_it_is_spelled(load, seeds):
    scene = load({}, {"SEED": 5}, {"GENERATOR": "SNOWMAN", "SEED": 0}, {"SEED": 5.0})
    assert seeds == [0, 5]
    assert len(scene.objects) == 8


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"GENERATOR": "yeti"}, 'GENERATOR: unknown generator "yeti"; the generators are snowman'),
        ({"GENERATOR": "flurry"}, 'GENERATOR: "flurry" makes a density grid, and not an object'),
        ({"GENERATOR": 3}, "GENERATOR: must be text in quotes"),
        ({"SEED": -1}, "SEED: must be at least 0"),
        ({"SEED": 2**32}, "SEED: must be below 4294967296"),
        ({"SEED": 0.5}, "SEED: must be a whole number"),
        ({"MATERIAL": "slush"}, 'MATERIAL: unknown material "slush"'),
    ],
)
def test_error_names_the_key_and_the_cause(load, keys, message):
    with pytest.raises(SceneError, match=re.escape(f"yard.json: Objects[1].{message}")):
        load({}, keys)


def test_without_generators_the_error_says_where_to_get_them(load):
    with pytest.raises(SceneError, match=r'Objects\[0\].GENERATOR: "snowman" .*scenes.open_scene'):
        load({}, has_generators=False)
