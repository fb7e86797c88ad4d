"""Reads glTF 2.0, as specified at https://registry.khronos.org/glTF/specs/2.0/glTF-2.0.html.

`container` and `document` open a file. `accessors`, `meshes` and `nodes` read its geometry, and `textures`,
`materials` and `cameras` the rest. `model` puts them together.
"""

from core.formats.gltf.model import Model, load_gltf_scene

__all__ = ["Model", "load_gltf_scene"]
