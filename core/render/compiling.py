"""Compiling the loop's kernels before the first wave, so that no live switch has to wait for the compiler."""

from dataclasses import replace
from functools import partial

from core.device.together import compile_together
from core.integrator.caustics.gather_photons import NO_GATHERING
from core.integrator.profiler import Profiler
from core.integrator.state.wave import Wave
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.resources import RenderResources
from core.settings import SETTINGS
from core.upload.keeping import compile_copying


def compile_stages(resources: RenderResources, caustics: PhotonMapper) -> None:
    compile_together(partial(_launch_on_empty_waves, resources, caustics), resources.plan.spare)


def _launch_on_empty_waves(resources: RenderResources, caustics: PhotonMapper) -> None:
    everything = replace(resources.settings, depth=2, nee=True, sort=True)
    empty = replace(Wave.of_image(*everything.resolution), pixels=0)
    variants = [replace(everything, sort_key=key) for key in SETTINGS["sort_key"].choices]
    gathering = None
    if caustics.may_be_on:
        caustics.compile()
        gathering = NO_GATHERING
        for_pilot = replace(everything, scheduler="persistent", sort=False, tracer="software")
        variants.append(for_pilot)
    for settings in variants:
        setup = replace(resources.trace_setup(resources.camera, settings), gathering=gathering)
        resources.integrator.trace(empty, setup, resources.film, Profiler(False))
    resources.film.tonemap(resources.settings)
    compile_copying()
