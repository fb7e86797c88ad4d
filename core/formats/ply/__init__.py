"""Reads PLY, the Stanford polygon format, in text and in binary."""

from core.formats.ply.geometry import read_ply
from core.formats.ply.importer import PlyImporter

__all__ = ["PlyImporter", "read_ply"]
