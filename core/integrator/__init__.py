"""Wavefront path tracing (Laine, Karras and Aila 2013). Start reading at `wavefront.py`, which is the loop.

    stages/        the stages that every scene has
    estimator/     what they share: a surface vertex, next event estimation and Russian roulette
    state/         what a path carries, and the queues between stages
    tracing/       the `Tracer` that finds hits: a BVH in software, or brute force
    transmission/  optional stages for glass: coincident surfaces, and shadow rays through panes
    volume/        optional stages for participating media
    subsurface/    optional stages for subsurface scattering
    passes/        optional stages that add no light: the G-buffer, and counts of traversal steps

`scheduler.py` launches a stage over a whole queue, and `megakernel.py` inlines it for one path.
`integrator.py` is what the renderer calls. docs/path.md follows one path through all this, with the
estimator's formulae.
"""
