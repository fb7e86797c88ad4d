"""The software tree against OptiX on this card, as a table to send in.

Times are in milliseconds, and without path guiding, whose training always takes the software tree. "Other" is
a sample's time on the device, with no stages overlapping, less its closest hits, shadow rays and photons.
Pairs are the software tree's figure, and then OptiX's. The images have the scene's own settings, and their
difference is the mean absolute one over the mean.
"""

import argparse
import platform
import statistics
import sys
from dataclasses import replace

import numpy as np

from benchmarks.timing import CALLS, milliseconds_a_sample
from core import DeviceError, Renderer, Scene
from core.device import backend
from core.render.wave_sizing import FIRST_WAVE
from core.version import __version__
from scenes import BUILT_IN, open_scene

SCENES = ("cornell", "gallery", "showcase", "night", "stress", "forest")
TRACERS = ("software", "optix")
TRACING_STAGES = ("extend", "connect", "photon_pilot", "trace_photons")
TIMES = ("Software", "OptiX", "Gain", "Other", "Ratio", "Builds")
COLUMNS = ("Scene", "Difference", *TIMES)


def difference(renderer: Renderer) -> str:
    """Both images have the same guiding fields and the same plan of photons, which are made only once."""
    images = []
    for tracer in TRACERS:
        renderer.update(settings=replace(renderer.settings, tracer=tracer))
        renderer.restart()
        renderer.render()
        images.append(renderer.image().astype(float))
    software, optix = images
    return f"{np.abs(optix - software).mean() / software.mean():.3%}"


def sample_ms(renderer: Renderer, spp: int) -> float:
    def go_on(spp: int, _: int) -> None:
        """A new image would begin by planning its photons."""
        renderer.update(settings=replace(renderer.settings, spp=renderer.samples + spp))
        renderer.render()

    renderer.restart()
    return milliseconds_a_sample(go_on, spp)


def other_ms(renderer: Renderer) -> float:
    """Both tracers take waves of the same size, and the first sample, which may load kernels, is left out."""
    settings = renderer.settings
    renderer.update(settings=replace(settings, spp=renderer.samples + 1 + CALLS, wave_size=FIRST_WAVE))
    renderer.profiler.always_on = True
    times = []
    while not renderer.done:
        renderer.step(1)
        if (sample := renderer.profiler.last_wave) and not renderer.is_mid_sample:
            times.append(sample.ms - sum(each.ms for each in sample.stages if each.stage in TRACING_STAGES))
    renderer.profiler.always_on = False
    renderer.update(settings=settings)
    return statistics.median(times[1:])


def times(renderer: Renderer, flags: argparse.Namespace) -> list[str]:
    samples, others, builds = [], [], []
    for tracer in TRACERS:
        renderer.update(
            settings=replace(renderer.settings, resolution=flags.res, guiding=False, tracer=tracer)
        )
        builds.append(renderer.stats().bvh_build_ms)
        samples.append(sample_ms(renderer, flags.spp))
        others.append(other_ms(renderer))
    return [
        *(f"{ms:.2f}" for ms in samples),
        f"{samples[0] / samples[1]:.2f}×",
        ", ".join(f"{ms:.2f}" for ms in others),
        f"{others[1] / others[0]:.2f}",
        ", ".join(f"{ms:.1f}" for ms in builds),
    ]


def measure(scene: Scene, is_timed: bool, flags: argparse.Namespace) -> list[str]:
    renderer = Renderer(scene, replace(scene.settings, resolution=flags.image_res, spp=flags.image_spp))
    return [difference(renderer), *(times(renderer, flags) if is_timed else [""] * len(TIMES))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=SCENES, help="built-in names, or files")
    parser.add_argument("--all", action="store_true", help="also compare the other built-in scenes' images")
    parser.add_argument("--res", type=int, nargs=2, default=(1280, 720), help="of the timed samples")
    parser.add_argument("--spp", type=int, default=8, help="samples of a timed call")
    parser.add_argument("--image-res", type=int, nargs=2, default=(160, 90), help="of the compared images")
    parser.add_argument("--image-spp", type=int, default=256, help="their samples")
    flags = parser.parse_args()

    device = backend.start().name
    print(f"Wavelight {__version__}, {device}, {platform.system()}, {flags.res[0]}×{flags.res[1]}\n")
    print("|", " | ".join(COLUMNS), "|\n|---|" + "--:|" * (len(COLUMNS) - 1))
    for name in dict.fromkeys([*flags.scenes, *(BUILT_IN if flags.all else ())]):
        try:
            cells = measure(open_scene(name), name in flags.scenes, flags)
        except DeviceError as error:
            sys.exit(str(error))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
