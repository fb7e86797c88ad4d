"""From a `Scene` to the records that kernels read. Start reading at `scene.py`.

Tables are packed in numpy. Only what grows with the triangles runs on the device: baking, and light BVHs.
"""
