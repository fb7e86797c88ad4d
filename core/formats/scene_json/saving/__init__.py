"""Writes a scene's document as JSON. What was read from a file keeps its wording, where that is still right.

`writer` puts the file together from `cameras`, `view`, `objects`, `overrides`, `lights`, `materials` and
`media`. Each starts from the source's own entries, so what they do not know is kept. `assets` has the files
for what came from none, `paths` points the result at its files, `version` tells which release can read it,
and `text` lays it out.
"""

from core.formats.scene_json.saving.writer import save_json_scene

__all__ = ["save_json_scene"]
