"""The version of Wavelight. Scene files and EXRs have format versions of their own."""

__version__ = "2.0.0"
