"""All features in one scene, under random combinations of all settings, edits and times."""

import random
from dataclasses import replace

import numpy as np
import pytest

from core import AreaLight, DeviceError, Renderer, RenderSettings, Studio
from core.device.optix.abi import context
from core.formats.lenses import find_lens
from core.render.sample_schedulers.adaptive import MIN_SAMPLES
from core.scene import CUBE, SPHERE, DensityGrid, DirectionalLight, Material, Medium, PointLight, SceneObject
from core.scene.animation import Clip, Keys, Track
from core.scene.document import Node, assembling
from core.scene.environment import Environment, EnvironmentMap
from core.scene.features import SceneFeatures
from core.scene.instancing import shared_meshes
from core.settings import SETTINGS
from tests.animation.rigged import CARRIER, TIP, deformer_of, track, with_rig
from tests.crowd import crowd
from tests.guiding.hurried import FIRST_GUIDED, hurry
from tests.stage import DATA, QUAD, assert_same_picture, placement
from ui.editing.edits import with_objects_changed
from ui.job.staging import on_floor

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]

NUMBERS = {
    "resolution": [(1, 1), (13, 9), (3, 40), (33, 2)],
    "spp": [1, 3, 20],
    "first_sample": [0, 5, 2**30],
    "noise_threshold": [0.0, 0.0, 0.1],
    "depth": [1, 2, 5, 40],
    "glass_depth": [0, 1, 32],
    "seed": [0, 7, 2**32 - 1],
    "clamp": [0.0, 0.5],
    "wave_size": [37, 2**24],
    "memory": [0, 1000],
    "background": ["", "", "#336699"],
    "exposure": [0.0, 1.0, 1e12],
    "stops": [-32.0, 0.0, 32.0],
    "white_balance": [0.0, 3200.0],
    "tint": [-150.0, 0.0, 150.0],
}
INSTANCED = {"instancing": ["always"], "cull_back_faces": [False], "bvh": SETTINGS["bvh"].choices[:-1]}
STAGED = INSTANCED | {"scheduler": ["persistent", "wavefront"]}
INLINED = INSTANCED | {"scheduler": ["megakernel"]}
# Each kind has kernels of its own, which for this scene take minutes to compile. A CPU tests just the first.
# Photons, a guide and culling each make another megakernel, and no test may need more than one.
KINDS = {
    "instanced": STAGED,
    "baked": {"instancing": ["auto", "never"], "cull_back_faces": [True], "scheduler": ["wavefront"]},
    "megakernel": INLINED | {"caustics": [False]},
    "megakernel with photons": INLINED | {"caustics": [True]},
    "optix": STAGED | {"tracer": ["software", "optix", "optix"], "memory": [0]},
}
CELL_BIAS = 0.003
UNBIASED = (
    *("nee", "roulette", "env_nee", "env_compensation", "light_picking", "sampler", "pupil_sampling"),
    *("sort", "sort_key", "compact", "scheduler", "bvh"),
)
BUMPY, WALL, BALL, LAMP, SMOKE, PRISM = 0, 3, 5, 12, 18, 19  # Some of the objects.


def everything():
    """Instances with alpha and links, among media, glass and wax. No light has a size of zero."""
    rng, white, scene = np.random.default_rng(0), (1, 1, 1), crowd("always")
    smoke = Medium(sigma_s=(0.6, 0.5, 0.4), emission=(0.1, 0, 0), grid=DensityGrid(rng.random((3, 3, 3))))
    velvet = Material(clearcoat=1, clearcoat_roughness=0.3, sheen_color=(0.5, 0, 0), diffuse_transmission=0.5)
    more = (
        SceneObject(CUBE, Material.volume(smoke), placement((-1, -1, 0.5), 2.5)),
        SceneObject(SPHERE, replace(Material.glass(white), dispersion=2), placement((1.3, 1, 2))),
        SceneObject(QUAD, replace(Material.glass(white), thin_walled=True), placement((1, -1, 2.5))),
        SceneObject(SPHERE, Material.wax((0.8, 0.6, 0.4), (0.3, 0.2, 0.1)), placement((-1, 1.2, 2))),
        SceneObject(QUAD, velvet, placement((0, -1, 1.5), 0.5)),
    )
    return replace(
        scene,
        objects=scene.objects + more,
        lights=(
            PointLight(position=(3, 2, 3), intensity=(6, 6, 6), radius=1, group=1),
            DirectionalLight(irradiance=(0.5, 0.4, 0.3), direction=(1, -1, -1), angle=50),
            AreaLight(position=(-3, 2, 2), direction=(1, -1, -1), size=(2, 1), intensity=1, visible=True),
        ),
        environment=Environment(EnvironmentMap(rng.random((4, 8, 3)) ** 3)),
        medium=Medium(sigma_a=(0.01, 0.01, 0.02), sigma_s=(0.02, 0.02, 0.02), g=0.5),
    )


