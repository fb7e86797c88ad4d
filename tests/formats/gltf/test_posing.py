from math import sqrt

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from tests.formats.gltf.builder import TRIANGLE

FORWARD = np.float32([(0, 0, 1)] * 3)


def test_morph_weights_of_a_node_replace_those_of_its_mesh(model):
    mesh = model.mesh(NORMAL=FORWARD)
    model.file.meshes[mesh].weights = [0.5, 0]
    model.file.meshes[mesh].primitives[0].targets = [
        {"POSITION": model.accessor(4 * FORWARD)},
        {"POSITION": model.accessor(TRIANGLE), "NORMAL": model.accessor(np.float32([(0.75, 0, 0)] * 3))},
    ]
    model.node(mesh=mesh)
    model.node(mesh=mesh)
    content = model.json()
    content["nodes"][1]["weights"] = [0, 1]
    first, second = (placed.shape for placed in model.load(content).objects)
    np.testing.assert_allclose(first.positions, TRIANGLE + 2 * FORWARD)
    np.testing.assert_allclose(second.positions, 2 * TRIANGLE)
    np.testing.assert_allclose(second.normals, [(0.6, 0, 0.8)] * 3, rtol=1e-6)


def skinned(model, joints, weights, bind=None, **attributes):
    """The triangle, with the same weights at each corner, under a node whose transform must not count."""
    influences = {}
    for number, (indices, shares) in enumerate(weights):
        influences[f"JOINTS_{number}"] = np.uint8([indices] * 3)
        influences[f"WEIGHTS_{number}"] = np.float32([shares] * 3)
    matrices = None if bind is None else model.accessor(np.float32(bind).transpose(0, 2, 1).copy())
    skin = model.add("skins", gltf.Skin(joints=joints, inverseBindMatrices=matrices))
    model.node(mesh=model.mesh(**influences, **attributes), skin=skin, translation=[100, 0, 0])
    [placed] = model.load().objects
    np.testing.assert_array_equal(placed.transform, np.eye(4))
    return placed.shape


def test_joint_turns_the_mesh_about_where_it_was_bound(model):
    hip = model.node(translation=[0, 0, 5])
    knee = model.node(hip, translation=[1, 0, 0], rotation=[0, sqrt(0.5), 0, sqrt(0.5)])  # +X to −Z.
    bind = np.eye(4)
    bind[0, 3] = -1
    tangents = np.float32([(1, 0, 0, 1)] * 3)
    mesh = skinned(model, [knee], [((0, 9, 9, 9), (1, 0, 0, 0))], [bind], NORMAL=FORWARD, TANGENT=tangents)
    np.testing.assert_allclose(mesh.positions, [(1, 0, 6), (1, 0, 5), (1, 1, 6)], atol=1e-6)
    np.testing.assert_allclose(mesh.normals, [(1, 0, 0)] * 3, atol=1e-6)
    np.testing.assert_allclose(mesh.tangents, [(0, 0, -1, 1)] * 3, atol=1e-6)


def test_two_sets_of_weights_blend_joints_that_are_outside_the_scene(model):
    joints = [model.add("nodes", gltf.Node(translation=offset)) for offset in ([4, 0, 0], [0, 4, 0])]
    mesh = skinned(model, joints, [((0, 0, 0, 0), (0.25, 0, 0, 0)), ((0, 0, 1, 0), (0, 0, 0.75, 0))])
    np.testing.assert_allclose(mesh.positions - TRIANGLE, [(1, 3, 0)] * 3)


def test_mirroring_joint_keeps_the_front_in_front(model):
    mesh = skinned(model, [model.node(scale=[-2, 1, 1])], [((0, 0, 0, 0), (1, 0, 0, 0))], NORMAL=FORWARD)
    a, b, c = mesh.positions[mesh.triangles[0]]
    np.testing.assert_allclose(np.cross(b - a, c - a), (0, 0, 2))
    np.testing.assert_allclose(mesh.normals, FORWARD)


def test_joint_out_of_range_is_refused(model):
    with pytest.raises(SceneError, match="JOINTS_0 is out of range: the skin has 1 joints"):
        skinned(model, [model.node()], [((1, 0, 0, 0), (1, 0, 0, 0))])
