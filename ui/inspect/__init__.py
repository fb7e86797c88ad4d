"""Seeing what a render does: other views, a pixel's readout, a profiler, and two settings side by side."""
