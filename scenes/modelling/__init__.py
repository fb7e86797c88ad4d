"""The tools that generators build with: meshes, stonework, noise and textures. Lengths are in metres."""
