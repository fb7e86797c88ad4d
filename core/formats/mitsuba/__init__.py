"""Reads the XML scenes of Mitsuba 3, and those of Mitsuba 2 and 0.6 where only their spelling differs."""

from core.formats.mitsuba.importer import MitsubaImporter

__all__ = ["MitsubaImporter"]
