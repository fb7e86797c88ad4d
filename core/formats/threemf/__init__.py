"""Reads 3MF, with its materials and production extensions, as specified at https://3mf.io/spec/.

`package` opens the ZIP archive, `model` parses its XML, `properties` gives triangles their colours, and
`importer` follows the build's items through their components.
"""

from core.formats.threemf.importer import ThreeMfImporter

__all__ = ["ThreeMfImporter"]
