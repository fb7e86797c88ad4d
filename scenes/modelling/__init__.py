"""The tools that generators build with: meshes, placement, noise and textures. Lengths are in metres."""
