"""Reads Wavefront OBJ, and the materials in its MTL files."""

from core.formats.obj.geometry import read_obj
from core.formats.obj.importer import ObjImporter

__all__ = ["ObjImporter", "read_obj"]
