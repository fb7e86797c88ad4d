"""Keeping compiled kernels, and compiling them ahead in another process. None of this imports Taichi."""
