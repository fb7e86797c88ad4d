import shutil

import numpy as np
import pytest

from core import SceneError
from core.formats import text_lines
from core.formats.obj import read_obj
from core.formats.texture_images import MAGENTA
from core.scene import CUBE
from tests.formats.meshes.files import MTL, OBJ, TEXELS, appearance, at_corners, png, world_corners

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
ROOF = "v 0 0 0\nv 0 0 1\nv -1 -0.1 0\nv 1 -0.1 0\n{}\nf 1 3 2\n{}\nf 1 2 4\n"


@pytest.fixture
def material(load, tmp_path):
    def material(statements, header="", shape=TRIANGLE + "f 1 2 3", **options):
        (tmp_path / "a.mtl").write_text(f"{header}\nnewmtl m\n{statements.replace(';', chr(10))}")
        return load("a.obj", f"mtllib a.mtl\nusemtl m\n{shape}", **options).objects[0].material

    return material


def test_faces_names_and_materials(load, tmp_path):
    scene = load("a.obj", OBJ)
    board, lid = scene.objects
    assert [(o.name, o.material.name) for o in scene.objects] == [
        ("the board", "red paint"),
        ("the board/lid", "wood"),
    ]
    assert world_corners(board).tolist() == [
        [[0, 0, 0], [1.5, 0, 0], [1.5, 1, 0]],
        [[0, 0, 0], [1.5, 1, 0], [0, 1, 0]],
    ]
    assert at_corners(lid, "uvs").tolist() == [[[0, 1], [1, 0.75], [1, 0.75]]]
    assert all((each.shape.normals == (0, 0, 1)).all() for each in scene.objects)
    assert (board.material.base_color, board.material.roughness) == ((0.5, 0.25, 0.125), 0.5)
    texture = lid.material.base_color_texture
    assert texture.pixels.tolist() == [[[200, 100, 50, 255], [10, 20, 30, 255]]]
    assert np.dot(texture.uv_transform, (1, 0.75, 1)).tolist() == [2 * 1 + 0.5, 1 - (3 * 0.25 + 0.25)]
    assert [file.name for file in scene.files] == ["a.obj", "the paints.mtl", "wood grain.png"]
    assert len(read_obj(tmp_path / "a.obj").triangles) == 3


SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "no last line end": lambda text: text.rstrip().encode(),
    "indents and blank lines": lambda text: text.replace("\n", " \t\n\n  ").encode(),
    "tabs": lambda text: text.replace(" 0", "\t0").replace("f ", "f\t").encode(),
    "comments": lambda text: text.replace("25\n", "25 # é\n").replace("4\n", "4#C:\n# C:\\\n").encode(),
    "continued lines": lambda text: text.replace("f 1 2", "f 1 \\\n 2").encode(),
    "exponents": lambda text: text.replace("1.5", "+15E-001").encode(),
    "accents": lambda text: text.replace("red paint", "rouge foncé #2").encode(),
    "accents from Windows": lambda text: (
        text.replace("red paint", "é").replace("l wood", "l è").encode("cp1252")
    ),
    "a texture's name from Windows": lambda text: text.replace("wood grain", "bœuf séché").encode("cp1252"),
    "quotes": lambda text: text.replace("the paints.mtl", '"the paints.mtl"').encode(),
    "the author's paths": lambda text: text.replace("wood grain", "C:\\Users\\Zoë\\wood grain").encode(),
    "a renamed library": lambda text: text.replace("the paints", "old").encode(),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_files_as_people_save_them_look_like_clean_ones(load, tmp_path, save, caplog):
    clean = load("a.obj", OBJ)
    shutil.copy(tmp_path / "wood grain.png", tmp_path / "bœuf séché.png")
    (tmp_path / "the paints.mtl").write_bytes(save(MTL))
    assert appearance(load("the paints.obj", save(OBJ))) == appearance(clean)
    assert "WARNING" not in caplog.text


