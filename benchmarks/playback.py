"""Playing skinned meshes in the showcase through the real-time picture: speed, memory and quality.

A frame is timed from asking for the pose until its picture is painted. Quality is the PSNR of the displayed
picture against a denoised render of many samples, over the whole and on the animated objects.
"""

import argparse
import math
import time
from dataclasses import replace

import numpy as np

import scenes
from core import Renderer, Scene, SceneObject
from core.device.array import allocated_bytes
from core.device.backend import driver
from core.formats.models import generated_model
from core.render.preview import Quality
from core.scene.document import Group, Node
from scenes.garden.streamers import carp_streamers
from scenes.modelling.placing import at

FPS = 30
WARM_UP = 10  # Frames.
PLAIN_TRIANGLES = 36_500  # Of the carp, at a detail of 1.
BLURRED_SAMPLES = 16
MB = 2**20


def showcase_with_carp(triangles: int) -> Scene:
    model = generated_model(carp_streamers(np.random.default_rng(0), triangles / PLAIN_TRIANGLES), None)
    root = Node("streamers", Group(at(-2.6, -1.2, 5, scale=0.6), model=model))
    scene = scenes.load_built_in("showcase")
    document = scene.document.with_clips(())
    return scene.with_document(document.with_nodes([root, *model.below(root.id)])).with_looping()


def play(renderer: Renderer, scene: Scene, frames: int) -> None:
    times = np.zeros((WARM_UP + frames, 3))
    memory = []
    for frame in range(len(times)):
        marks = [time.perf_counter()]
        posed = scene.at(frame / FPS)
        marks.append(time.perf_counter())
        renderer.update(scene=posed)
        marks.append(time.perf_counter())
        renderer.realtime.advance(Quality(renderer.settings.resolution))
        renderer.realtime.paint()
        driver().synchronize()
        times[frame] = np.diff([*marks, time.perf_counter()])
        if frame in (WARM_UP, len(times) - 1):
            memory.append((allocated_bytes() / MB, driver().free_bytes() / MB))

    milliseconds = 1e3 * times[WARM_UP:]
    whole = milliseconds.sum(axis=1)
    posing, updating, picture = np.median(milliseconds, axis=0)
    (arrays, free), (last_arrays, last_free) = memory[0], memory[-1]
    print(f"{1e3 / whole.mean():.1f} frames a second; 99% take under {np.percentile(whole, 99):.1f} ms")
    print(f"ms: posing {posing:.2f}, updating {updating:.2f}, the picture {picture:.2f}")
    print(f"Of the last update, building took {renderer.stats().bvh_build_ms:.2f} ms")
    print(f"Arrays: {arrays:,.0f} MB at first, and {last_arrays:,.0f} after {frames:,} frames")
    if math.isfinite(free):
        print(f"Free device memory fell by {free - last_free:,.0f} MB")


def judge(renderer: Renderer, spp: int) -> None:
    """Compare the last picture with the truth, and with a picture that has no history."""
    width, height = renderer.settings.resolution
    pictures = {"played": renderer.realtime.paint().to_numpy().view(np.uint8).reshape(height, width, 4)}
    renderer.realtime.forget()
    pictures["alone"] = renderer.preview()
    renderer.update(settings=replace(renderer.settings, spp=spp, denoise=True))
    renderer.render()
    truth = renderer.display_image().astype(float)
    animated = [index + 1 for index, placed in enumerate(renderer.scene.objects) if placed.is_animated]
    is_animated = np.isin(renderer.aovs()["id"], animated)
    for name, picture in pictures.items():
        squares = ((picture - truth)[..., :3] / 255) ** 2
        whole, moving = (-10 * math.log10(errors.mean()) for errors in (squares, squares[is_animated]))
        print(f"Quality, {name}: {whole:.1f} dB, and {moving:.1f} on what moves")


def blur(renderer: Renderer, scene: Scene) -> None:
    for shutter in (0, 0.5 / FPS):
        settings = replace(renderer.settings, spp=BLURRED_SAMPLES, denoise=False)
        renderer.update(scene=scene.at(1, shutter=shutter), settings=settings)
        renderer.step(1)  # That plans the photons.
        start = time.perf_counter()
        renderer.render()
        milliseconds = 1e3 * (time.perf_counter() - start) / (BLURRED_SAMPLES - 1)
        print(f"A sample {'with' if shutter else 'without'} motion blur takes {milliseconds:.1f} ms")


def _is_skinned(placed: SceneObject) -> bool:
    return placed.pose is not None and placed.pose.joints is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triangles", type=int, default=1_000_000, help="that are skinned")
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--spp", type=int, default=512, help="of the reference; with 0, it only plays")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    flags = parser.parse_args()

    scene = showcase_with_carp(flags.triangles)
    settings = replace(scene.settings, resolution=(flags.width, flags.width * 9 // 16), tracer="software")
    renderer = Renderer(scene.at(0), settings, arch=flags.arch)
    skinned = Scene(camera=scene.camera, objects=tuple(filter(_is_skinned, renderer.scene.objects)))
    print(f"{skinned.triangle_count:,} of {scene.triangle_count:,} triangles are skinned, on {driver().name}")
    play(renderer, scene, flags.frames)
    if flags.spp:
        judge(renderer, flags.spp)
        blur(renderer, scene)


if __name__ == "__main__":
    main()
