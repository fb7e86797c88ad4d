"""Third-party models, against the table in the README that comes with them."""

import re
from pathlib import Path

import numpy as np
import pytest

from core.formats import load_scene
from core.formats.points import triangles_for_points

ROW = re.compile(r"^\| `(gltf/[^`]+)` \| ([\d,]+) \|", re.MULTILINE)  # File, triangles.
POINTS = {"MeshPrimitiveModes": 7}


def test_every_model_has_its_triangle_count_and_all_of_its_images(test_data, subtests, caplog):
    rows = ROW.findall((test_data / "assets/README.md").read_text(encoding="utf-8"))
    assert len(rows) > 60
    for file, triangles in rows:
        with subtests.test(file):
            caplog.clear()
            expected = int(triangles.replace(",", "")) + triangles_for_points(POINTS.get(Path(file).stem, 0))
            assert load_scene(test_data / "assets" / file).triangle_count == expected
            assert ["shuts out the sky" in said for said in caplog.messages] == [True] * ("HotelRoom" in file)


def surface_means(scene):
    """Means over the area of position, normal and transformed UV, which no order of vertices changes."""
    [placed] = scene.objects
    mesh, linear = placed.shape, placed.transform[:3, :3]
    positions = mesh.positions @ linear.T + placed.transform[:3, 3]
    uvs = np.insert(mesh.uvs, 2, 1, axis=1) @ np.transpose(placed.material.base_color_texture.uv_transform)
    a, b, c = positions[mesh.triangles.T]
    values = np.hstack([positions, mesh.normals * positions, uvs, uvs * positions[:, :2]])
    return np.average(values[mesh.triangles].mean(axis=1), 0, np.linalg.norm(np.cross(b - a, c - a), axis=1))


@pytest.mark.parametrize("form", ["Draco", "Quantized"])
def test_compressed_duck_is_the_plain_one(test_data, form):
    plain, packed = (
        load_scene(test_data / f"assets/gltf/Duck/{f}/Duck.gltf") for f in ("glTF", f"glTF-{form}")
    )
    np.testing.assert_allclose(surface_means(packed), surface_means(plain), atol=2e-3)


def test_ktx2_normal_map_holds_unit_vectors_that_face_outwards(test_data):
    scene = load_scene(test_data / "assets/gltf/AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp.gltf")
    normals = scene.objects[0].material.normal_texture.pixels[::8, ::8, :3] / 127.5 - 1
    assert np.median(np.linalg.norm(normals, axis=2)) == pytest.approx(1, abs=0.02)
    assert np.median(normals, axis=(0, 1)) == pytest.approx((0, 0, 1), abs=0.05)


def test_camera_and_lamp_of_the_cornell_box(test_data):
    scene = load_scene(test_data / "assets/gltf/BitterliCornellBox/cornell_box_extended.gltf")
    [emission] = [o.material.emission for o in scene.objects if any(o.material.emission)]
    assert emission == pytest.approx((17, 12, 4), rel=1e-4)
    assert scene.camera.eye == pytest.approx((0, 1, 6.8), abs=1e-5)
    assert scene.camera.basis()[2] == pytest.approx((0, 0, -1), abs=1e-5)
