"""The ways in which a surface scatters light. `core.shading.bsdf` mixes them.

Lobes work in a frame whose +z is the shading normal, with `wo` above the surface. Each has:

- `importance(wo)`: roughly how much light it scatters, which decides how often it is sampled;
- `evaluate(wo, wi)`: an `Evaluation`, which is zero for a perfectly smooth lobe;
- `sample(wo, u)`: a `LobeSample`, from three uniform numbers.
"""
