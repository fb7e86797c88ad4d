"""Frames a second while flying through a scene in a window, on the current display.

The frames are the viewport's own, with its panels. The camera swings from side to side about the point that
it looks at, while it closes in on that point and backs away again. On CUDA the buffer swap is left out of
the time, since it waits for the monitor, or copies the window to the host if the screen is a virtual one.

Afterwards the first object gets new materials and places, and objects are added, duplicated and deleted. Each
edit is timed until a frame has shown it.
"""

import argparse
import math
import statistics
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from OpenGL import GL

import scenes
from benchmarks.windowed import open_viewport
from core.device.backend import driver
from core.device.compile_time import compile_seconds
from core.scene import Camera, Scene
from core.scene.document.assembling import moved
from core.scene.transforms import compose
from ui.editing.edits import new_shape, with_copies, with_material_replaced
from ui.session.session import Session
from ui.viewport.viewport import Viewport
from ui.viewport.window import Window

WARM_UP_FRAMES = 30
EDITS = 10
SWING = math.radians(20)
APPROACH = 0.4  # Of the distance to the point looked at.
SMALL = 0.02  # Likewise.


class TimedWindow(Window):
    """Adds up the time of its swaps, apart from the drawing that they would otherwise wait for."""

    swap_seconds = 0.0

    def swap(self) -> None:
        GL.glFinish()
        start = time.perf_counter()
        super().swap()
        TimedWindow.swap_seconds += time.perf_counter() - start


def clock() -> float:
    """In seconds. On CUDA it stands still during swaps."""
    return time.perf_counter() - (TimedWindow.swap_seconds if driver().arch == "cuda" else 0)


def camera_at(home: Camera, phase: float) -> Camera:
    """A point of the flight, which leaves `home` at phase 0 and is back at 1."""
    right, _, forward = home.basis()
    angle = SWING * math.sin(2 * math.pi * phase)
    distance = math.dist(home.eye, home.look_at) * (1 - APPROACH * math.sin(math.pi * phase))
    x, y, z = np.add(home.look_at, distance * (math.sin(angle) * right - math.cos(angle) * forward))
    return replace(home, eye=(x, y, z))


def describe(session: Session) -> str:
    size = "{}×{}".format(*session.renderer.settings.resolution)
    if not (session.shows_flight and session.flight.plan):
        return f"{size} raw"
    quality = session.flight.plan.quality
    return f"{size} × {quality.samples}, {'neural' if quality.is_neural else 'à-trous'}"


def fly(viewport: Viewport, frames: int) -> list[tuple[float, str]]:
    """The seconds of each frame, and how it was made."""
    session, home = viewport.session, viewport.session.job.scene.camera
    measured = []
    for frame in range(1, frames + 1):
        start = clock()
        session.set_camera(camera_at(home, frame / (frames + 1)))
        viewport.frame()
        seconds = clock() - start
        measured.append((seconds, describe(session)))
    return measured


def darkened(scene: Scene) -> Scene:
    material = scene.objects[0].material
    red, green, blue = (0.9 * channel for channel in material.base_color)
    darker = replace(material, base_color=(red, green, blue))
    return scene.with_document(with_material_replaced(scene.document, material, darker))


def lifted(scene: Scene) -> Scene:
    transform = scene.objects[0].transform.copy()
    transform[1, 3] += 1e-3 * math.dist(scene.camera.eye, scene.camera.look_at)
    return scene.moved({0: transform})


def with_a_cube(scene: Scene) -> Scene:
    """It has a new material, and stands at the point looked at."""
    size = SMALL * math.dist(scene.camera.eye, scene.camera.look_at)
    cube = new_shape(scene.document, "cube", size)
    document = scene.document.with_nodes([cube])
    return scene.with_document(
        moved(document, [cube.id], compose(scene.camera.look_at, np.eye(3), (1, 1, 1)))
    )


def with_the_last_doubled(scene: Scene) -> Scene:
    document, _ = with_copies(scene.document, scene.document.tree.objects[-1:])
    return scene.with_document(document)


def without_the_first(scene: Scene) -> Scene:
    """All other objects get new indices, which is the most that a deletion can ask."""
    return scene.with_document(scene.document.without(scene.document.tree.objects[:1]))


def slowest_edit(viewport: Viewport, edit: Callable[[Scene], Scene]) -> float:
    """In seconds, apart from any compiling."""
    measured = []
    for _ in range(EDITS):
        start = clock() - compile_seconds()
        viewport.session.set_scene(edit(viewport.session.scene))
        viewport.frame()
        measured.append(clock() - compile_seconds() - start)
    return max(measured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default=scenes.DEFAULT, help="a file or a built-in name")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--window", type=int, nargs=2, default=(1280, 720), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--no-panels", action="store_true", help="so that the image fills the window")
    parser.add_argument("--scale", type=float, help="of the traced image, in place of the target rate")
    flags = parser.parse_args()

    with open_viewport([flags.scene, "--arch", flags.arch], tuple(flags.window), TimedWindow) as viewport:
        viewport.layout.hidden = flags.no_panels
        viewport.session.governor.fixed_scale = flags.scale
        fly(viewport, WARM_UP_FRAMES)
        seconds, sizes = zip(*fly(viewport, flags.frames), strict=True)
        material, move = (slowest_edit(viewport, edit) for edit in (darkened, lifted))
        edits = with_a_cube, with_the_last_doubled, without_the_first
        add, duplicate, delete = (1e3 * slowest_edit(viewport, edit) for edit in edits)
        name, device = viewport.session.scene.name, driver().name

    median, worst = 1 / statistics.median(seconds), 1 / np.percentile(seconds, 99)
    shares = "; ".join(f"{way} ({n / len(sizes):.0%})" for way, n in Counter(sizes).most_common())
    print(
        "| Scene | Device | Frames a second, median | Worst 1% | Resolution, samples and filter |\n"
        "|---|---|--:|--:|---|"
    )
    print(f"| {name} | {device} | {median:.1f} | {worst:.1f} | {shares} |")
    print(f"\nA frame takes {1e3 / worst:.1f} ms at the 99th percentile.")
    print(f"A material edit shows within {1e3 * material:.0f} ms, and a move within {1e3 * move:.0f} ms.")
    print(f"Adding shows within {add:.0f} ms, duplicating within {duplicate:.0f}, and deleting {delete:.0f}.")


if __name__ == "__main__":
    main()
