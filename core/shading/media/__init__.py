"""Participating media: their coefficients, distance sampling, transmittance, and the phase function."""