def animated(scene):
    """Two dishes bend, the smoke and the prism are carried, the softbox swings, and a ball blinks."""
    mesh = scene.objects[BUMPY].shape
    bending = deformer_of(mesh, mesh.positions[:, 0])
    tracks = [
        track(TIP, "angles", (0, 0, 0), (20, 50, 10)),
        track(CARRIER, "translation", (0, 0, 0), (0, 1, 0)),
    ]
    document = with_rig(scene, tracks, {BUMPY: bending, LAMP: bending}, carried=(SMOKE, PRISM)).document
    keyed = [
        Track("light", document.tree.lights[-1], "position", Keys([0, 1], [(-3, 2, 2), (-2, 3, 3)])),
        Track("node", document.tree.objects[BALL], "visible", Keys([0, 0.5, 0.75], [1, 0, 1], "step")),
    ]
    return scene.with_document(document.with_clips([Clip("keys", keyed)]))


SCENE = animated(everything())
CAMERAS = (
    SCENE.camera,
    replace(SCENE.camera, lens="thin", aperture=0.2, blades=5),
    replace(SCENE.camera, view_height=5),
    SCENE.camera.with_lens(find_lens("double-gauss", DATA)),
)


def drawn(rng, kind, names=SETTINGS):
    def values(name):
        is_switch = isinstance(getattr(RenderSettings, name), bool)
        if name == "tracer":  # `pytest --tracer` chooses it.
            return [RenderSettings.tracer]
        return [False, True] if is_switch else SETTINGS[name].choices or NUMBERS[name]

    return {name: rng.choice(KINDS[kind].get(name) or values(name)) for name in names}


def drawn_scene(rng, kind):
    """Give the scene with some edits, perhaps in the studio, and at rest, at a time or blurred."""
    ids = SCENE.document.tree.objects
    dish = [rng.choice(ids[BALL + 1 : SMOKE])]
    edits = [
        lambda document: with_objects_changed(document, [ids[WALL]], shadow_catcher=True),
        lambda document: with_objects_changed(document, dish, material=Material.metal((1, 1, 1), 0)),
        lambda document: assembling.moved(document, dish, placement((0.5, 0, 1))),
        lambda document: assembling.duplicated(document, [ids[BUMPY]])[0],
        lambda document: document.without(dish),
    ]
    if "megakernel" not in kind:  # Camera rays cull a light that they do not see.
        disc = AreaLight(position=(0, 1, 3), direction=(0, 0, -1), shape="disc", intensity=2, group=1)
        edits.append(lambda document: document.with_nodes([Node("disc", disc)]))
    document = SCENE.document
    for edit in edits:
        document = edit(document) if rng.random() < 1 / 3 else document

    scene = SCENE.with_document(document).seen_by(rng.choice(CAMERAS))
    if rng.random() < 1 / 4:
        scene, _ = on_floor(replace(scene, environment=Environment(Studio())))
    return rng.choice([scene, scene.at(rng.random()), scene.at(rng.random(), shutter=0.4)])


@pytest.fixture
def kind(request, arch, device):
    if arch == "cpu" and request.param != "instanced":
        pytest.skip("it compiles for minutes")
    if request.param == "optix":
        try:
            context()
        except DeviceError as error:
            pytest.skip(str(error))
    return request.param


def of_kinds(*kinds):
    return pytest.mark.parametrize("kind", kinds, indirect=True)


def assert_finite_and_resumable(renderer, scene, settings, path):
    """Whatever a renderer has shown before, it must come to the image of a new one that resumes."""
    renderer.update(scene=scene, settings=settings)
    renderer.restart()
    while not renderer.progress:
        renderer.step(1)
    renderer.save(path)
    assert renderer.preview().shape == (*settings.resolution[::-1], 4)
    renderer.render()
    image = renderer.image()
    assert renderer.stats().non_finite_samples == 0, settings
    assert np.isfinite(image).all() and image.min() >= 0, settings
    assert not settings.denoise or np.isfinite(renderer.denoised_image()).all(), settings
    assert renderer.display_image().shape == (*settings.resolution[::-1], 4)

    resumed = Renderer(scene, settings)
    resumed.resume(path)
    resumed.render()
    if settings.is_adaptive:  # It chooses its pixels anew.
        counts = resumed.checkpoint().counts
        assert min(MIN_SAMPLES, settings.spp) <= counts.min() <= counts.max() <= settings.spp, settings
        return
    # A catcher's colour is the difference of two sums, and has their rounding.
    rounding = 1e-7 + 1e-5 * renderer.checkpoint().color.max() * renderer.film.catches_shadows
    np.testing.assert_allclose(resumed.image(), image, rtol=1e-4, atol=rounding, err_msg=str(settings))


