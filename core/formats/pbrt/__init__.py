"""Reads the scenes of pbrt-v4."""

from core.formats.pbrt.importer import PbrtImporter

__all__ = ["PbrtImporter"]
