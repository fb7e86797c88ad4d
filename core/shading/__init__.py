"""Pure device functions: random numbers, surfaces, materials, lights and the camera.

Directions are unit vectors that point away from the surface: `wo` towards the camera, and `wi` towards the
light. A `pdf` is by solid angle unless it says otherwise, and `u` is uniform random numbers.
"""