def test_the_scene_has_every_trait():
    assert all(vars(SceneFeatures.of(SCENE, shared_meshes(SCENE.objects, SCENE.settings))).values())


@of_kinds(*KINDS)
def test_any_settings_give_a_finite_image_that_resumes_to_the_single_run(kind, arch, tmp_path):
    rng = random.Random(kind)
    renderer = Renderer(SCENE, RenderSettings(**drawn(rng, kind)))
    for number in range(100 if arch == "cuda" else 20):
        settings = RenderSettings(**drawn(rng, kind))
        if settings.has_caustics:  # A pilot's photons would take thousands of the smallest waves.
            settings = replace(settings, wave_size=max(settings.wave_size, 601))
        assert_finite_and_resumable(renderer, drawn_scene(rng, kind), settings, tmp_path / f"{number}.exr")


@of_kinds("instanced", "baked", "megakernel")
def test_the_unbiased_switches_keep_the_mean_in_any_combination(kind, arch):
    usual = replace(SCENE.settings, resolution=(16, 16), depth=6, spp=4096 if arch == "cuda" else 32)
    rng = random.Random(kind)
    usual = replace(usual, **drawn(rng, kind, KINDS[kind]) | {"caustics": False})
    renderer = Renderer(SCENE.seen_by(CAMERAS[-1]), usual)

    def mean_and_error(switches):
        means = []
        for _ in range(16):
            renderer.update(settings=replace(usual, seed=rng.getrandbits(32), **switches))
            renderer.render()
            means.append(renderer.image().mean(dtype=float))
        return np.mean(means), np.std(means, ddof=1) / np.sqrt(len(means))

    expected, own_error = mean_and_error({})
    for _ in range(8 if arch == "cuda" else 5):
        switches = drawn(rng, kind, UNBIASED)
        mean, error = mean_and_error(switches)
        tolerance = 4 * np.hypot(error, own_error)
        assert tolerance < expected * (0.01 if arch == "cuda" else 0.08), "too noisy to show a bias"
        assert abs(mean - expected) < tolerance, switches

    # Photons are only consistent: their cells, which are large in so small an image, lose light at edges.
    if kind != "megakernel":  # The next test compares its photons with the wavefront's.
        mean, error = mean_and_error({"caustics": True})
        assert abs(mean - expected) < 4 * np.hypot(error, own_error) + CELL_BIAS * expected


@of_kinds("instanced", "baked", "megakernel with photons")
def test_guiding_keeps_the_mean_and_resumes_to_the_single_run(kind, arch, monkeypatch, tmp_path):
    if arch == "cpu":
        pytest.skip("it compiles for minutes")
    hurry(monkeypatch, rounds=(2**18,) * 3)
    monkeypatch.setattr(Renderer, "_compile", lambda _: None)  # It would compile an unguided megakernel too.
    usual = replace(SCENE.settings, resolution=(32, 32), depth=6, spp=2**14, first_sample=FIRST_GUIDED)
    usual = replace(usual, guiding=True, **drawn(random.Random(kind), kind, KINDS[kind]))
    renderer = Renderer(SCENE, replace(usual, guiding=False, scheduler="persistent"))
    renderer.render()
    unguided = renderer.image()

    renderer.update(settings=usual)
    while not renderer.progress:
        renderer.step(100)
    renderer.save(tmp_path / "begun.exr")
    renderer.render()
    assert renderer.stats().guiding_gain > 0
    assert_same_picture(renderer.image(), unguided, mean_percent=0.5, tile_percent=3)

    resumed = Renderer(SCENE, usual)
    resumed.resume(tmp_path / "begun.exr")
    resumed.render()
    np.testing.assert_allclose(resumed.image(), renderer.image(), rtol=1e-4)


@of_kinds("instanced")
def test_any_guided_render_is_finite_and_resumes_to_the_single_run(kind, arch, monkeypatch, tmp_path):
    """The images of the first test are too small to be worth any training."""
    if arch == "cpu":
        pytest.skip("it compiles for minutes")
    hurry(monkeypatch, rounds=(2**15,) * 2)
    rng = random.Random("guided")
    guided = {"guiding": True, "wave_size": 2**24}
    renderer = Renderer(SCENE, RenderSettings(**drawn(rng, kind) | guided))
    gains = []
    for number in range(40):
        settings = RenderSettings(**drawn(rng, kind) | guided | {"first_sample": rng.choice([0, 5])})
        assert_finite_and_resumable(renderer, drawn_scene(rng, kind), settings, tmp_path / f"{number}.exr")
        gains.append(renderer.stats().guiding_gain)
    assert np.count_nonzero(gains) >= 5
