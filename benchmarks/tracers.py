"""The software tree against OptiX on this card, as a table to send in.

Times are in milliseconds. Stages are timed on the device, where they then do not overlap: "other" is all but
the closest hits, the shadow rays and the photons. Pairs are the software tree's figure, and then OptiX's. The
images' difference is the mean absolute one over the mean.
"""

import argparse
import platform
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.timing import milliseconds_a_sample
from core import DeviceError, Renderer, Scene
from core.device import backend
from core.version import __version__
from scenes import open_scene

SCENES = ("cornell", "gallery", "showcase", "night", "stress", "forest")
TRACING_STAGES = ("extend", "connect", "photon_pilot", "trace_photons")
COLUMNS = ("Scene", "Software", "OptiX", "Gain", "Other stages", "Builds", "Difference")


class Figures(NamedTuple):
    sample_ms: float
    other_ms: float
    build_ms: float
    image: NDArray[np.float32]


def measure(scene: Scene, tracer: str, flags: argparse.Namespace) -> Figures:
    settings = replace(scene.settings, resolution=flags.res, spp=flags.image_spp, tracer=tracer)
    renderer = Renderer(scene, settings)
    renderer.render()
    image = renderer.image()

    def go_on(spp: int, _: int) -> None:
        """A new image would begin by planning its photons."""
        renderer.update(settings=replace(settings, spp=renderer.samples + spp))
        renderer.render()

    sample_ms = milliseconds_a_sample(go_on, flags.spp)
    build_ms = renderer.stats().bvh_build_ms
    renderer.rest()

    renderer = Renderer(scene, replace(settings, spp=flags.spp), profile=True)
    renderer.render()
    other_ms = sum(timing.ms for timing in renderer.timings() if timing.stage not in TRACING_STAGES)
    return Figures(sample_ms, other_ms / flags.spp, build_ms, image)


def row(name: str, optix: Figures, software: Figures) -> list[str]:
    return [
        name,
        f"{software.sample_ms:.2f}",
        f"{optix.sample_ms:.2f}",
        f"{software.sample_ms / optix.sample_ms:.2f}×",
        f"{software.other_ms:.2f}, {optix.other_ms:.2f}",
        f"{software.build_ms:.1f}, {optix.build_ms:.1f}",
        f"{np.abs(optix.image - software.image).mean() / software.image.mean():.3%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=SCENES, help="built-in names, or files")
    parser.add_argument("--res", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--spp", type=int, default=32, help="samples of a timed call")
    parser.add_argument("--image-spp", type=int, default=256, help="samples of the images that are compared")
    flags = parser.parse_args()

    device = backend.start().name
    print(f"Wavelight {__version__}, {device}, {platform.system()}, {flags.res[0]}×{flags.res[1]}\n")
    print("|", " | ".join(COLUMNS), "|\n|---|" + "--:|" * (len(COLUMNS) - 1))
    for name in flags.scenes:
        scene = open_scene(name)
        try:
            cells = row(name, measure(scene, "optix", flags), measure(scene, "software", flags))
        except DeviceError as error:
            sys.exit(str(error))
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
