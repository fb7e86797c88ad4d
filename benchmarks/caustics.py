"""What photons gain, and what they cost where there is little to gain.

`water` renders Bitterli's water-caustic for ten seconds, and compares it below the lamp with the published
image. `cost` renders each scene for the same time by plain path tracing, and with the default settings, which
include the pilot and guiding. Its error is mean((x - r)² / (r² + 0.01)), where r has caustics, four times
the time, and late samples with small kernels.
"""

import argparse
from dataclasses import replace

from benchmarks.error import relative_error
from benchmarks.suite import data_path, load_benchmark, plain, shrunk
from benchmarks.timing import render_for
from core import Renderer, RenderSettings, load_scene
from core.device import backend
from core.formats.images import read_linear_image
from core.scene import Environment
from core.scene.arrays import Floats
from core.settings import MAX_SPP

WATER_SECONDS = 10
BELOW_THE_LAMP = slice(96, None)
LATE_SAMPLE = 4096


def rendered_for(renderer: Renderer, settings: RenderSettings, seconds: float) -> Floats:
    renderer.update(settings=replace(settings, spp=MAX_SPP))
    render_for(renderer, seconds)
    return renderer.image()


def water(flags: argparse.Namespace) -> None:
    scene = load_scene(data_path("assets/formats/gltf/water-caustic/cornell_caustic.gltf"))
    settings = replace(scene.settings, resolution=(256, 256), depth=10)
    renderer = Renderer(replace(scene, environment=Environment()), settings, arch=flags.arch)
    image = rendered_for(renderer, settings, WATER_SECONDS)[BELOW_THE_LAMP]
    published = read_linear_image(data_path("references/hard/water_caustic.exr"))[BELOW_THE_LAMP]
    off, error = image.mean() / published.mean() - 1, relative_error(image, published)
    print(f"water-caustic: after {renderer.samples:,} samples, the mean is {off:+.1%} off, error {error:.4f}")


def cost(flags: argparse.Namespace) -> None:
    print("| Scene | Samples without | With | Error without | With | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for name in flags.scenes:
        scene = shrunk(load_benchmark(name), flags.shrink)
        renderer = Renderer(scene, arch=flags.arch)
        late = replace(scene.settings, seed=1, first_sample=LATE_SAMPLE)
        reference = rendered_for(renderer, late, 4 * flags.seconds)
        samples, errors = [], []
        for settings in (plain(scene).settings, scene.settings):
            errors.append(relative_error(rendered_for(renderer, settings, flags.seconds), reference))
            samples.append(renderer.samples)
        print(
            f"| {name} | {samples[0]} | {samples[1]} | {errors[0]:.3g} | {errors[1]:.3g} | "
            f"{errors[1] / errors[0]:.2f} |",
            flush=True,
        )


PARTS = {"water": water, "cost": cost}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--scenes", nargs="+", default=["box", "glass", "staircase", "showcase"])
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--seconds", type=float, default=2.0, help="of each render of `cost`")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sides of each of its images")
    flags = parser.parse_args()
    for part in flags.parts:
        PARTS[part](flags)
    print(f"\nOn {backend.start(flags.arch).name}")


if __name__ == "__main__":
    main()
