"""A crystal cavern around a lake: millions of triangles, of which over a quarter glow."""
