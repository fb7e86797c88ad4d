"""Following a small edit gives the image of a fresh start, and redoes only what has changed."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, SceneError
from core.budget.plan import MemoryPlan
from core.device.array import allocated_bytes
from core.device.optix import accel
from core.errors import OutOfDeviceMemoryError
from core.integrator.tracing import software_trees
from core.scene import DirectionalLight, PointLight, SceneObject, SpotLight
from core.scene.change import Change
from core.scene.transforms import euler_rotation
from core.upload import attributes, objects, shapes
from tests.crowd import MIRROR, crowd
from tests.stage import GREY, QUAD, placement, relative_difference, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

BUMPY, WALL, BALL, CUT_OUT, LAMP = 0, 3, 5, 7, 12
ELSEWHERE = placement((0.4, -0.3, 2.5), 1.5, euler_rotation((10, 20, 30)) @ MIRROR)


@pytest.mark.parametrize("instancing", ["always", "never"])
@pytest.mark.parametrize("which", [[BUMPY], [WALL], [BALL], [LAMP], [LAMP + 1, CUT_OUT, BALL, WALL]], ids=str)
def test_a_move_gives_the_image_of_a_fresh_start(instancing, which, monkeypatch):
    scene = crowd(instancing)
    moved = scene.moved({index: placement((0.5 * n, 0, -n)) @ ELSEWHERE for n, index in enumerate(which)})
    expected, renderer = render(moved), Renderer(scene)
    renderer.render()
    before = renderer.image()

    monkeypatch.delattr(objects.UploadedObjects, "__init__")  # Nothing is uploaded afresh.
    for wanted, image in ((moved, expected), (scene, before)):
        renderer.update(scene=wanted)
        assert renderer.samples == 0
        renderer.render()
        assert relative_difference(renderer.image(), image) < 1e-5
    assert relative_difference(before, expected) > 0.02


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_adding_and_deleting_upload_only_what_is_new(instancing, monkeypatch):
    scene = crowd(instancing)
    new = replace(scene.objects[BUMPY], shape=replace(scene.objects[BUMPY].shape), transform=ELSEWHERE)
    added = replace(scene, objects=(*scene.objects, new))
    deleted = replace(scene, objects=added.objects[2:LAMP] + added.objects[LAMP + 1 :])
    images = {edited: render(edited) for edited in (added, deleted)}
    renderer = Renderer(scene, replace(scene.settings, tracer="software"))

    baked, bake = [], shapes.bake
    monkeypatch.setattr(shapes, "bake", lambda meshes, *rest: (baked.extend(meshes), bake(meshes, *rest)))
    made, values = [], attributes._values
    monkeypatch.setattr(attributes, "_values", lambda *block: made.append(block[0]) or values(*block))
    trees = list(renderer._resources.device_scene.tracer.mesh_trees.values())
    for edited, image in images.items():
        renderer.update(scene=edited)
        renderer.render()
        assert relative_difference(renderer.image(), image) < 1e-5
        if edited is added:
            assert baked == [new.shape]
            kept = renderer._resources.device_scene.tracer.mesh_trees.values()
            assert list(map(id, kept)) == list(map(id, trees))
    assert set(made) == {new.shape}
    assert instancing == "always" or baked == [new.shape]  # A mesh that is left with one use is baked.


def repainted(scene, which, **changes):
    material = replace(scene.objects[which[0]].material, **changes)
    return changed(scene, which, material=material)


def changed(scene, which, **changes):
    parts = (replace(o, **changes) if index in which else o for index, o in enumerate(scene.objects))
    return replace(scene, objects=tuple(parts))


def relit(scene, **changes):
    return replace(scene, lights=(replace(scene.lights[0], **changes), *scene.lights[1:]))


EDITS = {
    "all users of a material": lambda scene: repainted(scene, [WALL, BALL], base_color=(0.9, 0.1, 0.1)),
    "one of them": lambda scene: repainted(scene, [WALL], base_color=(0.9, 0.1, 0.1)),
    "a textured instance": lambda scene: repainted(scene, [BUMPY, 1], base_color=(0.0, 0.1, 0.9)),
    "emission": lambda scene: repainted(scene, [LAMP, LAMP + 1], emission=(0.0, 30.0, 0.0)),
    "a group": lambda scene: changed(scene, [LAMP - 2, LAMP], light_group=7),
    "a mask": lambda scene: changed(scene, [WALL], light_mask=1),
    "a lamp": lambda scene: relit(scene, position=(1.0, 1.0, 1.0), intensity=(9.0, 0.0, 0.0), group=1),
}


@pytest.mark.parametrize("instancing", ["always", "never"])
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_and_its_undoing_give_the_images_of_a_fresh_start(instancing, name, monkeypatch):
    lights = PointLight(position=(0, 0, 3), intensity=(2, 2, 2)), DirectionalLight(irradiance=(1, 1, 1))
    scene = replace(crowd(instancing), lights=lights)
    edited = EDITS[name](scene)
    images, renderer = {edited: render(edited), scene: render(scene)}, Renderer(scene)
    assert relative_difference(*images.values()) > 2e-3

    monkeypatch.delattr(objects.UploadedObjects, "__init__")
    for wanted, image in images.items():
        renderer.update(scene=wanted)
        renderer.render()
        assert relative_difference(renderer.image(), image) < 1e-5


def test_a_bulb_follows_its_light(monkeypatch):
    scene = scene_of(
        SceneObject(QUAD, GREY), lights=(PointLight(position=(0, 0, 1), intensity=(1, 1, 1), radius=0.1),)
    )
    edited = relit(scene, position=(0.3, 0.0, 0.5), radius=0.2, intensity=(3.0, 1.0, 1.0))
    settings = RenderSettings(resolution=(24, 24), spp=4)
    expected, renderer = render(replace(edited, settings=settings)), Renderer(scene, settings)
    monkeypatch.delattr(objects.UploadedObjects, "__init__")
    renderer.update(scene=edited)
    renderer.render()
    assert relative_difference(renderer.image(), expected) < 1e-5


@pytest.mark.parametrize("kind", [PointLight, SpotLight])
def test_a_bulb_that_was_loaded_dark_can_be_turned_up(kind, monkeypatch):
    light = kind(position=(0, 0.3, 0.5), intensity=(0, 0, 0), radius=0.1)
    settings = RenderSettings(resolution=(24, 24), spp=4)
    dark = scene_of(SceneObject(QUAD, GREY), lights=(light,), settings=settings)
    lit = relit(dark, intensity=(3.0, 1.0, 1.0))
    expected, renderer = render(lit), Renderer(dark)
    renderer.render()
    assert expected.any() and not renderer.image().any()

    monkeypatch.delattr(objects.UploadedObjects, "__init__")
    renderer.update(scene=lit)
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), expected)


def test_editing_all_users_of_a_material_builds_no_tree_and_uploads_no_image(monkeypatch):
    renderer = Renderer(crowd("always"))
    before = allocated_bytes()
    monkeypatch.delattr(software_trees, "build_bvh")
    monkeypatch.setattr(np, "ascontiguousarray", _refusing_images(np.ascontiguousarray))
    renderer.update(scene=repainted(renderer.scene, [0, 1, 2, 4], roughness=0.9))
    assert allocated_bytes() <= before


LABEL_EDITS = {
    "one user of a material": EDITS["one of them"],
    "a textured instance": EDITS["a textured instance"],
    "a group": EDITS["a group"],
    "a bulb's colour": lambda scene: relit(scene, intensity=(9.0, 0.0, 0.0)),
    "a sun beside a bulb": lambda scene: replace(
        scene, lights=(scene.lights[0], DirectionalLight(irradiance=(3, 0, 0)))
    ),
    "a copy of a transform": lambda scene: scene.moved({WALL: scene.objects[WALL].transform.copy()}),
}


@pytest.mark.parametrize("name", LABEL_EDITS)
def test_an_edit_that_moves_nothing_builds_no_tree(name, monkeypatch):
    bulb = PointLight(position=(0, 0, 3), intensity=(2, 2, 2), radius=0.1)
    scene = replace(crowd("always"), lights=(bulb, DirectionalLight(irradiance=(1, 1, 1))))
    edited = LABEL_EDITS[name](scene)
    expected = render(edited)
    renderer = Renderer(scene)
    monkeypatch.delattr(software_trees, "build_bvh")
    renderer.update(scene=edited)
    renderer.render()
    assert relative_difference(renderer.image(), expected) < 1e-5


def _refusing_images(function):
    def checked(array, *more):
        assert np.ndim(array) < 3
        return function(array, *more)

    return checked


def test_a_move_builds_the_worlds_tree_alone(monkeypatch):
    scene, built = crowd("always"), []
    renderer = Renderer(scene, replace(scene.settings, tracer="software"))
    build = software_trees.build_bvh
    monkeypatch.setattr(
        software_trees, "build_bvh", lambda members, *more: built.append(members) or build(members, *more)
    )
    renderer.update(scene=renderer.scene.moved({BUMPY: ELSEWHERE}))
    assert [(members.primitives, members.instances) for members in built] == [(13, 16)]


@pytest.mark.parametrize("memory", [0, 64], ids=["alone", "with a new budget"])
def test_an_instance_is_baked_while_it_is_sheared_too_much(memory):
    scene = crowd("always")
    shear = np.diag([1, 1e-4, 1]) @ euler_rotation((0, 0, 45))
    sheared = scene.moved({BUMPY: placement(linear=shear)})
    settings = replace(scene.settings, memory=memory)

    plan = MemoryPlan(scene, scene.settings).after(Change(scene, sheared, scene.settings, settings))
    assert plan.contents.storage.baked.tolist() == [BUMPY, WALL]
    plan = plan.after(Change(sheared, scene, settings, scene.settings))
    assert plan.contents.storage.baked.tolist() == [WALL]


@pytest.mark.parametrize("instancing", ["always", "never"])
def test_a_move_that_fails_leaves_the_scene_whole(instancing, monkeypatch):
    def no_room(*_):
        raise OutOfDeviceMemoryError("no room")

    scene = crowd(instancing)
    renderer = Renderer(scene)
    renderer.step(2)
    with pytest.raises(SceneError, match="from the origin"):
        renderer.update(scene=scene.moved({BUMPY: placement((1e11, 0, 0))}))
    with monkeypatch.context() as patch:
        patch.setattr(software_trees, "build_bvh", no_room)
        patch.setattr(accel, "over_instances", no_room)
        with pytest.raises(OutOfDeviceMemoryError):
            renderer.update(scene=scene.moved(dict.fromkeys((BUMPY, WALL, BALL, LAMP), ELSEWHERE)))
    assert (renderer.scene, renderer.samples) == (scene, 2)
    renderer.update(settings=replace(scene.settings, bvh="lbvh"))
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), render(scene))
