"""A wooded valley around a lake, in which a few meshes are drawn tens of thousands of times."""
