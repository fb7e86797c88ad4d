"""Warming up: each rehearsal launches the kernels of one use of a renderer, on a tiny scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from core import Renderer, RenderSettings, Scene
from core.device import backend
from core.film.denoiser import why_unavailable
from core.render.passes.views import VIEWS
from core.render.preview import Quality
from core.scene import CUBE, SPHERE, AreaLight, Camera, Material, Medium, Mesh, SceneObject
from core.scene.deformation import Deformer, Pose
from core.scene.features import SceneFeatures
from core.settings import SETTINGS
from core.upload.deforming import compile_tangents


def example(features: SceneFeatures) -> Scene:
    """A tiny scene with just these features. It is smooth and glows, so it has photons too."""
    shape = replace(CUBE, colors=CUBE.positions[:, (0, 1, 2, 0)]) if features.textured else CUBE
    material = Material(
        clearcoat=float(features.layered),
        alpha_mode="blend" if features.alpha_tested else "opaque",
        transmission=float(features.tracks_interior),
        thin_walled=features.transparent_shadows,
        roughness=0.0,
        emission=(1.0, 1.0, 1.0),
        diffuse_transmission=float(features.translucent),
        subsurface=float(features.subsurface),
    )
    prism = replace(Material.glass((1.0, 1.0, 1.0)), dispersion=1.0)
    objects = [SceneObject(shape, material)] * (1 + features.instanced) + [
        SceneObject(SPHERE, prism)
    ] * features.dispersive
    return Scene(
        objects=tuple(objects),
        medium=Medium() if features.media else None,
        camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0)),
        settings=RenderSettings(resolution=(16, 16), spp=1, instancing="always", tracer="software"),
    )


def _schedule(scheduler: str, renderer: Renderer) -> None:
    """The film, and the real-time picture with each of its filters."""
    if scheduler == "megakernel":  # The real-time picture's first bounces are still traced in stages.
        renderer.update(settings=replace(renderer.settings, scheduler="persistent"))
    renderer.update(settings=replace(renderer.settings, scheduler=scheduler))
    for is_neural in (False, True):
        renderer.realtime.advance(Quality(renderer.settings.resolution, is_neural=is_neural))
    renderer.realtime.paint()
    if scheduler == "megakernel":  # The example has photons, and a scene without any has another megakernel.
        for caustics in (False, True):
            renderer.update(settings=replace(renderer.settings, caustics=caustics))
            if backend.driver().arch == "cuda":  # A CPU takes long to reach a guided sample.
                _guide(renderer)


def _pick(renderer: Renderer) -> None:
    """Adding an object, a click, and the outline of what it selects. A move needs no more kernels."""
    scene = renderer.scene
    first = scene.objects[0]
    renderer.update(
        scene=replace(scene, objects=(*scene.objects, replace(first, shape=replace(first.shape))))
    )
    renderer.update(scene=scene)
    renderer.probe(0.5, 0.5)
    _show(renderer, "image", outlined=frozenset({0}))


def _denoise(renderer: Renderer) -> None:
    if not why_unavailable():
        renderer.update(settings=replace(renderer.settings, denoise=True))
        renderer.render()
        renderer.denoised_image()
        renderer.update(settings=replace(renderer.settings, denoise=False))


def _play(renderer: Renderer) -> None:
    """A mesh that is deformed beside a still one: its vertices, its half of the tree, and its motion."""
    scene = renderer.scene
    first = scene.objects[0]
    mesh = cast(Mesh, first.shape)
    deformer = Deformer(mesh.positions, position_targets=mesh.positions[None])
    deformed = replace(first, shape=replace(mesh), pose=Pose(deformer, np.zeros(1)))
    for weight in (0.1, 0.2, 0.3):  # Only a run of changes has motion vectors.
        posed = replace(deformed, pose=Pose(deformer, np.array([weight])))
        renderer.update(scene=replace(scene, objects=(*scene.objects, posed)))
        renderer.realtime.advance(Quality(renderer.settings.resolution, is_neural=False))
    compile_tangents(deformer)
    renderer.update(scene=scene)


def _guide(renderer: Renderer) -> None:
    renderer.guiding.compile()


def _show_views(renderer: Renderer) -> None:
    """Each view, and the noise estimate of the A/B split."""
    for view in VIEWS:
        _show(renderer, view)
    renderer.film.noise()


def _profile(renderer: Renderer) -> None:
    """The profiler counts tests with the same kernels as this view."""
    _show(renderer, "traversal cost")


def _trace_with_optix(renderer: Renderer) -> None:
    """Spheres have a kernel of their own, and camera rays that pass back faces have programs."""
    scene = renderer.scene
    renderer.update(scene=replace(scene, objects=(*scene.objects, SceneObject(SPHERE, Material()))))
    for culls in (False, True):
        renderer.update(settings=replace(renderer.settings, tracer="optix", cull_back_faces=culls))
        renderer.restart()
        renderer.render()


def studio_variants(scene: Scene) -> list[Scene]:
    """The scene with a softbox, with a shadow catcher, and with both. Each takes other kernels."""
    first, *others = scene.objects
    lights = (*scene.lights, AreaLight(position=(0, 2, 0), intensity=(1, 1, 1)))
    catching = replace(
        scene,
        objects=(replace(first, shadow_catcher=True), *others),
        settings=replace(scene.settings, transparent=True),
    )
    return [replace(scene, lights=lights), catching, replace(catching, lights=lights)]


def _light_a_studio(renderer: Renderer) -> None:
    """Nothing waits for this, but it spares a later edit its stall."""
    scene = replace(renderer.scene, settings=replace(renderer.settings, scheduler=RenderSettings.scheduler))
    for variant in studio_variants(scene):
        renderer.update(scene=variant, settings=variant.settings)
        _schedule(RenderSettings.scheduler, renderer)
        _denoise(renderer)
    renderer.update(scene=scene, settings=scene.settings)


def _show(renderer: Renderer, view: str, outlined: frozenset[int] = frozenset()) -> None:
    passes = renderer.passes
    passes.show(view, passes.legend, outlined)
    passes.allocate()
    while not passes.done:
        passes.step()
    passes.outline(passes.paint(), renderer.settings.resolution)


REHEARSALS: dict[str, Callable[[Renderer], None]] = {
    "picking": _pick,
    "denoising": _denoise,
    "animation": _play,
    "guiding": _guide,
    "views": _show_views,
    "profiler": _profile,
    "studio": _light_a_studio,
    "optix": _trace_with_optix,
    **{scheduler: partial(_schedule, scheduler) for scheduler in SETTINGS["scheduler"].choices},
}
