"""Reads USD through Pixar's library, which composes its layers. See https://openusd.org/release/spec.html.

`stage` opens a file, and `contents` walks its prims. Their geometry comes from `meshes`, `skinning` and
`solids`, and the rest from `materials`, `lights` and `cameras`. `importer` puts these together.
"""

from core.formats.usd.importer import UsdImporter

__all__ = ["UsdImporter"]
