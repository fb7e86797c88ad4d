"""Seeing what a render does: other views of it, a pixel's readout, a profiler, and two settings side by side."""
