"""An animated frame is the still scene in its pose, and motion blur is the mean over the shutter."""

import gc
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, SceneError, load_scene
from core.budget.plan import MemoryPlan
from core.checkpoint.checkpoint import joined
from core.device.array import allocated_bytes
from core.render.device_scene import DeviceScene
from core.render.preview import Quality
from core.scene import CUBE, Camera, Environment, Material, PointLight, SceneObject
from core.scene.animation import Clip, Keys, Track
from core.scene.panes import NOT_A_PANE, WALL, pane_kinds
from core.upload.materials import upload_albedos
from core.upload.spectrum import upload_spectrum
from tests.animation.rigged import BASE, CARRIER, TIP, as_still, deformer_of, track, with_rig
from tests.animation.specification import MODELS, Glb
from tests.crowd import crowd
from tests.stage import GREY, QUAD, placement, relative_difference, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

BUMPY, MIRRORED, BALL, CUT_OUT, LAMP = 0, 1, 5, 7, 12
LEVEL_VIEW = Camera(eye=(0, 0, 3), look_at=(0, 0, 0), view_height=1)


def dancing_crowd(instancing):
    """A bumpy dish and a lamp bend, one dish is also morphed and turned over, and others are carried."""
    scene = crowd(instancing)
    mesh = scene.objects[BUMPY].shape
    mesh = replace(mesh, tangents=np.tile(np.float32([1, 0, 0, 1]), (len(mesh.positions), 1)))
    mesh = replace(mesh, tangents=np.c_[np.cross((0, 1, 0), mesh.normals), mesh.tangents[:, 3]])
    objects = [replace(o, shape=mesh) if o.shape is scene.objects[BUMPY].shape else o for o in scene.objects]
    x, y, _ = mesh.positions.T
    bending = deformer_of(mesh, x)
    turning = deformer_of(mesh, np.zeros(len(x)), np.c_[0 * x, 0 * x, np.sin(5 * y) / 4])
    tracks = [
        track(TIP, "angles", (0, 0, 0), (20, 50, 10)),
        track(BASE, "scale", (1, 1, 1), (1, 1, -0.8)),
        track(TIP, "scale", (1, 1, 1), (1, 1, -0.8)),
        track(BASE, "weights", (0,), (1,)),
        track(CARRIER, "translation", (0, 0, 0), (0.6, 0.3, 0.5)),
    ]
    deformers = {BUMPY: bending, LAMP: bending, MIRRORED: turning, LAMP + 1: turning}
    return with_rig(replace(scene, objects=objects), tracks, deformers, carried=(BALL, CUT_OUT, BUMPY))


@pytest.mark.parametrize("name", MODELS)
def test_the_device_has_the_triangles_of_the_specification(test_data, name):
    scene = load_scene(test_data / MODELS[name])
    seconds = 0.37 * scene.duration()
    posed = scene.at(seconds)
    built = DeviceScene(posed, posed.settings, MemoryPlan(posed, posed.settings))
    found = built.world.shapes.geometry.primitives.to_numpy()
    expected = np.concatenate(Glb(test_data / MODELS[name]).triangles(0, seconds))
    corners = np.stack([found[corner] for corner in "abc"], axis=1)
    np.testing.assert_allclose(corners, expected, atol=2e-5 * math.dist(*scene.bounds()), rtol=0)


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_a_frame_is_the_still_scene_in_its_pose(instancing):
    scene = dancing_crowd(instancing)
    renderer = Renderer(scene)
    # At 1 second faces are turned over. The still has their corners in another order, and so other noise.
    for seconds, tolerance in ((0.3, 1e-5), (1.0, 1e-2), (0.1, 1e-5)):
        renderer.update(scene=scene.at(seconds))
        renderer.render()
        still = Renderer(as_still(scene.at(seconds)))
        still.render()
        assert relative_difference(renderer.image(), still.image()) < tolerance
    assert relative_difference(render(scene.at(0.3)), still.image()) > 0.05


def test_playing_uploads_no_vertices_keeps_the_still_tree_and_stays_in_its_memory(device, monkeypatch):
    grid = np.random.default_rng(0).uniform(-1, 1, (3000, 1, 3)) + 0.02 * np.eye(3)
    mesh = replace(QUAD, positions=grid.reshape(-1, 3), triangles=np.arange(9000).reshape(-1, 3), uvs=None)
    still = scene_of(*[SceneObject(mesh, GREY)] * 3, environment=Environment((1, 1, 1)))
    tracks = [track(TIP, "angles", (0, 0, 0), (0, 50, 0)), track(CARRIER, "scale", (1, 1, 1), (2, 2, 2))]
    scene = with_rig(still, tracks, {0: deformer_of(mesh, abs(grid.reshape(-1, 3)[:, 0]) / 2)}, carried=[1])
    upload_albedos()  # The first renderer of a process would add these tables, for all later ones.
    upload_spectrum()
    gc.collect()
    start = allocated_bytes()
    renderer = Renderer(scene.at(0.1), RenderSettings(resolution=(8, 8), spp=1, tracer="software"))
    halves = renderer._resources.device_scene.tracer.halves
    renderer.rest()
    assert allocated_bytes() - start < renderer._resources.plan.resident - 2**20 + 2**16

    sizes, upload = [], device.upload
    monkeypatch.setattr(device, "upload", lambda to, data: (sizes.append(data.nbytes), upload(to, data)))
    held = []
    for frame in range(2, 8):
        renderer.update(scene=scene.at(frame / 10))
        renderer.render()
        held.append(allocated_bytes())
    assert max(sizes) < 4096
    assert len(set(held)) == 1
    assert renderer._resources.device_scene.tracer.halves is halves


