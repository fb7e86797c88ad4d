"""Reads Wavefront OBJ."""

from core.formats.obj.geometry import read_obj

__all__ = ["read_obj"]
