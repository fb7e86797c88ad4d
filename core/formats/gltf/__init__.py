"""Reads glTF 2.0, as specified at https://registry.khronos.org/glTF/specs/2.0/glTF-2.0.html.

- A file is opened by `container`, `document`, `extensions` and `schema`.
- Its geometry passes from `compression` through `accessors`, `vertices` and `posing` to `meshes`.
  `batches` is a short cut for files of many small meshes.
- Its looks come from `textures`, `material_schema`, `material_fields`, `scattering`, `materials`,
  `variants` and `glass`.
- `nodes` and `cameras` say where things are, and `size` how many there will be.
- `light_schema` and `lights` read its point, spot and directional lights.
- `parts` and `importer` put these together as objects, and `rasterized` shows them as their author saw them.
"""

from core.formats.gltf.importer import GltfImporter

__all__ = ["GltfImporter"]