def test_an_unreadable_name_is_never_taken_for_a_plain_one(load, tmp_path):
    (tmp_path / "a.mtl").write_bytes("newmtl m\nmap_Kd Дуб.png".encode("cp1251"))
    text = f"mtllib a.mtl\nusemtl m\n{TRIANGLE}vt 0 0\nf 1/1 2/1 3/1"
    assert "wood grain.png" not in [file.name for file in load("a.obj", text).files]
    shutil.copy(tmp_path / "wood grain.png", tmp_path / "Дуб.png")
    assert "Дуб.png" in [file.name for file in load("a.obj", text).files]


def test_the_size_of_a_block_changes_nothing(load, monkeypatch):
    whole = load("a.obj", OBJ)
    monkeypatch.setattr(text_lines, "BLOCK", 9)
    assert appearance(load("a.obj", OBJ)) == appearance(whole)


@pytest.mark.parametrize(
    ("first", "second", "is_smooth"),
    [("", "", True), ("s 1", "s 1", True), ("s 1", "s 2", False), ("s off", "", False)],
)
def test_smoothing_groups(load, first, second, is_smooth):
    [roof] = load("a.obj", ROOF.format(first, second)).objects
    expected = (0, 1, 0) if is_smooth else np.array((-0.1, 1, 0)) / np.hypot(0.1, 1)
    assert at_corners(roof, "normals")[0, 0] == pytest.approx(expected, abs=1e-6)


def test_a_change_of_material_is_no_crease(load):
    left, _ = load("a.obj", ROOF.format("usemtl a", "usemtl b")).objects
    assert at_corners(left, "normals")[0, 0] == pytest.approx((0, 1, 0), abs=1e-6)


def test_vertex_colours_are_srgb(load):
    [painted] = load("a.obj", "v 0 0 0 1 0.5 0\nv 1 0 0 0 0 0\nv 0 1 0\nf 1 2 3").objects
    assert painted.shape.colors == pytest.approx(
        np.array([(1, 0.214, 0, 1), (0, 0, 0, 1), (1, 1, 1, 1)]), abs=1e-3
    )
    assert painted.material.base_color == (1, 1, 1)


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("Kd 0.5;Ks 1 1 1;illum 1", {"base_color": (0.5, 0.5, 0.5), "specular": 0}),
        ("Kd 0,5 0,25 1", {"base_color": (0.5, 0.25, 1)}),
        ("Ke 17 12 4", {"emission": (17, 12, 4)}),
        ("d 0.25;Tr 0.1", {"opacity": 0.25, "alpha_mode": "blend"}),
        ("Tr 0.25", {"opacity": 0.75}),
        ("Tr 1", {"opacity": 1, "alpha_mode": "opaque"}),
        ("illum 4;Tf 1 1 1;Ni 1", {"transmission": 0, "opacity": 1, "ior": 1.5}),
        ("illum 7;Tf 0.1 0.05 0.1;Ni 2.5", {"transmission": 1, "base_color": (1, 0.5, 1), "ior": 2.5}),
        ("illum 5;Kd 0.01;Ks 0.9", {"metallic": 1, "base_color": (0.9, 0.9, 0.9), "roughness": 0}),
        ("Ns 900;Pr 0.75;Pm 0.5;Pc 1", {"roughness": 0.75, "metallic": 0.5, "clearcoat": 1, "specular": 1}),
        ("Kd 0 0 0;map_Kd wood grain.png", {"base_color": (1, 1, 1), "alpha_mode": "opaque"}),
    ],
)
def test_statements_of_a_material(material, statements, expected):
    made = material(statements)
    assert {name: getattr(made, name) for name in expected} == expected


def test_blenders_own_material_comes_back(material):
    made = material("Ns 250;Ka 0.75 0.75 0.75;Ks 0.25 0.25 0.25;illum 3", "# Blender 4.2 MTL File")
    assert (made.roughness, made.metallic, made.specular) == (0.5, 0.75, 0.5)


def test_glass_is_solid_if_it_is_closed_unless_the_user_chooses(material):
    cube = "".join("v {} {} {}\n".format(*point) for point in CUBE.positions)
    cube += "".join("f {} {} {}\n".format(*corners + 1) for corners in CUBE.triangles)
    assert material("illum 7", shape=cube).is_solid_glass
    assert material("illum 7", shape=cube, glass="thin").thin_walled
    assert material("illum 7").thin_walled
    assert material("illum 7", glass="solid").is_solid_glass


