"""What the scenes of media, subsurface scattering and dispersion are made of."""
