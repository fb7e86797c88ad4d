"""The measure of noise that all benchmarks use."""

import numpy as np

from core.scene.arrays import Floats


def weights(reference: Floats) -> Floats:
    return 1 / (reference**2 + 0.01)


def relative_error(image: Floats, reference: Floats) -> float:
    """mean((x - r)² / (r² + 0.01))"""
    return float(np.mean((image - reference) ** 2 * weights(reference)))
