"""What a saved image says about how it was made."""

import json
from dataclasses import asdict

import core
from core.scene import Scene
from core.settings import RenderSettings


def describe_render(scene: Scene, settings: RenderSettings, samples: int) -> str:
    """One line of JSON, in ASCII."""
    made = {"software": f"Wavelight {core.__version__}", "scene": scene.name, "samples": samples}
    return json.dumps(made | {"settings": asdict(settings), "camera": asdict(scene.camera)}, default=float)
