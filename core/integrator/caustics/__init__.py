"""The optional stages for caustics, which are photon mapping's (Jensen 1996).

A caustic is light that reaches a rough vertex, the *receiver*, by specular bounces at *casters*. A shadow ray
cannot follow those, and a path finds a small light behind them only by luck. So each sample of the image has
a photon map of its own: `emit_photons` starts photons on the casters, `scatter_photons` and `store_photons`
leave them where they land, and `gather_photons` looks them up for the camera's paths. The kernel shrinks with
the sample's number, so the mean converges (Knaus and Zwicker 2011).

Paths still find large lights more cheaply. MIS divides each caustic between the two, by `weights.py`.
"""
