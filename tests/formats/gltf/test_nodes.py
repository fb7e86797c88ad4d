import logging
from math import radians, sqrt

import numpy as np
import pygltflib as gltf
import pytest

from core.scene import Environment, Sky

QUARTER_TURN_ABOUT_Y = [0, sqrt(0.5), 0, sqrt(0.5)]  # Takes +X to -Z.


def world_positions(placed):
    return placed.shape.positions @ placed.transform[:3, :3].T + placed.transform[:3, 3]


def test_child_is_scaled_turned_and_moved_before_its_parents_column_major_matrix(model):
    parent = model.node(matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 20, 30, 1])
    model.node(
        parent, mesh=model.mesh(), translation=[1, 0, 0], rotation=QUARTER_TURN_ABOUT_Y, scale=[3, 4, 5]
    )
    np.testing.assert_allclose(
        world_positions(model.load().objects[0]), [(12, 20, 30), (12, 20, 27), (12, 24, 30)]
    )


def test_nodes_share_one_mesh_and_a_mirroring_stays_in_the_transform(model):
    mesh = model.mesh()
    model.node(mesh=mesh, name="left")
    model.node(mesh=mesh, name="right", scale=[-1, 1, 1])
    scene = model.load()
    left, right = scene.objects
    assert (left.name, right.name, scene.triangle_count) == ("left", "right", 2)
    assert left.shape is right.shape
    np.testing.assert_array_equal(right.transform, np.diag([-1, 1, 1, 1]))


def test_zero_scale_flattens_on_one_axis_and_hides_on_all(model):
    mesh = model.mesh()
    model.node(mesh=mesh, scale=[0, 0, 0])
    model.node(mesh=mesh, scale=[2, 3, 0], translation=[0, 0, 1])
    [flat] = model.load().objects
    np.testing.assert_allclose(world_positions(flat), [(0, 0, 1), (2, 0, 1), (0, 3, 1)])


def test_nesting_deeper_than_pythons_stack(model):
    node = None
    for _ in range(1500):
        node = model.node(node, translation=[1, 0, 0])
    model.node(node, mesh=model.mesh())
    assert model.load().objects[0].transform[0, 3] == 1500


def test_instances_are_placed_inside_their_node(model):
    attributes = {"TRANSLATION": model.accessor(np.float32([(1, 0, 0), (0, 2, 0)]))}
    model.node(
        mesh=model.mesh(),
        scale=[10, 10, 10],
        extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}},
    )
    assert [o.transform[:3, 3].tolist() for o in model.load().objects] == [[10, 0, 0], [0, 20, 0]]


def test_only_the_default_scene_is_drawn_and_without_scenes_every_node(model):
    mesh = model.mesh()
    model.node(mesh=mesh, name="first")
    second = model.add("nodes", gltf.Node(mesh=mesh, name="second"))
    model.file.scene = model.add("scenes", gltf.Scene(nodes=[second]))
    assert [o.name for o in model.load().objects] == ["second"]
    model.file.scene, model.file.scenes = None, []
    assert [o.name for o in model.load().objects] == ["first", "second"]


def test_first_camera_gives_the_view_and_the_aspect(model):
    model.node(mesh=model.mesh())
    first, second = model.camera(yfov=radians(30), aspectRatio=0.5), model.camera(yfov=1.0)
    model.node(camera=second, name="side")
    rig = model.node(rotation=QUARTER_TURN_ABOUT_Y, scale=[0.01, 0.01, 0.01])
    model.node(rig, camera=first, name="main", translation=[0, 0, 500])
    scene = model.load()
    assert [camera.name for camera in scene.cameras] == ["main", "side"]
    assert scene.camera is scene.cameras[0]
    assert scene.camera.fov_y == pytest.approx(30)
    assert scene.settings.resolution == (360, 720)
    np.testing.assert_allclose(scene.camera.eye, (5, 0, 0), atol=1e-9)
    np.testing.assert_allclose(scene.camera.basis(), [(0, 0, -1), (0, 1, 0), (-1, 0, 0)], atol=1e-9)
    assert scene.camera.focus_distance == pytest.approx(
        4.5
    )  # The middle of the triangle's box is at x = 0.5.


def test_orthographic_camera_gives_half_of_its_width_and_height(model):
    view = gltf.Orthographic(xmag=3, ymag=2, znear=0, zfar=10)
    model.node(camera=model.add("cameras", gltf.Camera(type="orthographic", orthographic=view)))
    scene = model.load()
    assert (scene.camera.view_height, scene.settings.resolution) == (4, (1080, 720))


def test_instances_with_quantised_rotations(model):
    attributes = {
        "ROTATION": model.accessor(np.int16([(0, 23170, 0, 23170)]), normalized=True),
        "SCALE": model.accessor(np.float32([(2, 3, 1)])),
    }
    model.node(mesh=model.mesh(), extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    [placed] = model.load().objects
    np.testing.assert_allclose(world_positions(placed), [(0, 0, 0), (0, 0, -2), (0, 3, 0)], atol=1e-6)


def test_model_without_a_camera_is_framed_under_the_sky(model, caplog):
    caplog.set_level(logging.INFO, "core")
    model.node(mesh=model.mesh(), translation=[100, 0, 0])
    scene = model.load()
    assert scene.camera.look_at == (100.5, 0.5, 0)
    assert scene.camera.eye[2] > 0
    assert (scene.environment, scene.settings.resolution) == (Environment(Sky()), (1280, 720))
    assert "--env none" in caplog.text
