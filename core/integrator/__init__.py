"""Wavefront path tracing (Laine, Karras and Aila 2013). Start reading at `wavefront.py`, which is the loop.

    stages/        the stages that every scene has
    estimator/     what they share: a surface vertex, next event estimation, Russian roulette and path guiding
    state/         what a path carries, and the queues between stages
    tracing/       the `Tracer` that finds hits: a BVH in software, OptiX, or brute force
    transmission/  optional stages for glass: coincident surfaces, and shadow rays through panes
    volume/        optional stages for participating media
    subsurface/    optional stages for subsurface scattering
    caustics/      optional stages for photon mapping, and the photons' own loop
    passes/        optional stages that fill something else than the film: G-buffers, frames and training data

`scheduler.py` launches a stage over a whole queue, and `megakernel.py` inlines it for one path.
`options.py` turns the optional ones on, and `integrator.py` is what the renderer calls. docs/path.md follows
one path through all this, with the estimator's formulae.
"""
