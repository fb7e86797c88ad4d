"""Which samples to take next: the same ones for all pixels, or more for the noisy ones."""
