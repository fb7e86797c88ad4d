"""The scenes that come with Wavelight. Each is a JSON file in this folder, and opens by its name."""

from pathlib import Path

from core.errors import SceneError
from core.formats import load_scene
from core.scene import Scene

BUILT_IN = {
    "cornell": "A Cornell box, open at the front, with a mirror ball and a glass one",
    "cornell-closed": "The same box with a fourth wall, so that no path escapes",
    "glass": "Glass from polished to frosted, with gold and copper, through a thin lens",
    "mis": "Veach's test of multiple importance sampling: four lamps in four glossy plates",
}
DEFAULT = "cornell"


def load_built_in(name: str) -> Scene:
    if name not in BUILT_IN:
        raise SceneError(f"there is no built-in scene {name!r}; there are {', '.join(BUILT_IN)}")
    return load_scene(Path(__file__).with_name(f"{name}.json"))
