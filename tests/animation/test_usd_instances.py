"""The instances of a USD stage in time, against the transforms that the library computes."""

import numpy as np
import pytest

from tests.animation.test_usd import Usd, UsdGeom
from tests.animation.test_usd_frames import BORN, SPLASH, flock, prim

TUMBLING = """
point3f[] positions.timeSamples = {10: [(0, 0, 0), (0, 5, 0)], 30: [(0, 0, 2), (8, 5, 0)]}
quatf[] orientationsf.timeSamples = {10: [(1, 0, 0, 0), (0, 1, 0, 0)], 30: [(0.6, 0, 0.8, 0), (0, 1, 0, 0)]}
float3[] scales.timeSamples = {10: [(1, 1, 1), (1, 2, 3)], 30: [(2, 1, 1), (1, 2, 3)]}
int[] protoIndices = [0, 0]
"""


THROWN = """
point3f[] positions.timeSamples = {10: [(0, 0, 0)], 20: [(1, 0, 0)], 30: [(2, 0, 0)]}
vector3f[] velocities.timeSamples = {10: [(1, 4, 0)], 20: [(1, 4, 0)], 30: [(1, 4, 0)]}
vector3f[] accelerations.timeSamples = {10: [(0, -8, 0)], 20: [(0, -8, 0)], 30: [(0, -8, 0)]}
int[] protoIndices = [0]
"""
HIDING = "int64[] invisibleIds.timeSamples = {10: [], 20: [1]}"
INSTANCES = {
    "born": BORN,
    "tumbling": TUMBLING,
    "tumbling and hidden": TUMBLING + HIDING,
    "in half precision": TUMBLING.replace("quatf[] orientationsf", "quath[] orientations"),
    "turned and growing from nothing": TUMBLING.replace("(1, 2, 3)], 30", "(0, 0, 0)], 30"),
    "thrown": THROWN,
    "thrown and hidden": THROWN + HIDING,
}


@pytest.mark.parametrize("name", INSTANCES)
def test_instances_are_where_the_library_computes_them(load, name):
    cubes = (prim("Cube", "double size = 1", name=each) for each in ("root", "other"))
    scene = load(flock(INSTANCES[name], *cubes))
    stage = Usd.Stage.Open(str(scene.files[0]))
    instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath("/flock"))
    for code in (11.25, 12.5, 13.75, 18.75, 20, 23.75, 30):
        expected = np.array(instancer.ComputeInstanceTransformsAtTime(code, code)).reshape(-1, 4, 4)
        found = [each.transform.T for each in scene.at((code - 10) / 10).objects]
        ours, theirs = (sorted(np.round(m, 3).ravel().tolist() for m in each) for each in (found, expected))
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_an_instance_is_not_seen_while_it_is_not_finite(load):
    scene = load(flock(TUMBLING.replace("(8, 5, 0)", "(8, nan, 0)"), prim("Cube")))
    assert [len(scene.at(seconds).objects) for seconds in (0, 2)] == [2, 1]


def test_instances_of_a_mesh_whose_topology_changes_share_each_frame(load):
    copies = (f'def "copy{n}" (instanceable = true\nreferences = </model>) {{}}\n' for n in range(3))
    scene = load(f'class "model" {{ {prim("Mesh", SPLASH)} }}\n{"".join(copies)}')
    shapes = [each.shape for each in scene.at(1).objects]
    assert [len(each.triangles) for each in shapes] == [4] * 3
    assert len(set(shapes)) == 1
