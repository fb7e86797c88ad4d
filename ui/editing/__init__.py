"""Selecting and changing what is in the scene. `editor.py` assembles the parts, which have a file each."""
