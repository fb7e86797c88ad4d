"""Which shells are turned the right way out, and how deeply solids nest."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph
from scipy.spatial import ConvexHull

from core import SceneError
from core.scene import CUBE, SPHERE, Material, Medium, Mesh, SceneObject
from core.scene.nesting import check_nesting
from core.scene.orientation import facing_outwards
from core.scene.shapes import MAPPED_CUBE
from core.scene.topology import connected_components
from core.scene.winding import windings
from tests.stage import GREY, QUAD, placement, unit

WHITE = (1.0, 1.0, 1.0)
GLASS = Material.glass(WHITE)
FOG = Material.volume(Medium(sigma_a=WHITE))
TURN = placement((3, 1, 2), linear=np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0])


def flipped(mesh, faces=slice(None)):
    triangles = mesh.triangles.copy()
    triangles[faces] = triangles[faces, ::-1]
    return replace(mesh, triangles=triangles)


def boxes(*specs):
    """One mesh of cubes, each given by its size, which is negative if it faces inwards, and its x."""
    corners = [
        abs(size) * CUBE.positions[CUBE.triangles[:, :: np.sign(size).astype(int)]] for size, _ in specs
    ]
    positions = np.concatenate([np.add(c, (x, 0, 0)) for c, (_, x) in zip(corners, specs, strict=True)])
    return Mesh(positions.reshape(-1, 3), np.arange(positions.size // 3).reshape(-1, 3))


def facings(placed):
    """The sign of the volume of each cube in a mesh of them."""
    corners = placed.shape.positions[placed.shape.triangles].astype(float)
    return np.sign(np.linalg.det(corners).reshape(-1, 12).sum(axis=1)).tolist()


INWARD = flipped(CUBE)


@pytest.mark.parametrize("material", [GLASS, FOG, Material.wax(WHITE, WHITE)], ids=["glass", "fog", "wax"])
@pytest.mark.parametrize("faces", [slice(None), [3], [0, 1, 2, 5, 7, 8, 11]], ids=["all", "one", "most"])
def test_every_face_of_a_closed_shell_ends_up_facing_outwards(material, faces):
    [mended] = facing_outwards((SceneObject(flipped(MAPPED_CUBE, faces), material, TURN),))
    np.testing.assert_array_equal(mended.shape.triangles, MAPPED_CUBE.triangles)


@pytest.mark.parametrize(
    ("cubes", "expected"),
    [
        ([(1, 0), (-1, 2)], [1, 1]),
        ([(1, 0), (-0.5, 0.75)], [1, 1]),
        ([(1, 0), (-0.8, 0.5)], [1, 1]),
        ([(-1, 0), (0.8, 0.5)], [1, 1]),
        ([(1, 0), (-0.5, 0)], [1, -1]),
        ([(-1, 0), (0.5, 0)], [1, -1]),
        ([(-1, 0), (0.5, 0), (-0.2, 0)], [1, -1, 1]),
        ([(1, 0), (-0.5, 0), (-0.2, 0)], [1, -1, 1]),
    ],
    ids=["apart", "touching", "sunk", "sunk into", "hollow", "inverted hollow", "inverted rattle", "rattle"],
)
def test_the_shells_of_one_mesh_are_turned_each_by_itself(cubes, expected):
    [mended] = facing_outwards((SceneObject(boxes(*cubes), GLASS),))
    assert facings(mended) == expected


@pytest.mark.parametrize(
    "objects",
    [
        [SceneObject(INWARD, GREY)],
        [SceneObject(INWARD, replace(GLASS, thin_walled=True))],
        [SceneObject(replace(INWARD, triangles=INWARD.triangles[2:]), GLASS)],
        [SceneObject(replace(QUAD, triangles=np.tile(QUAD.triangles, (2, 1))), GLASS)],
        [SceneObject(CUBE, GLASS, placement(scale=np.array([-1, 1, 1])))],
        [SceneObject(CUBE, GLASS, TURN), SceneObject(INWARD, GLASS, TURN @ placement(scale=0.9))],
        [SceneObject(SPHERE, FOG), SceneObject(INWARD, FOG, placement(scale=0.5))],
        [
            SceneObject(QUAD, GLASS, placement((0, 2, 0), linear=[[1, 0, 0], [0, 0, 1], [0, -1, 0]])),
            SceneObject(INWARD, GLASS),
        ],
    ],
    ids=["opaque", "thin", "open", "doubled", "mirrored", "cavity", "cavity in a ball", "bubble under water"],
)
def test_what_is_right_stays_as_it_is(objects):
    objects = tuple(objects)
    assert facing_outwards(objects) is objects


@pytest.mark.parametrize(
    "around",
    [
        SceneObject(CUBE, Material.glass(WHITE, 1.33), placement(scale=3.0)),
        SceneObject(SPHERE, GLASS, placement(scale=1.1)),
        SceneObject(boxes((3, 0), (-2, 0)), GLASS),
    ],
    ids=["another glass", "only its box", "a cavity"],
)
def test_a_shell_is_a_cavity_only_within_its_own_material(around):
    kept, mended = facing_outwards((around, SceneObject(INWARD, GLASS)))
    assert kept is around
    assert facings(mended) == [1]


def test_parts_with_one_transform_close_each_other():
    lid, rest = (replace(INWARD, triangles=faces) for faces in np.split(INWARD.triangles, [4]))
    frosted = Material.glass(WHITE, 1.5, 0.3)
    mended = facing_outwards((SceneObject(lid, frosted, TURN), SceneObject(rest, GLASS, TURN.copy())))
    np.testing.assert_array_equal(np.vstack([part.shape.triangles for part in mended]), CUBE.triangles)


def test_turned_objects_still_share_their_mesh():
    objects = tuple(SceneObject(INWARD, GLASS, placement((2 * x, 0, 0))) for x in range(3))
    assert len({placed.shape for _ in range(2) for placed in facing_outwards(objects)} - {INWARD}) == 1


def test_winding_numbers_agree_with_the_planes_of_a_convex_body():
    rng = np.random.default_rng(1)
    hull = ConvexHull(unit(rng.normal(size=(200, 3))))
    [ball] = facing_outwards((SceneObject(Mesh(hull.points, hull.simplices), GLASS, TURN),))
    # Some points lie straight below a vertex.
    points = np.vstack([rng.uniform(-1, 1, (2000, 3)), ball.shape.positions * (1, 0.5, 1)])
    is_inside = (points @ hull.equations[:, :3].T + hull.equations[:, 3] < 0).all(axis=1)
    unplaced = [replace(ball, transform=np.eye(4))]
    np.testing.assert_array_equal(windings(unplaced, np.zeros(len(points), int), points), is_inside)
    in_world = points[:2000] @ TURN[:3, :3].T + TURN[:3, 3]
    np.testing.assert_array_equal(windings([ball], np.zeros(2000, int), in_world), is_inside[:2000])


@pytest.mark.parametrize("seed", range(4))
def test_connected_components_agree_with_scipy(seed):
    starts, ends = np.random.default_rng(seed).integers(500, size=(2, 150 * seed))
    _, labels = csgraph.connected_components(coo_array((np.ones(len(starts)), (starts, ends)), (500, 500)))
    _, firsts = np.unique(labels, return_index=True)
    np.testing.assert_array_equal(connected_components(500, starts, ends), firsts[labels])


@pytest.mark.parametrize(("material", "what"), [(GLASS, "solid glasses"), (FOG, "media")])
@pytest.mark.parametrize("shape", [CUBE, SPHERE, None], ids=["cubes", "spheres", "one mesh"])
def test_nesting_is_refused_only_past_the_limit(shape, material, what):
    objects = [SceneObject(boxes(*((size, 0) for size in range(1, 10))), material)]
    if shape:
        objects = [SceneObject(shape, material, placement(scale=size)) for size in range(1, 10)]
    check_nesting(objects, 9, "onion")
    with pytest.raises(SceneError, match=f"onion has 9 {what} inside one another; the limit is 8"):
        check_nesting(objects, 8, "onion")


def test_hollow_shells_within_each_other_do_not_nest():
    check_nesting(
        [SceneObject(boxes((size, 0), (0.1 - size, 0)), GLASS) for size in range(1, 20)], 1, "dolls"
    )
