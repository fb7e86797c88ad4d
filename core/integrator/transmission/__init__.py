"""The optional stages for glass.

`resolve_coincident` runs in scenes with the feature `tracks_interior`, `find_holes` in those that are
`alpha_tested` too, and `shadow_transmittance` in those with `transparent_shadows` or `media`.
"""
