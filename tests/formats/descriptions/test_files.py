"""Both formats, as files: saved in other ways, placed in scenes, damaged, and too large."""

import gzip
import json
import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import SceneError, load_scene
from core.formats import save_scene
from tests.formats.descriptions.probing import corners, looks, mitsuba, pbrt
from ui.cli.main import main

DATA = Path(__file__).parents[2] / "data" / "descriptions"
MUTATIONS = 150
ODD_WORDS = [
    "",
    "0",
    "-1",
    "0.5",
    "1e17",
    "1e-300",
    "1e999",
    "nan",
    "99999999999",
    "text",
    "[",
    '"',
    "$",
    "\0",
]


@pytest.fixture(params=["all.pbrt", "all.xml"])
def sample(request, files):
    return Path(shutil.copy(DATA / request.param, request.param))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").replace("\n", " \n\n").rstrip().encode(),
        lambda text: text.replace("One of", "Café").replace("utf-8", "windows-1252").encode("cp1252"),
        lambda text: text.replace("image.png", "mes textures\\été 1.png").replace("worn", "usé #2").encode(),
        lambda text: text.replace("image.png", "C:/Users/someone/image.png").encode(),
    ],
    ids=[
        "crlf",
        "cr",
        "bom",
        "white space",
        "latin comment",
        "accents and spaces",
        "another computer's path",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_scene(sample, change):
    Path("mes textures").mkdir()
    shutil.copy("image.png", "mes textures/été 1.png")
    other = Path(f"Scène 2{sample.suffix.upper()}")
    other.write_bytes(change(sample.read_text()))
    assert looks(load_scene(other)) == looks(load_scene(sample))


def test_it_survives_saving_with_an_edit(sample):
    scene = load_scene(sample)
    first, *rest = scene.objects
    scene = replace(scene, objects=(replace(first, material=replace(first.material, ior=2.0)), *rest))
    Path("saved").mkdir()
    save_scene(scene, "saved/a.json")
    assert looks(load_scene("saved/a.json")) == looks(scene)
    assert {file.name for file in scene.files} == {
        sample.name,
        f"part{sample.suffix}",
        "image.png",
        "sky.exr",
        "mesh.ply",
    }


def test_it_is_an_object_of_a_scene(sample):
    model = {"TYPE": "mesh", "FILE": sample.name}
    content = {
        "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]},
        "Materials": {"red": {"TYPE": "Diffuse", "RGB": [1, 0, 0]}},
        "Objects": [model | {"TRANS": [0, 10, 0]}, model | {"MATERIAL": "red", "LIGHT_SCALE": 2}],
    }
    Path("a.json").write_text(json.dumps(content))
    alone, scene = load_scene(sample), load_scene("a.json")
    count = len(alone.objects)
    for own, raised, red in zip(alone.objects, scene.objects[:count], scene.objects[count:], strict=True):
        assert_allclose(corners(raised), corners(own) + np.array([0, 10, 0]), atol=1e-9)
        assert (raised.material.name, red.material.name) == (own.material.name, "red")
    assert_allclose(scene.lights[-1].color, 2 * np.array(alone.lights[-1].color))


def mutated(text, rng):
    """One word is replaced by an odd one or by another of the file's, or one line goes or is repeated."""
    if rng.random() < 0.2:
        lines = text.split("\n")
        place = rng.randrange(len(lines))
        lines[place : place + 1] = rng.choice([[], [lines[place], rng.choice(lines)]])
        return "\n".join(lines)
    words = list(re.finditer(r"[\w.-]+", text))
    word = rng.choice(rng.choice([words, [each for each in words if each[0][-1].isdigit()]]))
    return text[: word.start()] + rng.choice([*ODD_WORDS, *[rng.choice(words)[0]] * 5]) + text[word.end() :]


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_loads_or_is_refused_in_one_line(sample):
    text, rng, refused = sample.read_text(), random.Random(0), 0
    for _ in range(MUTATIONS):
        sample.write_text(mutated(text, rng))
        try:
            scene = load_scene(sample)
        except SceneError as error:
            refused += 1
            assert re.fullmatch(rf"{sample}: .+", str(error))
        else:
            assert np.isfinite([*scene.camera.basis(), *scene.bounds()]).all()
    assert 0.1 < refused / MUTATIONS < 0.9


def include(name):
    return f'Include "{name}"\n' if name.endswith("pbrt") else f'<include filename="{name}"/>'


def write(name, body):
    Path(name).write_text(body if name.endswith("pbrt") else f"<scene>{body}</scene>")


def refusal(name, capsys):
    assert main(["--headless", name]) == 2
    return " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize("suffix", ["pbrt", "xml"])
def test_includes_may_neither_cycle_nor_multiply(suffix, capsys):
    write(f"a.{suffix}", include(f"b.{suffix}"))
    write(f"b.{suffix}", include(f"./a.{suffix}"))
    assert f"a.{suffix} includes itself" in refusal(f"a.{suffix}", capsys)
    for level in range(10):
        write(f"{level}.{suffix}", include(f"{level - 1}.{suffix}") * 10 if level else "")
    assert "included more than once; the limit is" in refusal(f"9.{suffix}", capsys)


@pytest.mark.parametrize("suffix", ["pbrt", "xml"])
def test_files_that_are_where_they_are_named_are_found_without_listing_their_folder(suffix, monkeypatch):
    """Or else a folder of many meshes would take quadratic time."""
    write(f"0.{suffix}", {"pbrt": 'Shape "sphere"', "xml": '<shape type="sphere"/>'}[suffix])
    for number in (1, 2):
        write(f"{number}.{suffix}", include(f"{number - 1}.{suffix}"))
    monkeypatch.delattr(Path, "iterdir")
    assert len(load_scene(f"2.{suffix}").files) == 3


def test_entities_are_refused_unread(capsys):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for declarations in (f'<!ENTITY e0 "ha">{laughs}', '<!ENTITY e12 SYSTEM "part.xml">'):
        Path("a.xml").write_text(f"<!DOCTYPE scene [{declarations}]><scene>&e12;</scene>")
        assert "declares an XML entity" in refusal("a.xml", capsys)


def test_small_files_that_ask_for_too_much_are_refused():
    doubling = "".join(f'<default name="v{n + 1}" value="$v{n} $v{n}"/>' for n in range(60))
    with pytest.raises(SceneError, match="characters in the value"):
        mitsuba(f'<default name="v0" value="1"/>{doubling}')
    with pytest.raises(SceneError, match="levels of nested elements"):
        mitsuba('<bsdf type="twosided">' * 5000)

    spheres, instances = 'Shape "sphere" ' * 1500, 'ObjectInstance "a" ' * 1500
    Path("a.pbrt.gz").write_bytes(gzip.compress(b" " * 2**24))
    mixes = "".join(
        f'Texture "{n + 1}" "float" "scale" "texture tex" "{n}" "texture scale" "{n}" ' for n in range(25)
    )
    for world, cause in [
        (f'ObjectBegin "a" {spheres} ObjectEnd {instances}', "2,250,000 objects"),
        ('Shape "loopsubdiv" "integer levels" 99 "point3 P" [0 0 0] "integer indices" [0 0 0]', "triangles"),
        ('Include "a.pbrt.gz"', "unpacks to more than"),
        (f'Texture "0" "float" "checkerboard" {mixes} Shape "sphere" "texture alpha" "25"', "terms"),
    ]:
        with pytest.raises(SceneError, match=cause):
            pbrt(world)


def test_a_url_is_a_missing_file(caplog, monkeypatch):
    monkeypatch.delattr("socket.socket")
    url = "https://example.invalid/a"
    with pytest.raises(SceneError, match="no such file"):
        pbrt(f'Include "{url}.pbrt"')
    lamp = f'AreaLightSource "diffuse" "string filename" "{url}.png" Shape "disk"'
    assert pbrt(lamp).objects[0].material.emission_texture.pixels.tolist() == [[[255, 0, 255, 255]]]
    assert "no such file" in caplog.text


@pytest.mark.parametrize(
    ("file", "twin", "triangles", "depth"),
    [
        ("pbrt/veach-ajar/scene-v4.pbrt", "veach-ajar/veach_ajar", 382_690, 14),
        ("pbrt/water-caustic/scene-v4.pbrt", "water-caustic/cornell_caustic", 103_487, 10),
        ("mitsuba/veach-bidir/scene.xml", "veach-bidir/veach_bidir", 11_544, 7),
    ],
)
def test_bitterlis_scenes_are_their_gltf_twins(test_data, file, twin, triangles, depth):
    scene, other = (load_scene(test_data / "assets/formats" / name) for name in (file, f"gltf/{twin}.gltf"))
    assert (scene.triangle_count, scene.settings.depth) == (triangles, depth)
    assert scene.settings.glass_depth == 0  # As in both renderers, bounces at glass count.
    assert scene.environment.source == (0, 0, 0)
    for x, y in [(0, 0), (1, 0.7)]:
        assert_allclose(scene.camera.ray(x, y, 1), other.camera.ray(x, y, 1), atol=1e-4)

    def summary(placed):
        look = placed.material
        color = (0, 0, 0) if look.textures or any(look.emission) else look.base_color
        glass = look.is_solid_glass * look.ior
        return [
            *corners(placed).mean(axis=(0, 1)),
            *np.ravel(placed.bounds()),
            *color,
            glass,
            *np.log1p(look.emission),
        ]

    ours, theirs = (np.array([summary(placed) for placed in each.objects]) for each in (scene, other))
    differences = abs(ours[:, None] - theirs).max(axis=2)
    assert max(differences.min(axis=0).max(), differences.min(axis=1).max()) < 0.002
