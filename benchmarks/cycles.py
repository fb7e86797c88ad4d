"""Mean radiance beside Blender Cycles, on four glTF models from the folder `$WAVELIGHT_TEST_DATA`.

Each renderer reads the file itself, and both get the same camera, environment, size and depth. A mean is over
the pixels that the model covers entirely. The background, and the test charts' labels and backdrop, are left
out of it, since they would agree whatever the materials under test did.
"""

import argparse
import json
import os
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from core import Renderer, RenderSettings, Scene, load_scene
from core.formats.images import load_environment_map, read_linear_image, write_image
from core.scene import Environment
from core.scene.arrays import Floats
from core.scene.framing import frame_box
from core.scene.shapes import bounds_of

WORKER = Path(__file__).with_name("cycles_worker.py")
PANORAMA = "hdri/venice_sunset_1k.hdr"
SCENERY = "Label|Backdrop"  # Finds the names of the objects that are rendered and not measured.
MODELS = {  # The file, its panorama, and the image's width over its height.
    "DamagedHelmet": ("glTF-Binary/DamagedHelmet.glb", PANORAMA, 1.0),
    "ClearCoatTest": ("glTF-Binary/ClearCoatTest.glb", PANORAMA, 0.6),
    "TransmissionRoughnessTest": ("glTF-Binary/TransmissionRoughnessTest.glb", PANORAMA, 1.6),
    "BitterliStaircase": ("staircase.gltf", None, 9 / 16),
}


@dataclass(frozen=True)
class Shot:
    """What both renderers are asked for."""

    name: str
    model: Path
    panorama: Path | None
    scene: Scene


def set_up(name: str, assets: Path, width: int, depth: int) -> Shot:
    """A model is seen by its own camera, or else by one that frames it."""
    model_file, panorama_file, aspect = MODELS[name]
    model = assets / "gltf" / name / model_file
    panorama = assets / panorama_file if panorama_file else None
    scene = load_scene(model)
    subject = [placed for placed in scene.objects if not re.search(SCENERY, placed.name)]
    camera = scene.camera if scene.cameras else frame_box(*bounds_of(subject), aspect)
    settings = RenderSettings(resolution=(width, round(width / aspect)), depth=depth)
    environment = Environment(load_environment_map(panorama)) if panorama else Environment()
    scene = replace(scene, camera=camera, environment=environment, settings=settings)
    return Shot(name, model, panorama, scene)


def render_with_wavelight(shot: Shot, spp: int, arch: str) -> Floats:
    renderer = Renderer(shot.scene, replace(shot.scene.settings, spp=spp), arch=arch)
    renderer.render()
    return renderer.image()


def render_with_cycles(
    shot: Shot, spp: int, python: Path | None, folder: Path
) -> tuple[Floats, NDArray[np.bool_]]:
    """The image, and the pixels that the model covers. Those in `folder` serve if their job was the same."""
    image, mask, receipt = (folder / f"{shot.name}.{suffix}" for suffix in ("exr", "mask.png", "json"))
    job = _job(shot, spp)
    if not (receipt.exists() and json.loads(receipt.read_text()) == job):
        if python is None:
            raise SystemExit(f"{folder} has no such image of {shot.name}, so --bpy is needed.")
        receipt.unlink(missing_ok=True)
        files = {"model": str(shot.model), "environment": shot.panorama and str(shot.panorama)}
        # Without -I, Blender would import this file in place of its own `cycles`.
        command = [python, "-I", WORKER, json.dumps(job | files), image, mask]
        subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)
        receipt.write_text(json.dumps(job))
    return read_linear_image(image), np.asarray(Image.open(mask).getchannel("A")) == 255


def _job(shot: Shot, spp: int) -> dict[str, object]:
    """It is rounded and holds no path, so that a folder of images is good on another machine."""
    camera, settings = shot.scene.camera, shot.scene.settings
    right, up, forward = camera.basis()
    view = {"right": right, "up": up, "back": -forward, "eye": np.array(camera.eye)}
    return {
        "view": {key: np.round(value, 5).tolist() for key, value in view.items()},
        "fov_y": round(camera.fov_y, 5),
        "resolution": list(settings.resolution),
        "depth": settings.depth,
        "spp": spp,
        "scenery": SCENERY,
    }


def save_pair(path: Path, left: Floats, right: Floats) -> None:
    """With a plain gamma, which hides less of a difference than a view transform would."""
    write_image(path, (255 * np.hstack([left, right]).clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8))


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bpy", type=Path, metavar="PYTHON", help="an interpreter that has bpy 5.0.1")
    add("--folder", type=Path, default=Path("renders/cycles"), help="keeps Cycles' images for the next run")
    add("--pictures", action="store_true", help="save each pair there too, with Wavelight on the left")
    add("--models", nargs="+", choices=MODELS, default=list(MODELS))
    add("--arch", choices=("auto", "cuda", "cpu"), default="auto")
    add("--width", type=int, default=128)
    add("--depth", type=int, default=8, help="2 or more")
    add("--spp", type=int, default=256, help="Wavelight's samples")
    add("--cycles-spp", type=int, default=256)
    return parser.parse_args()


def main() -> None:
    flags = parse_flags()
    data = os.environ.get("WAVELIGHT_TEST_DATA")
    if not data:
        raise SystemExit("Set WAVELIGHT_TEST_DATA to the folder of models: see docs/performance.md.")
    folder = flags.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print("| Model | Wavelight | Cycles | Difference |\n|---|--:|--:|--:|")
    for name in flags.models:
        shot = set_up(name, Path(data, "assets").resolve(), flags.width, flags.depth)
        theirs, covered = render_with_cycles(shot, flags.cycles_spp, flags.bpy, folder)
        ours = render_with_wavelight(shot, flags.spp, flags.arch)
        our_mean, their_mean = (image[covered].mean(dtype=float) for image in (ours, theirs))
        print(
            f"| {name} | {our_mean:.4f} | {their_mean:.4f} | {our_mean / their_mean - 1:+.1%} |", flush=True
        )
        if flags.pictures:
            save_pair(folder / f"{name}.pair.png", ours, theirs)


if __name__ == "__main__":
    main()
