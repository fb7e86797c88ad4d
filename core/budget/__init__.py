"""Fitting a render into device memory, before any of it is allocated.

`sizes` says what things will take, `textures` makes images smaller, and `plan` decides what has to give.
"""