def test_picking_finds_a_deformed_surface():
    quad = SceneObject(QUAD, GREY, placement(scale=0.1))
    scene = scene_of(quad, camera=LEVEL_VIEW, environment=Environment((1, 1, 1)))
    scene = with_rig(
        scene, [track(BASE, "weights", (0,), (1,))], {0: deformer_of(QUAD, None, [(3, 0, 5)] * 4)}
    )
    renderer = Renderer(scene.at(1), RenderSettings(resolution=(8, 8)))
    assert renderer.probe(0.5, 0.5) is None
    assert renderer.probe(0.8, 0.5).position == pytest.approx((0.3, 0, 0.5), abs=1e-6)


def test_glass_is_a_pane_only_in_the_poses_in_which_it_is_one():
    sheet = replace(CUBE, positions=CUBE.positions * np.float32((1, 1, 0.01)))
    wedge = sheet.positions * (0, 0, 30) * (sheet.positions[:, :1] > 0)
    scene = scene_of(SceneObject(sheet, Material.glass((1, 1, 1))))
    scene = with_rig(scene, [track(BASE, "weights", (0,), (1,))], {0: deformer_of(sheet, None, wedge)})
    assert [pane_kinds(scene.at(seconds).objects, ())[0] for seconds in (0, 1)] == [WALL, NOT_A_PANE]


# Motion blur.

WIDTH, SPEED, SHUTTER = 0.25, 1.0, 0.5  # Of the card, whose left edge starts at -0.375.


def sliding_card(how):
    card = SceneObject(
        QUAD, Material.emitter((1, 1, 1)), placement((-0.25, 0, 0), np.array([WIDTH / 2, 2, 1]))
    )
    settings = RenderSettings(resolution=(32, 32), spp=128, depth=1)
    scene = scene_of(card, camera=LEVEL_VIEW, settings=settings)
    step = np.array((SPEED, 0, 0))
    if how == "camera":
        keys = {"eye": LEVEL_VIEW.eye, "look_at": LEVEL_VIEW.look_at}
        tracks = [
            Track("camera", 0, name, Keys([0, 1], [start, start - step])) for name, start in keys.items()
        ]
        return scene.with_document(scene.current_document().with_clips([Clip("pan", tracks)]))
    if how == "object":
        return with_rig(scene, [track(CARRIER, "translation", (0, 0, 0), step)], {}, carried=[0])
    tracks = [track(TIP, "translation", (0, 0, 0), step / WIDTH), track(BASE, "weights", (0,), (1,))]
    return with_rig(scene, tracks, {0: deformer_of(QUAD, np.ones(4), [step / WIDTH] * 4)})


@pytest.mark.parametrize("how", ["object", "deformation", "camera"])
def test_a_sliding_card_blurs_to_the_profile_of_arithmetic(how):
    # A point glows for as long as it lies between the card's edges.
    x = (np.arange(32 * 64) + 0.5) / (32 * 64) - 0.5
    enters, leaves = (np.clip((x + 0.375 - edge) / SPEED, 0, SHUTTER) for edge in (WIDTH, 0))
    expected = ((leaves - enters) / SHUTTER).reshape(32, 64).mean(axis=1)
    renderer = Renderer(sliding_card(how).at(0, shutter=SHUTTER))
    renderer.render()
    assert np.abs(renderer.image().mean(axis=(0, 2)) - expected).max() < 0.02 * expected.max()

    # The means of the AOVs are blurred too. Picking shows the moment at which the shutter opens.
    assert np.abs(renderer.aovs()["alpha"].mean(axis=0) - expected).max() < 0.04
    assert renderer.probe(0.25, 0.5) and not renderer.probe(0.6, 0.5)


def test_a_card_that_vanishes_in_the_open_shutter_is_dimmed_by_as_much():
    still = sliding_card("camera").at_rest()
    (card,) = still.document.tree.objects
    vanishing = Track("node", card, "visible", Keys([0, 1], [1, 0], "step"))
    scene = still.with_document(still.document.with_clips([Clip("gone", [vanishing], duration=2)]))
    assert render(scene.at(0.75, shutter=1), spp=8).max() == pytest.approx(0.25)


def swinging_glass():
    glass = SceneObject(CUBE, Material.glass((1, 1, 1)), placement((0, 0, 1), 0.6))
    lamp = PointLight(position=(1, 1, 3), intensity=9)
    settings = RenderSettings(resolution=(16, 16), spp=6, depth=4, wave_size=4096)
    scene = scene_of(SceneObject(QUAD, GREY), glass, lights=[lamp], settings=settings)
    deformer = deformer_of(CUBE, CUBE.positions[:, 1] + 0.5)
    return with_rig(scene, [track(TIP, "angles", (0, 0, 0), (0, 40, 30))], {1: deformer})


