"""Wavelight: a wavefront path tracer."""
