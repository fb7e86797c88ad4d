"""Reads USD through Pixar's library, which composes its layers. See https://openusd.org/release/spec.html.

`stage` opens a file, and `contents` walks its prims. Their geometry comes from `meshes`, `skinning` and
`solids`, and the rest from `materials`, `lights`, `domes` and `cameras`. `importer` puts these together.

`rigging` binds them to the nodes of a `timeline`, with `deforming` and `fields`. What no node can play is
found by `variability`, read at each frame by `resampling`, and replaced by `flipbooks`.
"""

from core.formats.usd.importer import UsdImporter

__all__ = ["UsdImporter"]