def test_maps_are_packed_as_a_material_needs_them(material, tmp_path, caplog):
    (tmp_path / "grey.png").write_bytes(png([[60]]))
    (tmp_path / "normals.png").write_bytes(png([[(128, 128, 255)]]))
    made = material("map_Kd wood grain.png;map_d grey.png;map_Pm grey.png;bump -bm 0.5 normals.png")
    assert made.base_color_texture.pixels.tolist() == [[[200, 100, 50, 60], [10, 20, 30, 60]]]
    assert made.metallic_roughness_texture.pixels[0, 0, 1:3].tolist() == [255, 60]
    assert (made.normal_texture.pixels[0, 0, 2], made.normal_scale, made.alpha_mode) == (255, 0.5, "blend")
    made = material("map_Kd wood grain.png;map_d wood grain.png;bump grey.png;disp grey.png")
    assert np.array_equal(made.base_color_texture.pixels, TEXELS)
    assert made.normal_texture is None
    assert [caplog.text.count(word) for word in ("height maps", '"disp"')] == [1, 1]


def test_options_may_follow_the_name_of_a_map_whose_accent_is_composed_otherwise(material, tmp_path):
    (tmp_path / "gr\N{LATIN SMALL LETTER U WITH DIAERESIS}n -s.png").write_bytes(png([[(128, 128, 255)]]))
    made = material("bump -s 2 3 gru\N{COMBINING DIAERESIS}n -s.png -bm 0.5")
    assert (made.normal_scale, made.normal_texture.uv_transform[0][0]) == (0.5, 2)


@pytest.mark.parametrize("normal", ["nan nan nan", "-nan(ind) 0 0", "-1.#IND00 1.#QNAN0 1.#INF"])
def test_a_normal_that_is_no_number_is_the_faces(load, normal):
    mesh = load("a.obj", f"{TRIANGLE}vn {normal} # Of a sliver.\nf 1//1 2//1 3//1").objects[0].shape
    assert mesh.normals.tolist() == [[0, 0, 1]] * 3


@pytest.mark.parametrize(
    "name", ["gone.png", "https://example.invalid/gone.png", r"\\example.invalid\a\gone.png"]
)
def test_a_missing_or_remote_image_is_magenta(material, tmp_path, name, caplog):
    assert np.array_equal(material(f"map_Kd {name}").base_color_texture.pixels, MAGENTA)
    assert f"{tmp_path / 'gone.png'}: no such file" in caplog.text


def test_what_is_missing_or_left_out_is_said_once(load, caplog):
    load("a.obj", f"mtllib gone.mtl\n{TRIANGLE}usemtl a\nf 1 2 3\nl 1 2\nl 2 3\nv nan 0 0\nf 1 2 4")
    load("a.obj", f"{TRIANGLE}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3")
    remarks = ("gone.mtl: no such file", "ignored: lines", "non-finite", 'defines "a" and 1 more')
    assert [caplog.text.count(remark) for remark in remarks] == [1] * 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no faces"),
        ("o empty\n", "has no faces or points"),
        (TRIANGLE + "f 1 2 4", "line 4: a face uses a vertex past the 3"),
        (TRIANGLE + "f 1/1 2/1 3/1", "line 4: a face uses a texture coordinate past the 0"),
        (TRIANGLE + f"f 1 2 {2**32 + 3}", "line 4: a face uses a vertex past"),
        (TRIANGLE + "f 0 1 2", "line 4: a face has an index of 0"),
        (TRIANGLE + "f -1 -2 -4", "line 4: .* counts back past the start"),
        (TRIANGLE + "f 1 2 3.5", 'line 4: "3.5" is not a whole number'),
        (TRIANGLE + "f 1 2 /3", "line 4: a corner of a face has no vertex"),
        ("\nv 0,5 1 2", 'line 2: "0,5" is not a number'),
        ("v 1 2\nv 1 2 3 4", "line 1: needs 3 numbers"),
        (OBJ.encode("utf-16"), "text in UTF-8"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(SceneError, match=f"a.obj: .*{cause}"):
        load("a.obj", text)
