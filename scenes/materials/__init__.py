"""Materials whose textures are generated. Every texture tiles."""
