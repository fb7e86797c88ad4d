"""OptiX against the software tree, on a card that has it. `pytest --tracer optix` gives it all the rest."""

from dataclasses import replace

import numpy as np
import pytest

from core import AreaLight, DeviceError, Renderer, load_scene
from core.device.array import allocated_bytes
from core.device.optix.abi import context
from core.device.optix.pipeline import Pipeline
from core.errors import OptixError
from core.render.tracers import verdict
from core.scene import (
    CUBE,
    SPHERE,
    Camera,
    DirectionalLight,
    Environment,
    Material,
    Medium,
    PointLight,
    SceneObject,
)
from core.scene.document import assembling
from scenes import load_built_in
from tests.animation.rigged import CARRIER, TIP, deformer_of, track, with_rig
from tests.crowd import MIRROR, crowd
from tests.guiding.hurried import FIRST_GUIDED, hurry
from tests.stage import DATA, GREY, QUAD, placement, relative_difference, render, scene_of
from ui.editing.edits import with_objects_changed

pytestmark = pytest.mark.slow

SMALL = {"resolution": (64, 56), "spp": 8}
WHITE = (1, 1, 1)
SKY = Environment(WHITE)
RED, BLUE = Material(emission=(1, 0, 0)), Material(emission=(0, 0, 1))
VEIL = replace(GREY, alpha_mode="blend", opacity=0.5)


@pytest.fixture(autouse=True)
def optix(device):
    try:
        context()
    except DeviceError as error:
        pytest.skip(str(error))


def renderer_of(scene, tracer, **settings):
    return Renderer(scene, replace(scene.settings, **SMALL, **settings, tracer=tracer))


def finished(renderer):
    renderer.render()
    return renderer.image()


def assert_tracers_agree(scene, **settings):
    optix, software = (render(scene, **SMALL, **settings, tracer=name) for name in ("optix", "software"))
    assert relative_difference(optix, software) < 1e-3


@pytest.mark.parametrize("instancing", ["always", "never"])
@pytest.mark.parametrize("culls", [False, True])
def test_textured_alpha_and_back_faces_on_mirrored_and_sheared_meshes(instancing, culls):
    assert_tracers_agree(crowd(instancing), cull_back_faces=culls)


def test_both_sides_of_a_veiled_sphere():
    assert_tracers_agree(scene_of(SceneObject(SPHERE, VEIL, placement(scale=1.5)), environment=SKY))


def test_light_through_panes_and_from_a_bulb():
    pane = replace(Material.glass((0.9, 0.5, 0.3)), thin_walled=True)
    objects = SceneObject(QUAD, GREY), SceneObject(QUAD, pane, placement((0.6, 0, 0.5), 0.7))
    bulb = PointLight(position=(0.3, 0.3, 1), intensity=(3, 3, 3), radius=0.1)
    assert_tracers_agree(scene_of(*objects, lights=(bulb,)))


def test_no_ray_leaks_through_a_wall_that_a_medium_lies_against():
    fog = SceneObject(CUBE, Material.volume(Medium(sigma_s=(0.3, 0.3, 0.3))), placement((0, 0, -0.5)))
    assert_tracers_agree(scene_of(fog, SceneObject(QUAD, GREY, placement(scale=0.4)), environment=SKY))


