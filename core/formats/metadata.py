"""What a saved image says about how it was made."""

import json
from dataclasses import asdict

import core
from core.scene import Scene
from core.scene.camera import lens_name
from core.settings import RenderSettings


def describe_render(scene: Scene, settings: RenderSettings, samples: int) -> str:
    """One line of JSON, in ASCII."""
    made = {"software": f"Wavelight {core.__version__}", "scene": scene.name, "samples": samples}
    camera = vars(scene.camera) | {"lens": lens_name(scene.camera.lens)}
    return json.dumps(made | {"settings": asdict(settings), "camera": camera}, default=float)
