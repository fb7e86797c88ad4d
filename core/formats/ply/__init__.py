"""Reads PLY, the Stanford polygon format, in text and in binary."""

from core.formats.ply.geometry import read_ply

__all__ = ["read_ply"]
