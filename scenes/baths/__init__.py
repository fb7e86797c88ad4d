"""The swimming pool and the glassware of the scene `pool`, which shows caustics."""
