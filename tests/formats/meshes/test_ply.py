import numpy as np
import pytest

from core import SceneError
from core.formats.ply import read_ply
from tests.formats.meshes.files import PYRAMID, PYRAMID_FACES, appearance, at_corners, ply, world_corners

FORMS = ["ascii", "binary_little_endian", "binary_big_endian"]


def square(vertex_properties, vertex_values, faces, rows, comment=""):
    """In text. Every vertex has the same further values."""
    properties = "".join(f"property float {name}\n" for name in ["x", "y", "z", *vertex_properties.split()])
    vertices = "".join(f"{x} {y} 0 {vertex_values}\n" for y in (0, 1) for x in (0, 1))
    return (
        f"ply\nformat ascii 1.0\n{comment}element vertex 4\n{properties}{faces}\nend_header\n{vertices}{rows}"
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("faces", [PYRAMID_FACES, PYRAMID_FACES[::-1], PYRAMID_FACES[1:]])
def test_faces_of_any_sizes_and_srgb_colours(load, form, faces):
    [pyramid] = load("a.ply", ply(form, faces), crease_angle=0).objects
    fans = [[face[0], face[n - 1], face[n]] for face in faces for n in range(2, len(face))]
    assert sorted(world_corners(pyramid).tolist()) == sorted(PYRAMID[fans].tolist())
    expected = [(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (0.216, 0.216, 0.216, 1), (0.003, 0.004, 0.003, 1)]
    assert pyramid.shape.colors == pytest.approx(np.array(expected), abs=1e-3)
    assert (pyramid.material.base_color, pyramid.shape.normals) == ((1, 1, 1), None)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \n"])
def test_line_ends_and_a_byte_order_mark(load, form, line_end):
    clean = ply(form, comment="Zoë's end_header")
    cut = len(clean) if form == "ascii" else clean.index(b"\nend_header\n") + 12
    saved = b"\xef\xbb\xbf" + clean[:cut].replace(b"\n", line_end) + clean[cut:]
    assert appearance(load("a.ply", saved)) == appearance(load("a.ply", clean))


def test_strips_keep_their_front_and_vertices_their_attributes(load, tmp_path):
    strips = "element tristrips 1\nproperty list int int vertex_indices"
    load("a.ply", square("nx ny nz s t", "0 3 4 0.5 0.25", strips, "8 0 1 2 3 -1 0 1 3"))
    mesh = read_ply(tmp_path / "a.ply")
    assert mesh.triangles.tolist() == [[0, 1, 2], [3, 2, 1], [0, 1, 3]]
    assert [*mesh.normals[0], *mesh.uvs[0]] == pytest.approx([0, 0.6, 0.8, 0.5, 0.75])


def test_colours_of_faces(load):
    faces = "element face 2\nproperty list uchar int vertex_index"
    faces += "".join(f"\nproperty float {channel}" for channel in "rgb")
    [placed] = load("a.ply", square("", "", faces, "3 0 1 2 1 0 0\n3 3 2 1 0 0 1")).objects
    assert at_corners(placed, "colors").tolist() == [[[1, 0, 0, 1]] * 3, [[0, 0, 1, 1]] * 3]


def test_meshlabs_texture(load):
    faces = "element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord"
    text = square("", "", faces, "3 0 1 2 6 0 0 1 0 0 0.25", "comment TextureFile wood grain.png\n")
    [placed] = load("a.ply", text).objects
    assert at_corners(placed, "uvs").tolist() == [[[0, 1], [1, 1], [0, 0.75]]]
    assert placed.material.base_color_texture.pixels[0, 0, 0] == 200


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            lambda data: data.replace(b"vertex 5", b"vertex 99999999999999"),
            "too short for the 99,999,999,999,999",
        ),
        (lambda data: data[:-3], "row 5 has a list of a wrong length, or the file is cut short"),
        (lambda data: data.replace(b"float z", b"real z"), 'line 7: "property real z" is not a valid'),
        (lambda data: data.replace(b"end_header", b"end"), "no end_header"),
        (lambda data: data[1:], "not a PLY file"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(load, form, damage, cause):
    with pytest.raises(SceneError, match=f"a.ply: .*{cause}"):
        load("a.ply", damage(ply(form)))


def test_a_table_of_no_faces_leaves_points(load):
    assert load("a.ply", ply(faces=[])).triangle_count == 5 * 20


def test_a_missing_vertex_is_refused(load):
    with pytest.raises(SceneError, match="index 5 is out of range"):
        load("a.ply", ply(faces=[(0, 1, 5)]))
