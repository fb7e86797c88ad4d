"""The scene JSON, which extends the format of the University of Pennsylvania's CIS 5650 path tracer.

- The modules named `..._schema` declare the keys, from `file_schema` down, with `entry`, `choices` and
  `parameter_keys`. `keys`, `idle_keys` and `foreign_keys` check them, and `json_schema` publishes them.
- `reader` makes a scene, with `cameras`, `materials`, `media`, `lights` and `procedural`. `nodes` makes its
  document, with the models of `placing`. `importing` adds a model to a document that is open.
- `overrides` changes the parts of a model or a generator, which `labels` tells apart.
- `saving` writes a scene back.
"""

from core.formats.scene_json.reader import load_json_scene

__all__ = ["load_json_scene"]
