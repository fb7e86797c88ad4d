"""The scenes that come with Wavelight. Each is a JSON file in this folder, and opens by its name."""

from os import PathLike
from pathlib import Path
from typing import Any

from core.errors import SceneError
from core.formats import load_scene
from core.formats.importers import file_kinds, scene_suffixes
from core.scene import Scene
from scenes.generators import GENERATORS

__all__ = ["BUILT_IN", "DEFAULT", "EMPTY", "GENERATORS", "load_built_in", "open_scene"]

BUILT_IN = {
    "showcase": "A water garden in the evening sun, with arcades, lanterns and hills to fly through",
    "gallery": "Rows of materials: roughness, metals, coats, plastics, textures and glass",
    "depth-of-field": "Chess pieces in front of fairy lights, through a wide thin lens",
    "night": "A banquet hall at night, lit by over ten thousand candles and bulbs",
    "stress": "A crystal cavern of 8.8 M triangles, of which 2.4 M glow, with light links",
    "forest": "A mountain lake in autumn woods: over a billion triangles, drawn by instancing",
    "shafts": "Shafts of sunlight in the dusty air of a chapel",
    "cloud": "A cumulus cloud from a density grid, and a balloon of translucent cloth",
    "wax": "Candles and carved jade, with subsurface scattering",
    "pool": "A sunlit swimming pool and a table of glassware, with their caustics",
    "prism": "A prism that spreads a white beam into a spectrum",
    "streamers": "Carp streamers in a breeze: an animation, with skins, morph targets and spinning wheels",
    "cornell": "A Cornell box, open at the front, with a mirror ball and a glass one",
    "cornell-closed": "The same box with a fourth wall, so that no path escapes",
    "glass": "Glass from polished to frosted, with gold and copper, through a thin lens",
    "mis": "Veach's test of multiple importance sampling: four lamps in four glossy plates",
    "empty": "Nothing but a sky, to put a scene together under",
}
DEFAULT = "showcase"
EMPTY = "empty"


def load_built_in(name: str) -> Scene:
    if name not in BUILT_IN:
        raise SceneError(f"there is no built-in scene {name!r}; there are {', '.join(BUILT_IN)}")
    return open_scene(name)


def open_scene(path: str | PathLike[str], **options: Any) -> Scene:
    """A built-in scene by its name, or a file, which may use the built-in procedural objects and grids.

    The `options` are those of `core.load_scene`. Any `generators` among them add to the built-in ones.
    """
    if isinstance(path, str) and path in BUILT_IN:
        path = Path(__file__).with_name(f"{path}.json")
    if not Path(path).suffix:
        names = ", ".join(BUILT_IN)
        raise SceneError(f"{path}: neither {file_kinds(scene_suffixes())}, nor a built-in scene ({names})")
    generators = {**GENERATORS, **(options.pop("generators", None) or {})}
    return load_scene(path, generators=generators, **options)
