"""The ways in which a surface scatters light. `core.shading.bsdf` mixes them.

Lobes work in a frame whose +z is the shading normal, with `wo` above the surface. Each has:

- `importance(wo)`: roughly how much light it scatters, which decides how often it is sampled;
- `is_rough()`: false if it scatters into single directions, as a mirror does;
- `evaluate(wo, wi)`: an `Evaluation`, which is zero unless it is rough;
- `sample(wo, u)`: a `LobeSample`, from three uniform numbers.
"""
