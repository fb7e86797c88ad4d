"""Finding the emissive primitives, and weighing them by power."""

from collections.abc import Sequence

import numpy as np

from core.device import Array
from core.scene import Material
from core.scene.arrays import LUMINANCE, Floats, Integers
from core.shading.lights.area import AreaLights, Emitter
from core.upload.alias import alias_table
from core.upload.shapes import BakedShapes

THOMSEN = 1.6075  # The exponent with which the area of an ellipsoid is right to about 1%.


def upload_area_lights(shapes: BakedShapes, materials: Sequence[Material]) -> tuple[AreaLights, float]:
    """The lights and their total power. Gives each emissive primitive of `shapes` its light's index."""
    exitance = np.array([np.pi * np.dot(m.emission, LUMINANCE) * (1 + m.double_sided) for m in materials])
    primitives = np.flatnonzero((exitance > 0)[shapes.primitives["material"]])
    areas = _areas(shapes, primitives)
    primitives, areas = primitives[areas > 0], areas[areas > 0]
    shapes.primitives["light"][primitives] = np.arange(len(primitives))

    powers = areas * exitance[shapes.primitives["material"][primitives]]
    chances = powers / powers.sum()
    emitters = Emitter.table(len(primitives))
    emitters["primitive"] = primitives
    emitters["chance"] = np.where(primitives < len(shapes.corners), chances / areas, chances)
    return AreaLights(Array[Emitter].of(emitters), alias_table(chances)), float(powers.sum())


def _areas(shapes: BakedShapes, primitives: Integers) -> Floats:
    """For primitives in rising order."""
    triangle_count = len(shapes.corners)
    triangles = shapes.primitives[primitives[primitives < triangle_count]]
    a, b, c = (triangles[corner].astype(float) for corner in "abc")
    triangle_areas = 0.5 * np.linalg.norm(np.cross(b - a, c - a), axis=1)

    rows = shapes.spheres["to_world"][primitives[primitives >= triangle_count] - triangle_count]
    radii = np.linalg.svd(np.stack([rows[axis] for axis in "xyz"], axis=1).astype(float), compute_uv=False)
    sphere_areas = (
        4 * np.pi * np.mean((radii * np.roll(radii, 1, axis=1)) ** THOMSEN, axis=1) ** (1 / THOMSEN)
    )
    return np.concatenate([triangle_areas, sphere_areas])
