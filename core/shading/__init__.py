"""Pure device functions: random numbers, surfaces, materials, lights and the camera.

These conventions hold unless a file says otherwise. Vectors are in world space, but lobes and `Bsdf` work in
the shading frame, whose +z is the shading normal. Directions are unit vectors that point away from the
surface: `wo` towards the camera, and `wi` towards the light. A `pdf` is by solid angle. `u` holds uniform
random numbers in [0, 1).
"""
