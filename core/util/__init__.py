"""Helpers that know nothing of rendering."""