def test_photons_start_on_a_level_mirror():
    level = placement(scale=5, linear=[(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    objects = SceneObject(QUAD, Material.metal(WHITE, 0), level), SceneObject(QUAD, GREY)
    sun = DirectionalLight(irradiance=(3, 3, 3), direction=(0.3, -1, -1))
    scene = scene_of(*objects, lights=(sun,), camera=Camera(eye=(0, 0.5, 2), look_at=(0, 0.5, 0), fov_y=20))
    assert render(scene, **SMALL).mean() > 1.1 * render(scene, **SMALL, caustics=False).mean()
    assert_tracers_agree(scene)


def test_photons_have_the_same_plan():
    optix, software = (renderer_of(load_built_in("pool"), tracer) for tracer in ("optix", "software"))
    np.testing.assert_array_equal(
        *(each.caustics.latest_plan().emission.places for each in (optix, software))
    )


@pytest.mark.parametrize("shape", [QUAD, SPHERE], ids=["mesh", "sphere"])
@pytest.mark.parametrize("instancing", ["always", "never"])
def test_of_twins_the_first_is_seen(shape, instancing):
    scene = scene_of(SceneObject(shape, RED), *[SceneObject(shape, BLUE)] * 9)
    image = render(scene, **SMALL, depth=1, instancing=instancing, tracer="optix")
    assert image[28, 32].tolist() == [1, 0, 0]
    assert not image[..., 2].any()


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_it_follows_moves_materials_and_new_objects(instancing):
    scene = crowd(instancing)
    renderer = renderer_of(scene, "optix")
    objects = list(scene.objects)
    for index, edit in [
        (0, {"transform": placement((0, 0, 2))}),
        (5, {"transform": placement((1, 1, 2))}),
        (3, {"material": VEIL}),  # Its hints are stale from here on.
        (5, {"material": VEIL}),
        (7, {"shape": CUBE}),
    ]:
        objects[index] = replace(objects[index], **edit)
        scene = replace(scene, objects=tuple(objects))
        renderer.update(scene=scene)
        assert relative_difference(finished(renderer), render(scene, **SMALL, tracer="software")) < 1e-3


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_an_animation_keeps_the_trees_of_still_triangles(instancing):
    scene = crowd(instancing)
    mesh = scene.objects[7].shape
    bending = {7: deformer_of(mesh, mesh.positions[:, 0])}
    scene = with_rig(scene, [track(TIP, "angles", (0, 0, 0), (20, 50, 10))], bending)
    renderer = renderer_of(scene.at(0.1), "optix")
    before = renderer._resources.device_scene.tracer.trees.baked
    renderer.update(scene=scene.at(0.8))
    after = renderer._resources.device_scene.tracer.trees.baked
    assert [len(span) for span in after if after[span] is not before[span]] == [len(mesh.triangles)]
    assert relative_difference(finished(renderer), render(scene.at(0.8), **SMALL, tracer="software")) < 1e-3


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_it_follows_cut_outs_that_are_copied_moved_hidden_and_deleted(instancing):
    scene = crowd(instancing)
    document = scene.current_document()
    solid, cut_out = document.tree.objects[0], document.tree.objects[7]
    twinned, (copy,) = assembling.duplicated(document, [cut_out])
    apart = assembling.moved(twinned, [copy], placement((0.3, 0.2, 1), linear=MIRROR))
    opaque = with_objects_changed(apart, [copy], material=GREY)
    holed = with_objects_changed(opaque, [solid, copy], material=document.placed[cut_out].material)
    hidden = assembling.with_visibility(holed, [solid], False)  # All later objects get other indices.
    renderer = renderer_of(scene, "optix")
    for edited in (twinned, apart, opaque, holed, hidden, hidden.without([cut_out]), document):
        renderer.update(scene=(scene := scene.with_document(edited)))
        assert relative_difference(finished(renderer), render(scene, **SMALL, tracer="software")) < 1e-3


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_a_catcher_sees_past_opaque_objects_and_a_hidden_softbox(instancing):
    scene = crowd(instancing)
    document = scene.current_document()
    document = with_objects_changed(document, [document.tree.objects[3]], shadow_catcher=True)
    softbox = AreaLight(position=(1, 1, 4), direction=(0, 0, -1), intensity=9)
    scene = replace(scene.with_document(document), lights=[softbox])
    optix, software = (renderer_of(scene, name, transparent=True) for name in ("optix", "software"))
    assert relative_difference(finished(optix), finished(software)) < 1e-3
    assert 0.1 < software.film.alpha().mean() < 0.9
    assert relative_difference(optix.film.alpha(), software.film.alpha()) < 1e-3


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_cut_outs_that_bend_and_slide_are_blurred_alike(instancing):
    scene = crowd(instancing)
    mesh = scene.objects[7].shape
    tracks = [
        track(TIP, "angles", (0, 0, 0), (20, 50, 10)),
        track(CARRIER, "translation", (0, 0, 0), (1, 0, 1)),
    ]
    scene = with_rig(scene, tracks, {7: deformer_of(mesh, mesh.positions[:, 0])}, carried=(5, 8))
    assert_tracers_agree(scene.at(0.2, shutter=0.6))


def test_guided_samples_are_the_same(monkeypatch):
    hurry(monkeypatch)
    assert_tracers_agree(crowd("always"), guiding=True, first_sample=FIRST_GUIDED)


def test_an_empty_scene_shows_its_sky():
    np.testing.assert_allclose(render(scene_of(environment=SKY), **SMALL, tracer="optix"), 1, rtol=1e-5)


@pytest.mark.parametrize("tracers", [("optix", "software"), ("software", "optix")], ids=" then ".join)
def test_a_render_goes_on_with_the_other_tracer(tracers, tmp_path):
    box = load_scene(DATA / "box.json")
    begun, resumed = (renderer_of(box, tracer) for tracer in tracers)
    begun.step(3)
    begun.save(tmp_path / "begun.exr")
    resumed.resume(tmp_path / "begun.exr")
    begun.update(settings=resumed.settings)
    for renderer in (begun, resumed):
        assert (renderer.samples, renderer.stats().tracer) == (3, tracers[1])
        assert relative_difference(finished(renderer), render(box, **SMALL, tracer="software")) < 1e-3


def test_a_software_tree_is_built_only_once_its_costs_are_viewed():
    def costs(renderer):
        renderer.passes.show("traversal cost", renderer.passes.legend, frozenset())
        renderer.passes.allocate()
        renderer.render()
        while not renderer.passes.done:
            renderer.passes.step()
        return renderer.passes.paint().to_numpy().view(np.uint8).astype(float)

    optix, software = (renderer_of(crowd("always"), name, guiding=False) for name in ("optix", "software"))
    assert optix._resources.device_scene.tracer.software is None
    assert relative_difference(costs(optix), costs(software)) < 1e-3


def test_switching_back_frees_all_that_it_took():
    renderer = renderer_of(crowd("always"), "software")
    sizes = []
    for tracer in ("optix", "software") * 2:
        renderer.update(settings=replace(renderer.settings, tracer=tracer))
        sizes.append(allocated_bytes())
    assert sizes[:2] == sizes[2:]


def test_after_a_win_a_render_goes_on_through_a_rest_and_a_failure(monkeypatch, tmp_path):
    def fail(*_):
        raise OptixError("launch failed")

    monkeypatch.setattr(verdict, "CLEAR_GAIN", 0)  # It wins on any card.
    monkeypatch.setattr(verdict, "code_folder", lambda: tmp_path)
    scene = crowd("always")
    renderer = renderer_of(scene, "auto", guiding=False)
    renderer.step(1)
    renderer.trial.run()
    for _ in range(2):
        renderer.step(2)
        renderer.rest()
    assert renderer.stats().tracer == "optix"

    monkeypatch.setattr(Pipeline, "launch", fail)
    expected = render(scene, **SMALL, guiding=False, tracer="software")
    assert relative_difference(finished(renderer), expected) < 1e-3
    assert renderer.stats().tracer == "software"


def test_the_trial_finds_that_the_two_agree():
    renderer = renderer_of(crowd("always"), "auto")
    verdict = renderer.trial.run()
    assert not verdict.fault
    assert renderer.stats().tracer == ("optix" if verdict.is_for_optix else "software")
