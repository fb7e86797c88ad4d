"""Writes a scene as the JSON that it was read from, changed where the scene has changed.

`writer` puts the file together from `cameras`, `view`, `objects`, `lights`, `materials` and `media`. Each
starts from the source's own entries, so what they do not know is kept. `paths` points the result at the
source's assets, and `text` lays it out.
"""

from core.formats.scene_json.saving.writer import save_json_scene

__all__ = ["save_json_scene"]
