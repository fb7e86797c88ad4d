"""Glass inside glass. The formats give each surface a ratio of indices, and Wavelight each solid an index."""

from dataclasses import replace

import numpy as np

from core.formats.notes import Notes
from core.scene import Material, SceneObject
from core.scene.shapes import rough_bounds_of

LEAST_INDEX = 1.25  # No common solid or liquid has less against air, so a lower ratio is against another.
MAX_HOSTS = 1000  # The largest solids are searched, which keeps the time linear.


def with_absolute_indices(objects: list[SceneObject], notes: Notes) -> list[SceneObject]:
    """Multiply a low ratio, such as a bubble's in ice, by the index of the smallest solid around it."""
    solids = [index for index, placed in enumerate(objects) if placed.material.is_solid_glass]
    guests = [index for index in solids if objects[index].material.ior < LEAST_INDEX]
    hosts = [objects[index] for index in solids if objects[index].material.ior >= LEAST_INDEX]
    if not (guests and hosts):
        return objects
    boxes = np.array([rough_bounds_of([host]) for host in hosts])
    by_size = np.argsort(np.ptp(boxes, axis=1).prod(axis=1))[-MAX_HOSTS:]
    boxes = boxes[by_size]

    objects = list(objects)
    materials: dict[tuple[int, float], Material] = {}
    for index in guests:
        guest = objects[index]
        low, high = rough_bounds_of([guest])
        holds = ((boxes[:, 0] <= low) & (high <= boxes[:, 1])).all(axis=1)
        if holds.any():
            notes.approximate("glass inside glass as nested solids")
            ior = guest.material.ior * hosts[by_size[holds.argmax()]].material.ior
            if (key := (id(guest.material), ior)) not in materials:
                materials[key] = replace(guest.material, ior=ior)
            objects[index] = replace(guest, material=materials[key])
    return objects