def test_deformed_glass_casts_the_caustic_of_the_still_scene():
    posed = swinging_glass().at(0.7)
    images = [render(scene, spp=96) for scene in (posed, as_still(posed))]
    unlit = render(posed, spp=96, caustics=False)
    assert (images[0] - unlit).mean() == pytest.approx((images[1] - unlit).mean(), rel=0.1)
    assert (images[0] - unlit).mean() > 0.03 * unlit.mean()


@pytest.mark.parametrize("what", ["glass", "lamp"])
def test_a_caustic_that_begins_in_the_open_shutter_is_dimmed_by_as_much(what):
    still = as_still(swinging_glass().at(0.7))
    document = still.current_document()
    keys = Keys([0, 1], [0, 1], "step")
    coming = {
        "glass": Track("node", document.tree.objects[1], "visible", keys),
        "lamp": Track("light", document.tree.lights[0], "brightness", keys),
    }
    scene = still.with_document(document.with_clips([Clip("coming", [coming[what]], duration=2)]))
    blurred, whole = (
        render(each, spp=128).mean() - render(each, spp=128, caustics=False).mean()
        for each in (scene.at(0.75, shutter=1), still)
    )
    assert blurred == pytest.approx(0.75 * whole, rel=0.1)


def test_a_changing_view_gets_photons_when_a_lamp_fades_in():
    still = as_still(swinging_glass().at(0.7))
    behind_the_wall = SceneObject(QUAD, Material.emitter((1, 1, 1)), placement((0, 0, -1), 0.1))
    document = replace(still, objects=(*still.objects, behind_the_wall)).current_document()
    fading = Track("light", document.tree.lights[0], "brightness", Keys([0, 1], [0, 1]))
    scene = still.with_document(document.with_clips([Clip("fading", [fading])]))
    renderer = Renderer(scene.at(0))
    assert not renderer.caustics.latest_plan().count
    renderer.update(scene=scene.at(0.1))
    assert renderer.caustics.latest_plan().count


def test_parts_of_a_blurred_frame_add_up_to_the_single_run():
    scene = swinging_glass().at(0.2, shutter=0.6)
    whole = Renderer(scene)
    whole.render()
    assert whole.stats().photons_per_sample

    # As workers do it: with a copy of the scene, and in any order.
    worker = Renderer(pickle.loads(pickle.dumps(scene)))
    late, early = (worker.checkpoint_of(range(256 * first, 256 * last)) for first, last in ((3, 5), (0, 3)))
    resumed = Renderer(scene)
    resumed.resume_from(joined(early, late))
    while not resumed.done:
        resumed.step(0.5)
        resumed.probe(0.5, 0.5)
    np.testing.assert_allclose(resumed.image(), whole.image(), rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("other", [(0.0, 0.25), (0.0, 0.0), (-0.1, 0.5)])
def test_a_frame_of_another_time_or_shutter_is_refused(other):
    scene = sliding_card("object")
    renderer = Renderer(scene.at(0, shutter=0.5))
    renderer.step(1)
    checkpoint = renderer.checkpoint()
    renderer.update(scene=scene.at(other[0], shutter=other[1]))
    assert renderer.samples == 0
    with pytest.raises(SceneError, match="different time or shutter"):
        renderer.resume_from(checkpoint)


# The real-time picture.


def test_motion_vectors_lead_to_where_a_deformed_point_was(monkeypatch):
    """The quad stretches from its left edge, and is carried upwards as well."""
    scene = scene_of(SceneObject(QUAD, GREY), camera=LEVEL_VIEW, environment=Environment((1, 1, 1)))
    tracks = [
        track(TIP, "translation", (0, 0, 0), (2, 0, 0)),
        track(CARRIER, "translation", (0, 0, 0), (0, 1, 0)),
    ]
    scene = with_rig(scene, tracks, {0: deformer_of(QUAD, (QUAD.positions[:, 0] + 1) / 2)}, carried=[0])
    renderer = Renderer(scene.at(0.1), RenderSettings(resolution=(8, 8), antialias=False))
    renderer.realtime.advance(Quality((8, 8), is_neural=False))

    motions = []
    monkeypatch.setattr(renderer.realtime._pipeline, "resolve", lambda *given: motions.append(given[2]))
    renderer.update(scene=scene.at(0.3))
    renderer.realtime.advance(Quality((8, 8), is_neural=False))
    x = (np.arange(8) + 0.5) / 8 - 0.5
    expected = (x + 1) * (1.1 / 1.3 - 1)
    np.testing.assert_allclose(
        motions[0].shifts.to_numpy().reshape(8, 8, 3)[3], np.c_[expected, 0 * x, 0 * x], atol=1e-5
    )
    assert motions[0].moves.to_numpy()["offset"][0] == pytest.approx((0, -0.2, 0), abs=1e-6)
