"""The optional stages for subsurface scattering, in scenes with the feature `subsurface`.

Its lobe sends a path straight into the surface. `random_walk` replaces the path's next hit by the point where
it comes out, and `exit` finds what surrounds that point. `shade_surface` then shades it as white Lambert.
A walk that meets something opaque first is `BURIED`: that surface is shaded, and the walk goes on from there.
"""
