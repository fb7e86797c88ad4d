"""The published schema, and the samples that pin version 1 of the format."""

import json
import random
import re
import runpy
import sys

import pytest

from core import SceneError
from core.formats.scene_json.entry import Entry, keys_of
from core.formats.scene_json.file_schema import SceneFile
from core.formats.scene_json.light_schema import LIGHT_TYPES
from core.formats.scene_json.material_schema import MATERIAL_TYPES
from core.formats.scene_json.object_schema import OBJECT_TYPES
from core.formats.validation import validate
from tests.formats.mutation import mutate
from tests.formats.published import ROOT, VALIDATOR

KINDS = (
    "",
    "-colour",
    "-panorama",
    "-meshes",
    "-caustics",
    "-look",
    "-warm",
    "-back-faces",
    "-animation",
    "-guiding",
)
SAMPLES = [ROOT / f"tests/data/version1{kind}.json" for kind in KINDS] + sorted(
    ROOT.glob("tests/data/version2*.json")
)
TYPES = {"materials": MATERIAL_TYPES, "objects": OBJECT_TYPES, "lights": LIGHT_TYPES}
VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
MESH = {"TYPE": "mesh", "FILE": "a.glb"}


def entries_in(value):
    if isinstance(value, Entry):
        yield value
        value = dict(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from entries_in(item)


def entries_of(content):
    """As the loader's models read them."""
    file = validate(SceneFile, content)
    yield from entries_in(file)
    for section, types in TYPES.items():
        values, models = getattr(file, section), {name.lower(): model for name, model in types.items()}
        for value in values.values() if isinstance(values, dict) else values:
            yield from entries_in(validate(models[value["TYPE"].lower()], value))


def models_below(model):
    return {below for child in model.__subclasses__() for below in (child, *models_below(child))}


def declared(model, field):
    """A key that several types inherit is one key."""
    owner = next(base for base in model.__mro__ if field in vars(base).get("__annotations__", ()))
    return owner.__name__, keys_of(model)[field]


def test_the_published_file_is_what_its_command_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "schema.json")])
    runpy.run_module("core.formats.scene_json.json_schema", run_name="__main__")
    advice = "run python -m core.formats.scene_json.json_schema docs/scene.schema.json"
    assert json.loads((tmp_path / "schema.json").read_bytes()) == VALIDATOR.schema, advice
    json.dumps(VALIDATOR.schema, allow_nan=False)
    VALIDATOR.check_schema(VALIDATOR.schema)


def test_the_samples_use_every_key_and_every_type():
    entries = [entry for sample in SAMPLES for entry in entries_of(json.loads(sample.read_bytes()))]
    used = {declared(type(entry), field) for entry in entries for field in entry.model_fields_set}
    assert used == {declared(model, field) for model in models_below(Entry) for field in model.model_fields}
    assert set(map(type, entries)) >= {model for types in TYPES.values() for model in types.values()}


def test_keys_are_named_alike():
    for model in models_below(Entry) - {SceneFile}:
        for key in keys_of(model).values():
            assert re.fullmatch(r"[A-Z]+(_[A-Z]+)*", key)
            assert not re.search("COLOU?R|_MAP|PATH", key)  # They are RGB, _TEXTURE and FILE.


def test_the_built_in_scenes_and_those_of_the_tests_are_valid():
    scenes = [*ROOT.glob("scenes/*.json"), *SAMPLES, ROOT / "tests/data/course.json"]
    assert len(scenes) > 14
    for scene in scenes:
        VALIDATOR.validate(json.loads(scene.read_bytes()))


def test_the_reference_scenes_are_valid(test_data):
    scenes = list(test_data.glob("references/*.json"))
    assert scenes
    for scene in scenes:
        VALIDATOR.validate(json.loads(scene.read_bytes()))


def test_words_are_valid_in_any_case_and_whole_numbers_with_a_point():
    materials = {"a": {"TYPE": "pRINCIPLED", "ALPHA_MODE": "MASK"}}
    settings = {"BVH": "PLOC++", "SEED": 3.0}
    objects = [MESH | {"TYPE": "Mesh", "GLASS": "Thin"}]
    VALIDATOR.validate({"Camera": VIEW, "Settings": settings, "Materials": materials, "Objects": objects})


@pytest.mark.parametrize(
    ("change", "place"),
    [
        ({"VERSION": 3}, "VERSION"),
        ({"Camera": {"EYE": [0, 0, 5]}}, "Camera"),
        ({"Camera": VIEW | {"FOYV": 30}}, "Camera"),
        ({"Camera": VIEW | {"RES": [0, 10]}}, "Camera.RES[0]"),
        ({"Camera": VIEW | {"UP": [0, 1]}}, "Camera.UP"),
        ({"Settings": {"NEE": 1}}, "Settings.NEE"),
        ({"Settings": {"BVH": "plocc"}}, "Settings.BVH"),
        ({"Medium": {"SIGMA_S": -1}}, "Medium"),
        ({"Materials": {"a": {"TYPE": "Velvet"}}}, "Materials.a.TYPE"),
        ({"Materials": {"a": {"TYPE": "DIFFUSE"}}}, "Materials.a"),
        ({"Materials": {"a": {"TYPE": "Refractive", "EMITTANCE": 1}}}, "Materials.a"),
        ({"Materials": {"a": {"TYPE": "Principled", "RGB_TEXTURE": {}}}}, "Materials.a.RGB_TEXTURE"),
        ({"Objects": [{"MATERIAL": "a"}]}, "Objects[0]"),
        ({"Objects": [MESH | {"SCALE": [1, 0, 1]}]}, "Objects[0].SCALE[1]"),
        ({"Objects": [MESH | {"BY_PART": {"a": {"LIGHT_GROUP": 32}}}]}, "Objects[0].BY_PART.a"),
        ({"Objects": [MESH | {"BY_LIGHT": {"a": {"RADIUS": -1}}}]}, "Objects[0].BY_LIGHT.a"),
        ({"Lights": [{"TYPE": "spot"}]}, "Lights[0]"),
    ],
)
def test_a_bad_file_is_invalid_in_that_place_alone(change, place):
    assert [error.json_path for error in VALIDATOR.iter_errors({"Camera": VIEW} | change)] == [f"$.{place}"]


def test_the_schema_and_the_models_agree_on_damaged_files():
    """But for the rules between keys, which the schema lacks, and BY_LIGHT, which needs its light."""
    rng, verdicts = random.Random(0), set()
    for _ in range(60):
        content = json.loads(SAMPLES[0].read_bytes())
        del content["Objects"][5]["BY_LIGHT"]
        content = mutate(content, rng)
        if re.search("NaN|Infinity", json.dumps(content)):  # Not JSON.
            continue
        try:
            is_valid = not any(entry.model_extra for entry in entries_of(content))
        except (SceneError, LookupError, TypeError, AttributeError) as error:  # The others are a bad TYPE.
            if isinstance(error, SceneError) and not re.search("must be|is missing", str(error)):
                continue
            is_valid = False
        assert VALIDATOR.is_valid(content) == is_valid
        verdicts.add(is_valid)
    assert verdicts == {False, True}
