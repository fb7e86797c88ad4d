"""The ways in which a surface scatters light. Each is a `Lobe`, and `core.shading.bsdf` mixes them."""
