"""Third-party models, against the table in the README that comes with them."""

import re

import pytest

from core.errors import SceneError
from core.formats import load_scene

ROW = re.compile(
    r"^\| `(gltf/[^`]+)` \| ([\d,]+) \| ([^|]+) \|", re.MULTILINE
)  # File, triangles, extensions.
REQUIRED = re.compile(r"(\w+)\\\*")


def test_every_model_has_its_triangle_count_or_is_refused_by_extension(test_data, subtests):
    rows = ROW.findall((test_data / "assets/README.md").read_text(encoding="utf-8"))
    assert len(rows) > 60
    for file, triangles, extensions in rows:
        essential = [name for name in REQUIRED.findall(extensions) if not name.startswith("KHR_materials_")]
        with subtests.test(file):
            if essential:
                with pytest.raises(SceneError, match=", ".join(sorted(essential))):
                    load_scene(test_data / "assets" / file)
            else:
                assert load_scene(test_data / "assets" / file).triangle_count == int(
                    triangles.replace(",", "")
                )


def test_camera_and_lamp_of_the_cornell_box(test_data):
    scene = load_scene(test_data / "assets/gltf/BitterliCornellBox/cornell_box_extended.gltf")
    [emission] = [o.material.emission for o in scene.objects if any(o.material.emission)]
    assert emission == pytest.approx((17, 12, 4), rel=1e-4)
    assert scene.camera.eye == pytest.approx((0, 1, 6.8), abs=1e-5)
    assert scene.camera.basis()[2] == pytest.approx((0, 0, -1), abs=1e-5)
