"""The optional stages that fill something else than the film's radiance.

`gbuffer` and `traversal_stats` fill the images of `core/render/passes`, `catching` pairs paths for shadow
catchers, and `training` teaches path guiding. A changing view has `first_hits`, `cached_light` and
`light_tracing`, with `changing_view` around the loop.
"""
